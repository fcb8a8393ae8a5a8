// From what a `ReferenceStore` is given to an open reference set.

import { hasCode, messageOf, ZarrError } from "../../base/errors.js";
import { isA } from "../../base/realms.js";
import { FileSystemStore } from "../file-system/file-system-store.js";
import { openHttpReader } from "../http/open-reader.js";
import { HttpReader } from "../http/reader.js";
import { parseStoreUrl } from "../http/store-url.js";
import { isPath } from "../is-path.js";
import { locateFile } from "../single-file.js";
import type { Store } from "../store.js";
import { jsonTable, parseReferenceJson } from "./document.js";
import type { Hyparquet } from "./parquet-file.js";
import { ParquetTable } from "./parquet-table.js";
import { ReferenceSet, type ReferenceStoreOptions } from "./reference-set.js";

export interface OpenReferencesOptions extends ReferenceStoreOptions {
  /** Gives the module `hyparquet`, if it is installed. */
  importHyparquet(): Promise<unknown>;
}

/** A folder of Parquet references, with the content of its `.zmetadata`. */
interface ParquetFolder {
  store: Store;
  index: Uint8Array;
}

const INDEX_KEY = "/.zmetadata";
const INDEX_AT_END = /(?<=[/\\])\.zmetadata(?=$|\?)/;
const FOLDER_NAME = /(\.parq|\.parquet|[/\\])$/i;

/** The address of a key with the store's query, which relative references inherit. */
function documentUrlOf(store: Store, key: string): string {
  const query = store instanceof HttpReader ? store.url.search : "";
  return `${store.locate?.(key).replace(/[/\\]$/, "")}${query}`;
}

async function loadHyparquet(options: OpenReferencesOptions): Promise<Hyparquet> {
  try {
    const module = (options.hyparquet ?? (await options.importHyparquet())) as Hyparquet;
    if (typeof module.parquetReadObjects === "function") return module;
    throw new Error("it has no function parquetReadObjects");
  } catch (cause) {
    throw new ZarrError(
      "UNSUPPORTED",
      "Parquet references need the optional package hyparquet: run `npm install hyparquet`, and " +
        "in webpack or without a bundler pass it as `new ReferenceStore(url, { hyparquet })` " +
        `(${messageOf(cause)})`,
      { cause },
    );
  }
}

async function openJsonFile(address: string, options: ReferenceStoreOptions) {
  const { store, key } = locateFile(address, options);
  const label = store.locate?.(key);
  const bytes = await Promise.resolve(store.get(key)).catch((cause) => {
    if (cause instanceof ZarrError) throw cause;
    const why = hasCode(cause, "EISDIR")
      ? "it is a folder, with no array or group at that path"
      : messageOf(cause);
    throw new ZarrError("STORE_FAILED", `could not read the references ${label}: ${why}`, {
      cause,
    });
  });
  if (!bytes) throw new ZarrError("NOT_FOUND", `there is no reference file at ${label}`);
  return new ReferenceSet(jsonTable(parseReferenceJson(bytes)), options, documentUrlOf(store, key));
}

async function findParquetFolder(
  address: string,
  options: ReferenceStoreOptions,
): Promise<ParquetFolder> {
  const store = isPath(address)
    ? new FileSystemStore(address)
    : openHttpReader(parseStoreUrl(address, options), options);
  const index = await store.get(INDEX_KEY);
  if (index) return { store, index };
  throw new ZarrError(
    "NOT_FOUND",
    `there are no Parquet references at ${store.locate("/")}: they are a folder with a .zmetadata`,
  );
}

async function openParquetFolder({ store, index }: ParquetFolder, options: OpenReferencesOptions) {
  const table = new ParquetTable(store, index, await loadHyparquet(options));
  return new ReferenceSet(table, options, documentUrlOf(store, "/"));
}

/** A name that shows neither format is tried as a JSON file, and then as a Parquet folder. */
async function openAddress(given: string, options: OpenReferencesOptions): Promise<ReferenceSet> {
  const address = given.replace(INDEX_AT_END, "");
  const name = isPath(address) ? address : address.split(/[?#]/)[0];
  if (FOLDER_NAME.test(name)) {
    return openParquetFolder(await findParquetFolder(address, options), options);
  }
  try {
    return await openJsonFile(address, options);
  } catch (error) {
    if (/\.json$/i.test(name)) throw error;
    const folder = await findParquetFolder(address, options).catch(() => undefined);
    if (!folder) throw error;
    return openParquetFolder(folder, options);
  }
}

/** `source` is the JSON, parsed or not, or the URL or path of that or of a Parquet folder. */
export async function openReferenceSet(
  source: object | string | URL,
  options: OpenReferencesOptions,
): Promise<ReferenceSet> {
  const isJsonText = typeof source === "string" && source.trim().startsWith("{");
  if (isJsonText || isA(source, "Uint8Array")) {
    return new ReferenceSet(jsonTable(parseReferenceJson(source)), options);
  }
  const isAddress = typeof source === "string" || isA(source, "URL");
  if (isAddress) return openAddress(String(source), options);
  return new ReferenceSet(jsonTable(source), options);
}
