import { ZipStore } from "../api/stores/zip-store.js";
import { show, ZarrError } from "../base/errors.js";
import { withoutCredentials } from "../engine/shared-reads.js";
import { FileSystemStore } from "./file-system.js";
import { Folder } from "./folder.js";
import { FetchStore } from "./http/fetch-store.js";
import { isPath } from "./single-file.js";
import type { Store } from "./store.js";

/** A URL or a path in Node, of a folder or a `.zip`; or a store. */
export type Source = string | URL | Store | Map<string, Uint8Array>;

/** People often copy the address of the metadata file rather than of its folder. */
const METADATA_FILE = /(^|[/\\])(zarr\.json|\.zarray|\.zgroup|\.zattrs|\.zmetadata)(?=$|\?)/;

/** Each use of an address learns about its server afresh, but they all share requests in flight. */
function fetchStore(address: string): Store {
  const store = new FetchStore(address);
  // A query may be a signature, which one caller has and another lacks.
  if (!store.url.search) withoutCredentials.add(store);
  return store;
}

function toStore(source: Source): Store {
  if (typeof (source as Store | undefined)?.get === "function") return source as Store;
  if ((typeof source !== "string" && !(source instanceof URL)) || source === "") {
    throw new ZarrError(
      "INVALID_VALUE",
      `a source must be a URL, a path or a store with a get method, not ${show(source)}`,
    );
  }
  const address = String(source).replace(METADATA_FILE, "$1") || ".";
  // A folder may be named like a zip; a trailing slash says so.
  if (/\.zip$/i.test(isPath(address) ? address : address.split(/[?#]/)[0]))
    return new ZipStore(address);
  return isPath(address) ? new FileSystemStore(address) : fetchStore(address);
}

export function toFolder(source: Source, path = ""): Folder {
  return new Folder(toStore(source)).child(path);
}
