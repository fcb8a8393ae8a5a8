// What each kind of source gives, and how one that has changed behind its address is noticed.
import * as zarr from "zarr-wasm";

export interface FoundStore {
  /** What the page calls it. */
  name: string;
  store: zarr.Store;
  /** Whether the address now stands for other data. It must be cheap, since it is asked often. */
  hasChanged?(): Promise<boolean>;
}

/** Is called by a store that finds, in the middle of a read, that it has changed. */
export type OnChanged = () => void;

/** Fails such a read, so that new chunks are never shown under old metadata. */
export function changedError(onChanged: OnChanged): zarr.ZarrError {
  onChanged();
  return new zarr.ZarrError("STORE_FAILED", "the store has changed, and is being opened again");
}
