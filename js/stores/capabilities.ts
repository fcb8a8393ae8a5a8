// What the engine may assume of a store, beyond what its methods show.
import { isA } from "../base/realms.js";
import type { FetchStoreOptions } from "./http/options.js";
import type { Store } from "./store.js";

/** Plain data from which a worker can open the same store. */
export type StoreDescription =
  { kind: "folder"; root: string } | { kind: "url"; url: string; options: FetchStoreOptions };

export interface Capabilities {
  /** It answers from this thread's memory, so a request costs next to nothing. */
  isInMemory?: boolean;
  /** It answers over a network, so this thread has time to spare while it waits. */
  isRemote?: boolean;
  /** It keeps no buffer that it returns or is given, so the engine may free them. */
  givesAwayBuffers?: boolean;
  /** The path of its folder on this machine's disk. */
  root?: string;
  description?: StoreDescription;
  /** The query of its URL, which may choose the data and may be a secret. */
  query?: string;
  /** A key that it gives without a strong version must not be changed and written back. */
  requiresConditions?: boolean;
  /** The URLs of the files that hold its bytes, where it is not a folder of its own. */
  backingFiles?(): Promise<string[]>;
  /** Drops what it remembers of keys whose files are changed without going through it. */
  forget?(keys: string[]): Promise<void>;
}

/** The key of the method by which a built-in store declares its capabilities. */
export const DECLARE_CAPABILITIES: unique symbol = /* @__PURE__ */ Symbol("capabilities");

interface DeclaresCapabilities {
  [DECLARE_CAPABILITIES]?(): Capabilities;
}

/** A store that declares nothing, such as a user's own, is only ever called on this thread. */
export function capabilitiesOf(store: Store): Capabilities {
  if (isA(store, "Map")) return { isInMemory: true };
  return (store as DeclaresCapabilities)[DECLARE_CAPABILITIES]?.() ?? {};
}
