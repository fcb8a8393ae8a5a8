// Gets the stored bytes of a task's chunks in few requests, and never mixes two versions of an object.

import { ZarrError } from "../base/errors.js";
import { Lru } from "../base/lru.js";
import { changedSince, now } from "../engine/changes.js";
import type { Core } from "../engine/core.js";
import type { Execute } from "../engine/execute.js";
import type { Input } from "../engine/jobs.js";
import { sharedRead, sharedReads } from "../engine/shared-reads.js";
import type { Part, Task } from "../engine/tasks.js";
import type { Folder, Stored } from "../stores/folder.js";
import type { ByteRange, Version } from "../stores/store.js";
import type { Form } from "./form.js";
import { cut, ShardFormat, type ShardIndex } from "./shard.js";

export interface Reader {
  core: Core;
  folder: Folder;
  form: Form;
  /** Whether whole chunks are wanted, for a cache. */
  whole: boolean;
  /** In place of the shared pool. */
  execute?: Execute;
}

/** One for each part; undefined for a chunk that is not stored. */
type Chunks = (Input | undefined)[];

interface KnownIndex {
  index: ShardIndex;
  version?: Version;
  essence: string;
  readAt: number;
}

/** Bytes of an object, and where in it they start. */
type Piece = [offset: number, bytes: Uint8Array];

/** An uncompressed chunk below this size is fetched whole, which also checks its length. */
const LEAST_RANGED_BYTES = 16 << 10;
const MOST_INDEX_BYTES = 16 << 20;
const indexes = new WeakMap<object, Lru<KnownIndex>>();

/** Only the needed bytes of a decoded or uncompressed chunk, so that a small read copies little. */
export function sparse(length: number, ranges: Float64Array, pieces: Piece[]): Input {
  if (ranges.length === 0) return pieces[0][1];
  const writeTo = (target: Uint8Array): void => {
    for (let at = 0; at < ranges.length; at += 2) {
      const [offset, bytes] = pieceAt(pieces, ranges[at]);
      target.set(bytes.subarray(ranges[at] - offset, ranges[at + 1] - offset), ranges[at]);
    }
  };
  return { length, writeTo };
}

function pieceAt(pieces: Piece[], start: number): Piece {
  return pieces.findLast(([offset]) => offset <= start) as Piece;
}

export function neededRanges({ core, form }: Reader, part: Part): Float64Array {
  return core.withArray(form.recipe, (array) => array.byteRanges(part.words));
}

function fetchRanges(
  reader: Reader,
  key: string,
  requests: Float64Array,
  signal: AbortSignal,
): Promise<(Stored | undefined)[]> {
  const ranges: ByteRange[] = [];
  for (let at = 0; at < requests.length; at += 2)
    ranges.push({ offset: requests[at], length: requests[at + 1] - requests[at] });
  return sharedReads(reader, key, ranges, signal);
}

/** The answers as pieces, if they are all whole and all of the given version. */
function consistent(
  requests: Float64Array,
  answers: (Stored | undefined)[],
  version: Version | undefined,
): Piece[] | undefined {
  const pieces: Piece[] = [];
  for (const [at, answer] of answers.entries()) {
    if (
      answer?.bytes.length !== requests[2 * at + 1] - requests[2 * at] ||
      answer.version?.tag !== version?.tag
    )
      return undefined;
    pieces.push([requests[2 * at], answer.bytes]);
  }
  return pieces;
}

async function fetchPlain(
  reader: Reader,
  key: string,
  part: Part,
  signal: AbortSignal,
): Promise<Input | undefined> {
  const { core, folder, form } = reader;
  const length = part.chunkCount * form.storedSize;
  const ranges = neededRanges(reader, part);
  const requests = core.call((wasm) => wasm.coalesce(ranges));
  const requested = requests.reduce((sum, bound, at) => sum + (at % 2 ? bound : -bound), 0);
  if (
    folder.hasRanges &&
    length >= LEAST_RANGED_BYTES &&
    requested > 0 &&
    requested < 0.75 * length
  ) {
    const readAt = now();
    const answers = await fetchRanges(reader, key, requests, signal);
    if (answers.every((answer) => !answer)) return undefined;
    const pieces = consistent(requests, answers, answers[0]?.version);
    if (pieces && !changedSince(folder.id(key), readAt)) return sparse(length, ranges, pieces);
  }
  const bytes = (await sharedRead(reader, key, undefined, signal))?.bytes;
  return (
    bytes &&
    sparse(bytes.length, bytes.length === length ? ranges : new Float64Array(), [[0, bytes]])
  );
}

/** Undefined if the shard turns out not to be the one that `known` indexes. */
async function fetchIndexed(
  reader: Reader,
  key: string,
  parts: Part[],
  known: KnownIndex,
  remembered: boolean,
  signal: AbortSignal,
): Promise<Chunks | undefined> {
  const { index } = known;
  const ranges = parts.flatMap(({ slot }) =>
    index[2 * slot] < 0 ? [] : [index[2 * slot], index[2 * slot + 1]],
  );
  // With no data to fetch, nothing would show that a remembered index is out of date.
  if (ranges.length === 0) return remembered ? undefined : parts.map(() => undefined);
  const requests = reader.core.call((wasm) => wasm.coalesce(Float64Array.from(ranges)));
  if (requests.some((bound, at) => at % 2 === 1 && bound === requests[at - 1])) {
    throw new ZarrError("CORRUPT_CHUNK", "the shard index lists an inner chunk of 0 bytes");
  }
  const pieces = consistent(
    requests,
    await fetchRanges(reader, key, requests, signal),
    known.version,
  );
  if (!pieces || changedSince(reader.folder.id(key), known.readAt)) return undefined;
  return parts.map(({ slot }) => {
    if (index[2 * slot] < 0) return undefined;
    const [offset, bytes] = pieceAt(pieces, index[2 * slot]);
    return cut(bytes, offset, index, slot);
  });
}

async function fetchShard(
  reader: Reader,
  task: Task,
  parts: Part[],
  signal: AbortSignal,
): Promise<Chunks> {
  const { core, folder, form } = reader;
  const [format, id] = [new ShardFormat(core, form.recipe, task.shape), folder.id(task.key)];
  if (folder.hasRanges && !(task.touchesAll && parts.length === task.parts.length)) {
    const remembered = indexes.get(folder.store) ?? new Lru<KnownIndex>(MOST_INDEX_BYTES);
    indexes.set(folder.store, remembered);
    const old = remembered.get(id);
    const usable = old?.essence === form.essence && !changedSince(id, old.readAt);
    const early = usable && (await fetchIndexed(reader, task.key, parts, old, true, signal));
    if (early) return early;
    remembered.delete(id);

    const readAt = now();
    const stored = await sharedRead(reader, task.key, format.indexRange, signal);
    if (!stored) return parts.map(() => undefined);
    const known = {
      index: format.decodeIndex(stored.bytes),
      version: stored.version,
      essence: form.essence,
      readAt,
    };
    if (stored.version?.strong) remembered.set(id, known, known.index.byteLength + 256);
    const chunks = await fetchIndexed(reader, task.key, parts, known, false, signal);
    if (chunks) return chunks;
  }
  // One request cannot see two versions, so this is also the way past a shard that is being rewritten.
  const bytes = (await sharedRead(reader, task.key, undefined, signal))?.bytes;
  const index = bytes && format.decodeIndex(bytes);
  return parts.map(({ slot }) =>
    bytes && index && index[2 * slot] >= 0 ? cut(bytes, 0, index, slot) : undefined,
  );
}

/** `parts` are some or all of the task's. */
export async function fetchChunks(
  reader: Reader,
  task: Task,
  parts: Part[],
  signal: AbortSignal,
): Promise<Chunks> {
  if (reader.form.sharded) return fetchShard(reader, task, parts, signal);
  if (reader.form.plain && !reader.whole)
    return [await fetchPlain(reader, task.key, parts[0], signal)];
  return [(await sharedRead(reader, task.key, undefined, signal))?.bytes];
}
