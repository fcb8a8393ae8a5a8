// Puts a failure into the page's own terms.
import { type ErrorCode, ZarrError } from "zarr-wasm";

export interface Explanation {
  title: string;
  /** What failed, and where. */
  cause?: string;
  advice?: string;
  /** Text to copy, such as a command or the headers that a server should send. */
  snippet?: string;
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
  STORE_FAILED: { title: "The store could not be read or written" },
};

/** How the library's advice for programs starts. Nobody can follow it in a page. */
const ADVICE_OPENINGS = [
  "pass \\{",
  "(or )?use (open[A-Z]|new )",
  "If it does, use",
  "if the server is up",
  "raise maxMem",
  "allow that much",
  "add it with registerCodec",
  "open members by name",
  "ask for the folder",
];
const ADVICE_FOR_PROGRAMS = new RegExp(`[;.] (${ADVICE_OPENINGS.join("|")}).*$`);

/** What a failure says, less any advice on how to call the library. */
export function causeOf(error: unknown): string {
  const message = error instanceof Error ? error.message : String(error);
  const isOfLibrary = error instanceof ZarrError || typeof error === "string";
  return isOfLibrary ? message.replace(ADVICE_FOR_PROGRAMS, "") : message;
}

export function explain(error: unknown): Explanation {
  const known = error instanceof ZarrError ? EXPLANATIONS[error.code] : undefined;
  return { ...(known ?? { title: "That did not work" }), cause: causeOf(error) };
}
