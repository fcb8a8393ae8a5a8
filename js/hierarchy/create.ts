// New arrays and groups. Creating writes only metadata.
import type { DataType, DataTypeLike, Scalar } from "../array/dtype.js";
import { encodeBlob, encodeScalar } from "../array/elements.js";
import { formOf } from "../array/form.js";
import { hasCode, show, withContext, ZarrError } from "../base/errors.js";
import { isMetadataKey } from "../base/metadata-files.js";
import { loadCore } from "../engine/builds.js";
import { now } from "../engine/changes.js";
import type { Core } from "../engine/core.js";
import type { Files } from "../engine/core-types.js";
import { customCodecNames } from "../engine/custom-codecs.js";
import { jsonText } from "../engine/json-text.js";
import { Folder } from "../stores/folder.js";
import { announce, withNodeLock } from "./edit.js";
import { chunkKeys } from "./keys.js";
import type { Attributes, NodeOptions } from "./node.js";
import { findNode, METADATA_FILES, type Snapshot, toSnapshot } from "./probe.js";
import { closeDescendants, deleteKeys, removeTree } from "./remove.js";

/** A name such as `"zstd"`, or Zarr's JSON in either format's spelling. */
export type CodecLike =
  string | { id: string; [setting: string]: unknown } | { name: string; configuration?: object };

export interface CreateGroupOptions extends NodeOptions {
  /** The node's path in the store. Missing groups above it are created. */
  path?: string;
  attrs?: Attributes;
  /** The default is 3, or for a group's method the group's own. */
  zarrFormat?: 2 | 3;
  /** Deletes an existing node, and all below it, instead of failing with ALREADY_EXISTS. */
  overwrite?: boolean;
  signal?: AbortSignal;
}

export interface CreateArrayOptions<Type extends DataTypeLike = DataTypeLike>
  extends CreateGroupOptions {
  shape: readonly number[];
  dtype: Type;
  /** The default is zarr-python's guess. */
  chunks?: readonly number[];
  /** A multiple of `chunks`. v3 only. */
  shards?: readonly number[] | null;
  /** The default is zero, an empty string, or NaT. Null is v2's "no fill value". */
  fillValue?: Scalar | Date | null;
  /** The default is zstd. Null stores chunks uncompressed. */
  compressor?: CodecLike | readonly CodecLike[] | null;
  filters?: readonly CodecLike[] | null;
  /** The whole chain, in place of `filters` and `compressor`. */
  codecs?: readonly CodecLike[];
  /** The order of elements within a stored chunk. Results and values are always in C order. */
  order?: "C" | "F";
  separator?: "/" | ".";
  dimensionNames?: readonly (string | null)[] | null;
}

/** The file that marks a copy as unfinished; see js/copy/record.ts. */
export const RECORD = ".zarr-wasm.copy";
const MOST_BLIND_DELETES = 4096;
const NODE_OPTIONS = ["path", "overwrite", "signal", "cache", "writeEmptyChunks", "consolidated"];
const GROUP_OPTIONS = ["attrs", "zarrFormat"];
const ARRAY_OPTIONS = [
  ...GROUP_OPTIONS,
  "shape",
  "dtype",
  "chunks",
  "shards",
  "fillValue",
  "compressor",
  "filters",
  "codecs",
  "order",
  "separator",
  "dimensionNames",
];

/** A misspelt option would otherwise give an array with the wrong layout, and no sign of it. */
function pick(options: object | undefined, names: string[]): Record<string, unknown> {
  const given = Object.entries(options ?? {}).filter(
    ([name, value]) => value !== undefined && !NODE_OPTIONS.includes(name),
  );
  const unknown = given.find(([name]) => !names.includes(name));
  if (unknown)
    throw new ZarrError(
      "INVALID_VALUE",
      `there is no option ${show(unknown[0])}; the options are ${names.join(", ")}`,
    );
  return Object.fromEntries(given);
}

/** Undefined where the core reads it as it would in metadata: null, `"NaN"`, `"0x7fc00000"`, or 0 for any type. */
function encodeFill(core: Core, dtype: DataType, fill: unknown): Uint8Array | undefined {
  if (
    fill === undefined ||
    fill === null ||
    Object.is(fill, 0) ||
    (typeof fill === "string" && dtype.kind !== "string")
  )
    return undefined;
  try {
    return dtype.size === null
      ? encodeBlob(dtype, fill)
      : encodeScalar({ core, extraFields: false }, dtype, fill);
  } catch (error) {
    throw withContext("fillValue", error);
  }
}

/** With `like`, what the options leave out is as in that array; a `twin` keeps its very document. */
export async function arrayFiles(
  options: Partial<CreateArrayOptions>,
  like?: Snapshot,
  twin = false,
): Promise<Files> {
  const core = await loadCore("write");
  const { fillValue, ...rest } = pick(options, ARRAY_OPTIONS);
  const given = rest.dtype ?? (like && formOf(undefined, like.info, undefined, false).dtype);
  const dtype: DataType = core.call((wasm) =>
    wasm.describeDtype(jsonText({ dtype: given, zarrFormat: rest.zarrFormat }, "dtype")),
  );
  const [fill, custom] = [encodeFill(core, dtype, fillValue), JSON.stringify(customCodecNames())];
  const text = jsonText({ ...rest, fillValue: fill ? 0 : fillValue }, "an option or attribute");
  return core.call((wasm) =>
    like
      ? wasm.deriveNode(like.files, text, fill, custom, twin)
      : wasm.createArray(text, fill, custom),
  );
}

/** With `like`, the attributes that it shares with that group are spelled as they are there. */
export async function groupFiles(options: CreateGroupOptions, like?: Snapshot): Promise<Files> {
  const text = jsonText(pick(options, GROUP_OPTIONS), "an attribute");
  return (await loadCore("write")).call((wasm) =>
    like ? wasm.deriveNode(like.files, text, undefined, "[]", false) : wasm.createGroup(text),
  );
}

function alreadyExists(folder: Folder, what: string): ZarrError {
  return new ZarrError(
    "ALREADY_EXISTS",
    `${folder.label()} already holds ${what}; pass { overwrite: true } to replace it`,
  );
}

/** Keys that would read as the new node's own although no node is there, as after an interrupted delete. */
async function leftovers(
  folder: Folder,
  node: Snapshot,
  names: string[],
  signal?: AbortSignal,
): Promise<string[]> {
  if (node.info.kind === "group") return [];
  const [core, { recipe }] = [await loadCore("write"), formOf(folder, node.info, undefined, false)];
  // The first level shows whether it is worth walking a folder that may be large and not Zarr's.
  const suspects = names.filter((key) => /^(c|\d+)([./]|$)/.test(key));
  const keys = suspects.length > 0 ? await folder.list({ signal }) : [];
  return (keys ?? []).filter(
    (key) => !isMetadataKey(key) && core.withArray(recipe, (array) => array.isChunkKey(key)),
  );
}

export async function clear(
  folder: Folder,
  node: Snapshot,
  { overwrite, signal }: CreateGroupOptions,
): Promise<boolean> {
  const existing = await findNode(folder, { signal, fresh: true }).catch((error) => {
    // Metadata that cannot be read is still somebody's node.
    if (!hasCode(error, "INVALID_METADATA", "UNSUPPORTED")) throw error;
    return { info: { kind: "node" } };
  });
  if (existing && !overwrite) throw alreadyExists(folder, `a Zarr ${existing.info.kind}`);
  const names = await folder.list({ shallow: true, signal });
  // A server may refuse to say that a key is absent.
  const isCopy =
    names?.includes(RECORD) !== false &&
    !!(
      await folder
        .get(RECORD, { signal, fresh: true })
        .catch((error) => (names ? Promise.reject(error) : undefined))
    )?.bytes.length;
  if (isCopy && !overwrite) throw alreadyExists(folder, "an unfinished copy");
  if (existing || isCopy) {
    await removeTree(folder, signal).catch(async (error) => {
      if (existing?.info.kind !== "node" || !hasCode(error, "INVALID_METADATA")) throw error;
      await deleteKeys(folder, METADATA_FILES, signal);
    });
    // Without a listing, chunks beyond the old shape, as an interrupted append leaves, were not found.
    if (node.info.kind === "array" && !names) {
      const keys = await chunkKeys(folder, node, signal, MOST_BLIND_DELETES).catch((error) =>
        hasCode(error, "UNSUPPORTED") ? [] : Promise.reject(error),
      );
      await deleteKeys(folder, keys, signal);
    }
    if (isCopy) await folder.put(RECORD, null, signal);
    return true;
  }
  const stale = await leftovers(folder, node, names ?? [], signal);
  if (stale.length > 0 && !overwrite)
    throw alreadyExists(folder, `chunks such as ${show(stale[0])}`);
  await deleteKeys(folder, stale, signal);
  return false;
}

/** A group may be made by anyone at any time, so finding one is as good as making it. */
async function ensureGroup(folder: Folder, zarrFormat: 2 | 3, signal?: AbortSignal): Promise<void> {
  const find = (): Promise<Snapshot | undefined> =>
    findNode(folder, { consolidated: false, signal, fresh: true });
  const found =
    (await find()) ??
    (await storeNode(folder, await groupFiles({ zarrFormat }), { signal }).catch((error) =>
      hasCode(error, "ALREADY_EXISTS") ? find() : Promise.reject(error),
    ));
  if (found?.info.kind === "array")
    throw new ZarrError(
      "ALREADY_EXISTS",
      `${folder.label()} is an array, so nothing can be created inside it`,
    );
}

function storeNode(folder: Folder, files: Files, options: CreateGroupOptions): Promise<Snapshot> {
  const { signal } = options;
  return withNodeLock(folder, signal, async () => {
    const node = toSnapshot(folder, files, -1) as Snapshot;
    const replaced = await clear(folder, node, options);
    // The main file makes the node exist, so it goes last, unless it is needed first to win a race.
    const conditional = folder.store.setIf && !folder.store.lock;
    for (const [name, bytes] of conditional ? files : files.toReversed()) {
      if (name !== node.info.file || options.overwrite) await folder.put(name, bytes, signal);
      else if (!(await folder.replace(name, undefined, bytes, signal)))
        throw alreadyExists(folder, "a Zarr node");
    }
    await announce(folder, node.info.format, true);
    if (replaced) await announce(folder, node.info.format === 2 ? 3 : 2, true);
    return { ...node, readAt: now() };
  });
}

/** Checks that a node may be made here, and makes the groups above it. */
export async function prepareNode(
  folder: Folder,
  format: 2 | 3,
  options: CreateGroupOptions,
): Promise<void> {
  folder.checkWritable();
  checkNames(folder.segments);
  for (let depth = 0; depth < folder.segments.length; depth++) {
    await ensureGroup(
      new Folder(folder.store, folder.segments.slice(0, depth)),
      format,
      options.signal,
    );
  }
  const old =
    options.overwrite &&
    (await findNode(folder, { consolidated: false, fresh: true }).catch(() => undefined));
  if (old && old.info.kind === "group") await closeDescendants(folder, options.signal);
}

export function checkNames(names: readonly string[]): void {
  const reserved = names.find((name) => isMetadataKey(name) || name.includes(".zarr-wasm"));
  if (reserved)
    throw new ZarrError(
      "INVALID_VALUE",
      `${show(reserved)} is the name of one of Zarr's own files, and cannot name a node`,
    );
}

export async function createNode(
  folder: Folder,
  files: Files,
  options: CreateGroupOptions,
): Promise<Snapshot> {
  await prepareNode(folder, files[0][0] === "zarr.json" ? 3 : 2, options);
  return storeNode(folder, files, options);
}
