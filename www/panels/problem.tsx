import type { JSX } from "preact";
import { type ErrorCode, ZarrError } from "zarr-wasm";

interface Explanation {
  title: string;
  advice?: string;
}

const EXPLANATIONS: Partial<Record<ErrorCode, Explanation>> = {
  NOT_FOUND: {
    title: "No Zarr data there",
    advice: "Give the folder that holds zarr.json, .zarray or .zgroup, or a zip of it.",
  },
  INVALID_METADATA: {
    title: "The metadata is damaged",
    advice: "Repair the file that is named, or write the store again.",
  },
  CORRUPT_CHUNK: {
    title: "A chunk is damaged",
    advice: "To list every damaged chunk, run: npx zarr-wasm verify SOURCE",
  },
  UNSUPPORTED: { title: "This is not supported" },
  LIMIT_EXCEEDED: {
    title: "This is too large",
    advice: "Choose a smaller part, or smaller chunks.",
  },
  ALREADY_EXISTS: {
    title: "That name is taken",
    advice: "Choose another name, or tick “Replace”.",
  },
  STORE_FAILED: {
    title: "The store did not answer",
    advice: "Check the address and the connection, and try again.",
  },
};

const CORS_HEADERS = [
  "Access-Control-Allow-Origin: *",
  "Access-Control-Allow-Headers: Range",
  "Access-Control-Expose-Headers: Content-Range, ETag",
];

function explain(error: unknown): Explanation {
  const explanation = error instanceof ZarrError ? EXPLANATIONS[error.code] : undefined;
  return explanation ?? { title: "That did not work" };
}

function CorsProblem({ message }: { message: string }): JSX.Element {
  return (
    <div class="problem" role="alert">
      <strong>The browser could not reach that store, most likely because of CORS</strong>
      <p class="cause">{message}</p>
      <p>
        If the address is right and the server is yours, have it send these headers, on 404s too:
      </p>
      <pre>{CORS_HEADERS.join("\n")}</pre>
      <p>
        If it is not yours, view it through your own machine: <code>npx zarr-wasm view URL</code>
      </p>
    </div>
  );
}

/** An error, with what to do about it. */
export function Problem({ error }: { error: unknown }): JSX.Element {
  const message = error instanceof Error ? error.message : String(error);
  if (message.includes("CORS")) return <CorsProblem message={message} />;
  const { title, advice } = explain(error);
  return (
    <div class="problem" role="alert">
      <strong>{title}</strong>
      <p class="cause">{message}</p>
      {advice && <p>{advice}</p>}
    </div>
  );
}
