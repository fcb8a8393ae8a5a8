// Tells the library's failures apart.
import { type ErrorCode, ZarrError } from "zarr-wasm";

export function hasCode(error: unknown, code: ErrorCode): error is ZarrError {
  return error instanceof ZarrError && error.code === code;
}

/** Gives undefined if there is no such node, and lets any other failure through. */
export async function unlessNotFound<Node>(opening: Promise<Node>): Promise<Node | undefined> {
  try {
    return await opening;
  } catch (error) {
    if (hasCode(error, "NOT_FOUND")) return undefined;
    throw error;
  }
}
