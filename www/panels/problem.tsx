import type { JSX } from "preact";
import { ZarrError } from "zarr-wasm";

const CORS_HEADERS =
  "Access-Control-Allow-Origin: *\nAccess-Control-Allow-Headers: Range\nAccess-Control-Expose-Headers: Content-Range, ETag";

const ADVICE: Record<string, [title: string, advice: string]> = {
  NOT_FOUND: [
    "No Zarr data there",
    "Give the folder that holds zarr.json, .zarray or .zgroup, or a zip of it.",
  ],
  INVALID_METADATA: [
    "The metadata is damaged",
    "Repair the file that is named, or write the store again.",
  ],
  CORRUPT_CHUNK: [
    "A chunk is damaged",
    "To list every damaged chunk, run: npx zarr-wasm verify SOURCE",
  ],
  UNSUPPORTED: ["This is not supported", ""],
  LIMIT_EXCEEDED: ["This is too large", "Choose a smaller part, or smaller chunks."],
  ALREADY_EXISTS: ["That name is taken", "Choose another name, or tick “Replace”."],
  STORE_FAILED: [
    "The store did not answer",
    "Check the address and the connection, and try again.",
  ],
};

/** An error, with what to do about it. */
export function Problem({ error }: { error: unknown }): JSX.Element {
  const message = error instanceof Error ? error.message : String(error);
  const isCors = message.includes("CORS");
  const [title, advice] = (error instanceof ZarrError && ADVICE[error.code]) || [
    "That did not work",
    "",
  ];
  return (
    <div class="problem" role="alert">
      <strong>
        {isCors ? "The browser could not reach that store, most likely because of CORS" : title}
      </strong>
      <p class="cause">{message}</p>
      {isCors ? (
        <>
          <p>
            If the address is right and the server is yours, have it send these headers, on 404s
            too:
          </p>
          <pre>{CORS_HEADERS}</pre>
          <p>
            If it is not yours, view it through your own machine:{" "}
            <code>npx zarr-wasm view URL</code>
          </p>
        </>
      ) : (
        advice && <p>{advice}</p>
      )}
    </div>
  );
}
