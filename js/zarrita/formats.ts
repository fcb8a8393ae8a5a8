// Finding out which format of Zarr a store holds.
import { isZarritaError } from "./errors.js";

/** A version of the Zarr format. */
export type Format = "v2" | "v3";

const lastFormats = /* @__PURE__ */ new WeakMap<object, Format>();

/** Notes that a node of this format was found in the store, or made there. */
export function noteFormat(store: object, format: Format): void {
  lastFormats.set(store, format);
}

/** Both formats, starting with the one that the store has last shown. */
export function likelyFormats(store: object): Format[] {
  return lastFormats.get(store) === "v3" ? ["v3", "v2"] : ["v2", "v3"];
}

/** Whether the error says only that there is nothing usable in the format that was tried. */
export function isWrongFormat(error: unknown): boolean {
  return isZarritaError(error, "NotFoundError", "InvalidMetadataError");
}

/** Whether the error is about something that is there, which says more than a missing key. */
function isInformative(error: unknown): boolean {
  return !isZarritaError(error, "NotFoundError") || error.found !== undefined;
}

/** Tries each format until one is there. */
export async function inFirstFormat<Result>(
  formats: Format[],
  attempt: (format: Format) => Promise<Result>,
): Promise<Result> {
  const errors: unknown[] = [];
  for (const format of formats) {
    try {
      return await attempt(format);
    } catch (error) {
      if (!isWrongFormat(error)) throw error;
      errors.push(error);
    }
  }
  throw errors.find(isInformative) ?? errors.at(-1) ?? new TypeError("no format was given");
}
