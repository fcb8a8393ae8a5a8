// From what a user gives as a source or a target to a place in a store.
import { show, ZarrError } from "../base/errors.js";
import type { WithTempOpened } from "../copy/options.js";
import { Location } from "../storage/location.js";
import { markWithoutCredentials } from "../storage/shared-reads.js";
import { FileSystemStore } from "../stores/file-system/file-system-store.js";
import { FetchStore } from "../stores/http/fetch-store.js";
import { isPath } from "../stores/single-file.js";
import type { Source } from "../stores/source.js";
import type { Store } from "../stores/store.js";
import { ReferenceStore } from "./stores/reference-store.js";
import { ZipStore } from "./stores/zip-store.js";

/** People often copy the address of the metadata file rather than that of its folder. */
const METADATA_FILE_AT_END = /(^|[/\\])(zarr\.json|\.zarray|\.zgroup|\.zattrs|\.zmetadata)(?=$|\?)/;

/** OME-Zarr names its zips `.ozx`. */
const ZIP_NAME = /\.(zip|ozx)$/i;
/** kerchunk's JSON, or its folder of Parquet files. */
const REFERENCES_NAME = /\.(json|parq(uet)?[/\\]?)$/i;

/** Each use of an address learns about its server afresh, but they share requests in flight. */
function storeAtUrl(address: string): Store {
  const store = new FetchStore(address);
  // A query may be a signature, which one caller has and another lacks.
  if (!store.url.search) markWithoutCredentials(store);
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
  const address = String(source).replace(METADATA_FILE_AT_END, "$1") || ".";
  const isOnDisk = isPath(address);
  // A folder may be named like a file. A trailing slash then says that it is a folder.
  const withoutQuery = isOnDisk ? address : address.split(/[?#]/)[0];
  if (ZIP_NAME.test(withoutQuery)) return new ZipStore(address);
  if (REFERENCES_NAME.test(withoutQuery)) return new ReferenceStore(address);
  return isOnDisk ? new FileSystemStore(address) : storeAtUrl(address);
}

export function toLocation(source: Source, path = ""): Location {
  return new Location(toStore(source)).child(path);
}

export function withTempOpened<Options extends { temp?: Source }>(
  options: Options,
): WithTempOpened<Options> {
  return { ...options, temp: options.temp === undefined ? undefined : toLocation(options.temp) };
}
