// Before v2 had `dimension_separator`, a store could keep the chunk `0.0` as `0/0`, and nothing in
// the metadata said so. Such an array would read as all fill values. Its keys are told by a
// listing, which a read asks for only if it misses a chunk before it has found one.
import { abortable } from "../base/abort.js";
import { unlessCode } from "../base/errors.js";
import { encodeUtf8 } from "../base/text.js";
import { decodeDocument } from "../core/metadata.js";
import type { ChunkProjection, ObjectPlan } from "../core/packed.js";
import { modelOf } from "../model/array-model.js";
import type { Location } from "../storage/location.js";
import {
  fileNamed,
  metadataOf,
  type NodeMetadata,
  type StoredNode,
  withFile,
} from "../storage/node.js";
import { canList, streamKeys, withLeadingSlash } from "../stores/store.js";

/** How the stored chunks are named. With both kinds they are flat, as they are to zarr-python. */
type Spelling = "flat" | "nested" | "none";

/** How many of a folder's keys are looked at. It is one page of a listing on S3. */
const SAMPLED_KEYS = 1000;

/** What is known of each handle's keys. A handle keeps its location when its metadata changes. */
const spellings = new WeakMap<Location, Spelling>();
/** The metadata of arrays that had no chunk, and so are looked at again once that is renewed. */
const foundEmpty = new WeakSet<NodeMetadata>();

/** The key `0.0` as `0/0`. */
export function nestedKey(key: string): string {
  return key.replaceAll(".", "/");
}

/** Whether the array's chunks may be under other keys than its metadata gives. */
export function mayHaveNestedKeys(node: StoredNode): boolean {
  const { location, metadata } = node;
  const isUndeclared = metadata.format === 2 && !metadata.document.dimension_separator;
  if (!isUndeclared || spellings.get(location) === "flat" || foundEmpty.has(metadata)) return false;
  return modelOf(node).shape.length > 1 && canList(location.store);
}

/** It stops at the first flat key, and goes by the first entries of a folder that has many. */
async function listSpelling(node: StoredNode, signal?: AbortSignal): Promise<Spelling> {
  const { store, prefix } = node.location;
  const { coreArray } = modelOf(node).stored;
  async function* firstNamesIn(folder: string, { shallow }: { shallow: boolean }) {
    const options = { shallow, followLinks: true, limit: SAMPLED_KEYS, signal };
    const keys = await streamKeys(store, prefix + folder, options);
    // Only a listing that is still arriving costs more for each key.
    let keysLeft = Symbol.iterator in keys ? Infinity : SAMPLED_KEYS;
    for await (const key of keys) {
      yield withLeadingSlash(key).slice(prefix.length);
      if (--keysLeft === 0) return;
    }
  }
  const folders = new Set<string>();
  for await (const name of firstNamesIn("", { shallow: true })) {
    if (coreArray.chunkCoords(name)) return "flat";
    const folder = /^\d+\//.exec(name)?.[0];
    if (folder) folders.add(folder);
  }
  for (const folder of folders) {
    for await (const name of firstNamesIn(folder, { shallow: false })) {
      if (!name.includes(".") && coreArray.chunkCoords(name.replaceAll("/", "."))) return "nested";
    }
  }
  return "none";
}

/** Whether the array's chunks are nested, although its metadata does not say so. */
export async function hasNestedKeys(node: StoredNode, signal?: AbortSignal): Promise<boolean> {
  if (!mayHaveNestedKeys(node)) return false;
  const { location, metadata } = node;
  if (spellings.get(location) === "nested") return true;
  const listing = location.request({ verb: "list", name: "", signal }, () =>
    abortable(listSpelling(node, signal), signal),
  );
  const spelling = (await unlessCode(listing, "UNSUPPORTED")) ?? "flat";
  if (spelling === "none") foundEmpty.add(metadata);
  else spellings.set(location, spelling);
  return spelling === "nested";
}

/** One read's second look for the chunks that are absent under their flat keys. */
export class NestedKeyFallback {
  /** The reader puts absent chunks here, in place of filling them. */
  readonly missed = new Set<ChunkProjection>();
  #triesNestedKeys: Promise<boolean | undefined> | undefined;

  constructor(private readonly node: StoredNode) {}

  /** Reads the objects under the keys that they have, and returns the chunks that have none. */
  async read(
    objects: ObjectPlan[],
    readObjects: (objects: ObjectPlan[]) => Promise<void>,
    signal: AbortSignal,
  ): Promise<ChunkProjection[]> {
    const { location } = this.node;
    // v2 has no shards, so each object is one chunk.
    const absentAmong = async (tried: ObjectPlan[]): Promise<ObjectPlan[]> => {
      await readObjects(tried);
      return tried.filter(({ projections }) => this.missed.delete(projections[0]));
    };
    let absent = spellings.get(location) === "nested" ? objects : await absentAmong(objects);
    if (absent.length < objects.length) spellings.set(location, "flat");
    if (absent.length === 0) return [];
    // Without a listing, asking for the nested key gives the right answer too.
    this.#triesNestedKeys ??= unlessCode(hasNestedKeys(this.node, signal), "STORE_FAILED");
    if ((await this.#triesNestedKeys) ?? true) {
      const nested = absent.map((object) => ({ ...object, key: nestedKey(object.key) }));
      absent = await absentAmong(nested);
    }
    return absent.flatMap((object) => object.projections);
  }
}

/** The array with metadata that gives the keys that its chunks have, for writing among them. */
export async function withKeysAsStored(
  node: StoredNode,
  signal?: AbortSignal,
): Promise<StoredNode> {
  if (!(await hasNestedKeys(node, signal))) return node;
  const { metadata } = node;
  const text = decodeDocument(fileNamed(metadata.files, ".zarray") as Uint8Array);
  // As the last member, it also overrides a null.
  const declared = text.replace(/\}(?=\s*$)/, ',"dimension_separator":"/"}');
  const { files, document, layoutJson } = metadataOf(
    withFile(metadata.files, ".zarray", encodeUtf8(declared)),
  );
  return { ...node, metadata: { ...metadata, files, document, layoutJson } };
}
