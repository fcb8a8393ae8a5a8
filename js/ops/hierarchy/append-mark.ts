// The file that says that an append to a dataset is changing its arrays' shapes.
import { decodeUtf8Lossy, encodeUtf8 } from "../../base/text.js";
import type { Location } from "../../storage/location.js";

/** Appends take turns by the lock on this key. */
export const APPEND_MARK = ".zarr-wasm.append";
/** Where an append keeps the new values of variables that it replaces, until it has committed. */
export const STAGED_FOLDER = ".zarr-wasm.staged";

export interface AppendMark {
  dim: string;
  /** The length before the append. */
  length: number;
  /** Set if `STAGED_FOLDER` holds these variables, which apply once `dim` has `newLength`. */
  staged?: { names: string[]; newLength: number };
}

function isMark(value: Partial<AppendMark> | null): value is AppendMark {
  const hasLength = typeof value?.dim === "string" && Number.isInteger(value.length);
  return hasLength && (value.staged === undefined || Array.isArray(value.staged?.names));
}

/** Reads a group's append mark. Returns undefined if no append is under way or was cut short. */
export async function readAppendMark(
  group: Location,
  signal?: AbortSignal,
): Promise<AppendMark | "damaged" | undefined> {
  const stored = await group.get(APPEND_MARK, { signal, fresh: true });
  if (!stored || stored.bytes.length === 0) return undefined;
  try {
    const mark = JSON.parse(decodeUtf8Lossy(stored.bytes));
    return isMark(mark) ? mark : "damaged";
  } catch {
    return "damaged";
  }
}

export function encodeAppendMark(mark: AppendMark): Uint8Array {
  return encodeUtf8(JSON.stringify(mark));
}
