// Store extensions that answer for metadata from its consolidated copy.
import { InvalidMetadataError, missingKey, NotFoundError } from "../errors.js";
import {
  type Format,
  inFirstFormat,
  isWrongFormat,
  likelyFormats,
  noteFormat,
} from "../formats.js";
import { decodeDocument, encodeDocument } from "../json.js";
import { keyIn } from "../location.js";
import type { AbsolutePath, AsyncReadable, Readable } from "../types/stores.js";
import { noticingWrites, withOverrides } from "./proxy.js";

/** `"v2"` is a `.zmetadata` file, and `"v3"` is a section of the root's `zarr.json`. */
export type ConsolidatedFormat = Format;

/** Where to look for consolidated metadata. */
export interface ConsolidatedMetadataOptions {
  /** The formats to try, in order. The default is both. */
  readonly format?: ConsolidatedFormat | ConsolidatedFormat[];
  /** The name of v2's file. The default is `.zmetadata`. */
  readonly metadataKey?: string;
}

interface Entry {
  path: AbsolutePath;
  kind: "array" | "group";
}

/** A store that can list its arrays and groups. */
export type Listable<Store extends Readable> = Store & { contents(): Entry[] };

type Document = Record<string, unknown>;

/** The documents of a store, by their keys. */
type Documents = Map<string, Document>;

async function readV2(store: Readable, metadataKey = ".zmetadata"): Promise<Documents> {
  const path = keyIn("/", metadataKey);
  const bytes = await store.get(path);
  if (!bytes) throw missingKey("v2 consolidated metadata", path);
  const { zarr_consolidated_format: version, metadata } = decodeDocument<Document>(bytes, path);
  if (version !== 1 || !metadata) {
    throw new InvalidMetadataError(`${path} is not consolidated metadata of version 1`, { path });
  }
  return new Map(Object.entries(metadata).map(([key, document]) => [`/${key}`, document]));
}

async function readV3(store: Readable): Promise<Documents> {
  const path = "/zarr.json";
  const bytes = await store.get(path);
  if (!bytes) throw missingKey("v3 consolidated metadata", path);
  const { consolidated_metadata: section, ...own } = decodeDocument<Document>(bytes, path);
  const members = (section as { metadata?: Record<string, Document> } | null)?.metadata;
  if (!members) throw new NotFoundError("v3 consolidated metadata", { path });
  const documents: Documents = new Map([[path, own]]);
  for (const [name, document] of Object.entries(members)) {
    documents.set(`/${name.replace(/^\//, "")}/zarr.json`, document);
  }
  return documents;
}

function entriesOf(documents: Documents): Entry[] {
  return [...documents].flatMap(([key, document]) => {
    const [, folder, file] = /^(.*)\/(?:\.z(array|group)|zarr\.json)$/.exec(key) ?? [];
    if (folder === undefined) return [];
    return { path: folder || "/", kind: file ?? document.node_type } as Entry;
  });
}

/**
 * Wraps a store so that opening its nodes takes no requests, and `contents` lists them. It fails
 * with a `NotFoundError` if the store has no consolidated metadata.
 *
 * @example
 * const store = await zarr.withConsolidatedMetadata(new zarr.FetchStore(url));
 * store.contents(); // [{ path: "/", kind: "group" }, ...]
 */
export function withConsolidatedMetadata<Store extends Readable>(
  store: Store,
  { format, metadataKey }: ConsolidatedMetadataOptions = {},
): Promise<Listable<Store>> {
  return inFirstFormat(format ? [format].flat() : likelyFormats(store), async (tried) => {
    const documents = await (tried === "v2" ? readV2(store, metadataKey) : readV3(store));
    const outdatedKeys = new Set<string>();
    const get: AsyncReadable["get"] = async (key, options) => {
      const copy = outdatedKeys.has(key) ? undefined : documents.get(key);
      if (!copy) return store.get(key, options);
      // Before some writes, the library asks whether the array has changed since it was opened.
      const current = options?.fresh ? await store.get(key, options) : undefined;
      return current ?? encodeDocument(copy);
    };
    const listable = withOverrides(store, {
      get,
      contents: () => entriesOf(documents),
      ...noticingWrites(store, (key) => documents.has(key) && outdatedKeys.add(key)),
    });
    noteFormat(listable, tried);
    return listable as Listable<Store>;
  });
}

/** Like `withConsolidatedMetadata`, but it gives the store itself if that has none to use. */
export async function withMaybeConsolidatedMetadata<Store extends Readable>(
  store: Store,
  options?: ConsolidatedMetadataOptions,
): Promise<Listable<Store> | Store> {
  try {
    return await withConsolidatedMetadata(store, options);
  } catch (error) {
    if (isWrongFormat(error)) return store;
    throw error;
  }
}

type V2Options = Pick<ConsolidatedMetadataOptions, "metadataKey">;

/** `withConsolidatedMetadata` as zarrita 0.5 and 0.6 have it, for v2 only. */
export function withConsolidated<Store extends Readable>(
  store: Store,
  options?: V2Options,
): Promise<Listable<Store>> {
  return withConsolidatedMetadata(store, { ...options, format: "v2" });
}

/** `withMaybeConsolidatedMetadata` as zarrita 0.5 and 0.6 have it, for v2 only. */
export function tryWithConsolidated<Store extends Readable>(
  store: Store,
  options?: V2Options,
): Promise<Listable<Store> | Store> {
  return withMaybeConsolidatedMetadata(store, { ...options, format: "v2" });
}
