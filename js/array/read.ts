import { hasCode, withContext } from "../base/errors.js";
import { loadCore } from "../engine/builds.js";
import type { ChunkCache } from "../engine/cache.js";
import { now } from "../engine/changes.js";
import type { Entry } from "../engine/core-types.js";
import { batches, execute, isSmallCall, paced } from "../engine/execute.js";
import { type Input, type Job, placementOf } from "../engine/jobs.js";
import { allFinished, forEachInLanes, type Progress } from "../engine/lanes.js";
import { chunkElements, type Part, Plan, type Task } from "../engine/tasks.js";
import type { Folder } from "../stores/folder.js";
import { toScalar } from "./data.js";
import { type Chunk, type Data, product, type Scalar, stridesOf } from "./dtype.js";
import { fetchChunks, neededRanges, type Reader, sparse } from "./fetch-chunks.js";
import type { Fields, Form } from "./form.js";
import { createResult, type Result } from "./result.js";

export interface GetOptions {
  /** For records: a list of names gives records of those fields, and one name gives that column. */
  fields?: Fields;
  /** Gives the elements' little-endian bytes as a `Uint8Array`. */
  raw?: boolean;
  /** Where to put the result: the array that `data` would be, of exactly its length. */
  out?: Data;
  signal?: AbortSignal;
  /** Counts stored objects: chunks, or shards. */
  onProgress?: (progress: Progress) => void;
}

interface Fetched {
  part: Part;
  chunk: Input;
}

/** Names the key in an error about its content. A store's errors name it already. */
export function aboutKey(folder: Folder, key: string, error: unknown): unknown {
  return hasCode(error, "STORE_FAILED", "READ_ONLY")
    ? error
    : withContext(folder.label(key), error);
}

export function weightOf(task: Task, form: Form): number {
  return chunkElements(task.parts) * form.storedSize;
}

const withSiblings = (part: Part): Part[] => [part, ...(part.siblings ?? [])];

/** Fills a result from one array. */
export class Read {
  readonly reader: Reader;
  readonly #cache: ChunkCache | undefined;

  constructor(
    reader: Reader,
    private readonly result: Result,
    cache: ChunkCache | undefined,
    /** Whether the read has only one task. */
    private readonly alone: boolean,
  ) {
    this.#cache =
      cache && product(reader.form.chunks) * reader.form.storedSize <= cache.maxBytes
        ? cache
        : undefined;
    this.reader = { ...reader, whole: this.#cache !== undefined };
  }

  run(task: Task, signal: AbortSignal): Promise<void> {
    return this.#read(task, signal).catch((error) => {
      throw signal.aborted ? error : aboutKey(this.reader.folder, task.key, error);
    });
  }

  async #read(task: Task, signal: AbortSignal): Promise<void> {
    const [{ folder, form }, cache] = [this.reader, this.#cache];
    const id = folder.id(task.key);
    const cached = task.parts.map((part) => cache?.find(id, part.slot, form.essence));
    const missed = task.parts.filter((_, at) => !cached[at]);
    const readAt = now();
    const fetched = missed.length > 0 ? await fetchChunks(this.reader, task, missed, signal) : [];
    const present = missed.flatMap((part, at) =>
      fetched[at] ? [{ part, chunk: fetched[at] }] : [],
    );
    const local =
      form.plain || (this.alone && isSmallCall(chunkElements(missed) * form.storedSize));
    if (!cache) {
      await this.#fill(
        missed.filter((_, at) => !fetched[at]),
        signal,
      );
      await allFinished(
        batches(present, form.storedSize).map((batch) => this.#place("read", batch, local, signal)),
      );
      return;
    }

    const decoded = new Map(task.parts.map((part, at) => [part, cached[at]?.chunk]));
    const decode = (batch: Fetched[]): Promise<void> =>
      this.#run("decode", batch, local, signal, (chunk, at) =>
        decoded.set(batch[at].part, chunk.slice()),
      );
    await allFinished(batches(present, form.storedSize).map(decode));
    for (const part of missed)
      cache.keep(id, part.slot, { chunk: decoded.get(part), essence: form.essence, readAt });
    await this.#fill(
      task.parts.filter((part) => !decoded.get(part)),
      signal,
    );
    for (const [part, whole] of decoded) {
      const chunk = whole && sparse(whole.length, neededRanges(this.reader, part), [[0, whole]]);
      if (chunk) await this.#place("extract", [{ part, chunk }], true, signal);
    }
  }

  async #fill(parts: Part[], signal: AbortSignal): Promise<void> {
    const fill = parts.length > 0 && this.result.filler(this.reader.form.fill);
    if (!fill) return;
    for (const part of parts.flatMap(withSiblings))
      await paced(() => fill(placementOf(this.reader.core, part.words)), signal);
  }

  #place(
    action: "read" | "extract",
    batch: Fetched[],
    local: boolean,
    signal: AbortSignal,
  ): Promise<void> {
    const items = batch.flatMap(({ part: lead, chunk }) =>
      withSiblings(lead).map((part) => ({ part, chunk: part === lead ? chunk : undefined })),
    );
    const runs = items.map(({ part }) => placementOf(this.reader.core, part.words));
    return this.#run(action, items, local, signal, (packed, at) =>
      this.result.place(packed, runs[at]),
    );
  }

  #run(
    action: Job["action"],
    batch: { part: Part; chunk?: Input }[],
    local: boolean,
    signal: AbortSignal,
    take: (output: Uint8Array, at: number) => void,
  ): Promise<void> {
    const { core, form } = this.reader;
    const bytes =
      chunkElements(batch.flatMap(({ part, chunk }) => (chunk ? part : []))) * form.storedSize;
    const work = {
      core,
      job: {
        action,
        recipe: form.recipe,
        items: batch.map(({ part, chunk }) => ({ part: part.words, chunk })),
      },
      consume: (output: Uint8Array | null | undefined, at: number) =>
        take(output as Uint8Array, at),
      bytes,
      outputBytes:
        action === "decode"
          ? bytes
          : batch.reduce((sum, { part }) => sum + part.count * form.size, 0),
      shared: action === "read" ? this.result.shared : undefined,
      signal,
    };
    return (this.reader.execute ?? execute)(work, { custom: form.custom, local });
  }
}

/** What `get` gives for a result that has been filled. */
export function finish(
  form: Form,
  result: Result,
  selected: number[],
  scalar: boolean,
): Chunk | Scalar {
  const [data, shape] = [result.finish(), [...selected, ...form.fieldShape]];
  return scalar && shape.length === 0
    ? toScalar(form.dtype, data)
    : { data, shape, stride: stridesOf(shape) };
}

/** The selection is of the shape that the caller knows, which may no longer be the array's. */
export async function read(
  folder: Folder,
  form: Form,
  selection: { entries: Entry[]; shape: number[] },
  options: GetOptions,
  cache?: ChunkCache,
): Promise<Chunk | Scalar> {
  const { raw = false, out, signal, onProgress } = options;
  signal?.throwIfAborted();
  const core = await loadCore(form.rare ? "rare" : "read");
  const plan = new Plan(core, form.recipe, selection.entries, selection.shape);
  try {
    const result = createResult(form, plan.shape, out, raw);
    const job = new Read({ core, folder, form, whole: false }, result, cache, plan.total === 1);
    const lanes = {
      signal,
      onProgress,
      total: plan.total,
      weigh: (task: Task) => weightOf(task, form),
    };
    await forEachInLanes(plan, lanes, (task, lane) => job.run(task, lane));
    return finish(form, result, plan.shape, plan.scalar && !raw && !out);
  } finally {
    plan.close();
  }
}
