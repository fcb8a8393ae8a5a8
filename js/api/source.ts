// From what a user gives as a source or a target to a place in a store.

import { show, ZarrError } from "../base/errors.js";
import { isA } from "../base/realms.js";
import type { WithTempOpened } from "../copy/options.js";
import { Location } from "../storage/location.js";
import { markWithoutCredentials } from "../storage/shared-reads.js";
import { FileSystemStore } from "../stores/file-system/file-system-store.js";
import { isPath } from "../stores/is-path.js";
import type { Source } from "../stores/source.js";
import type { Store } from "../stores/store.js";
import { FetchStore } from "./stores/fetch-store.js";
import { ReferenceStore } from "./stores/reference-store.js";
import { ZipStore } from "./stores/zip-store.js";

/** People often copy the address of the metadata file rather than that of its folder. */
const METADATA_FILE_AT_END = /(^|[/\\])(zarr\.json|\.zarray|\.zgroup|\.zattrs|\.zmetadata)(?=$|\?)/;

const NODE_FILES = ["zarr.json", ".zarray", ".zgroup"];

const ZIP_NAME = /\.zip$/i;
/** OME-Zarr names its zips `.ozx`. */
const OME_ZIP_NAME = /\.ozx$/i;
/** kerchunk's JSON, or its folder of Parquet files. */
const REFERENCES_NAME = /\.(json|parq(uet)?[/\\]?)$/i;

/** Each use of an address learns about its server afresh, but they share requests in flight. */
function storeAtUrl(address: string): Store {
  const store = new FetchStore(address);
  // A query may be a signature, which one caller has and another lacks.
  if (!store.url.search) markWithoutCredentials(store);
  return store;
}

/**
 * The stores that a source may stand for. There can be two, since an address such as `data.json`
 * may name either a file of references or an ordinary folder.
 */
interface Candidates {
  store: Store;
  /** The read-only format that the name suggests, which is tried before `store`. */
  suggested?: Store;
}

function candidatesFor(source: Source): Candidates {
  if (typeof (source as Store | undefined)?.get === "function") return { store: source as Store };
  if ((typeof source !== "string" && !isA(source, "URL")) || source === "") {
    throw new ZarrError(
      "INVALID_VALUE",
      `a source must be a URL, a path or a store with a get method, not ${show(source)}`,
    );
  }
  const address = String(source).replace(METADATA_FILE_AT_END, "$1") || ".";
  const isOnDisk = isPath(address);
  const withoutQuery = isOnDisk ? address : address.split(/[?#]/)[0];
  if (ZIP_NAME.test(withoutQuery)) return { store: new ZipStore(address) };
  const store = isOnDisk ? new FileSystemStore(address) : storeAtUrl(address);
  if (OME_ZIP_NAME.test(withoutQuery)) return { store, suggested: new ZipStore(address) };
  if (REFERENCES_NAME.test(withoutQuery)) return { store, suggested: new ReferenceStore(address) };
  return { store };
}

interface PlaceOptions {
  path?: string;
  signal?: AbortSignal;
}

function locate(store: Store, path = ""): Location {
  return new Location(store).child(path);
}

/** Asking a zip or a reference set for a key that it cannot have only opens it. */
async function opens(store: Store, signal: AbortSignal | undefined): Promise<boolean> {
  try {
    await store.get("/", { signal });
    return true;
  } catch {
    signal?.throwIfAborted();
    return false;
  }
}

/** Whether a folder has an array or a group at `path`. */
async function hasNode(store: Store, { path, signal }: PlaceOptions): Promise<boolean> {
  const folder = locate(store, path);
  const asks = NODE_FILES.map((name) => folder.getRanges(name, [undefined], { signal }));
  const answers = await Promise.allSettled(asks);
  return answers.some((answer) => answer.status === "fulfilled" && answer.value[0] !== undefined);
}

/**
 * Finds where to read a source. If its name suggests a zip or references, it is read as that,
 * unless that fails and it is a folder of Zarr data. If it is neither, the suggested format reports
 * the error.
 */
export async function locateSource(source: Source, options: PlaceOptions = {}): Promise<Location> {
  const { store, suggested } = candidatesFor(source);
  if (!suggested) return locate(store, options.path);
  const { path, signal } = options;
  const isFolder =
    !(await opens(suggested, signal)) &&
    ((await hasNode(store, { signal })) || (await hasNode(store, { path, signal })));
  return locate(isFolder ? store : suggested, path);
}

/** Where to write. That is a folder of any name, unless something read-only is there already. */
export async function locateTarget(target: Source, options: PlaceOptions = {}): Promise<Location> {
  const { store, suggested } = candidatesFor(target);
  const isReadOnly = suggested !== undefined && (await opens(suggested, options.signal));
  return locate(isReadOnly ? suggested : store, options.path);
}

export function withTempOpened<Options extends { temp?: Source }>(
  options: Options,
): WithTempOpened<Options> {
  const { temp } = options;
  return { ...options, temp: temp === undefined ? undefined : locate(candidatesFor(temp).store) };
}
