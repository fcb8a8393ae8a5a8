// Runs the tasks of one stage, within what src/plan/rechunk/memory.rs allows for.
import { product } from "../array/dtype.js";
import type { Reader } from "../array/fetch-chunks.js";
import { chunkBytesOf, type Form, nominalSize } from "../array/form.js";
import { aboutKey, type Read } from "../array/read.js";
import { createResult, type Result } from "../array/result.js";
import { type Writer, writeObject, written } from "../array/rewrite.js";
import { toEntries } from "../array/selection.js";
import { packValue } from "../array/value.js";
import { sameBytes } from "../base/bytes.js";
import { ZarrError } from "../base/errors.js";
import { forEachInLanes } from "../engine/lanes.js";
import { padded } from "../engine/messages.js";
import { Cover, type Part, Plan, type Task } from "../engine/tasks.js";
import type { Folder } from "../stores/folder.js";
import { gather } from "../view/gather.js";
import { boxOf, toBox } from "../view/words.js";
import { type Feed, storedForm } from "./blueprint.js";
import { type Arena, Crew } from "./crew.js";
import type { Stage } from "./plan.js";
import { free, isOnDisk, Loans } from "./spent.js";

/** Where a stage's blocks go. */
export interface Sink {
  writer: Writer;
  /** Where the feed starts in the array. */
  origin: number[];
  /** Takes an object that holds only the fill value. */
  putEmpty?(key: string, signal: AbortSignal): Promise<void>;
  /** Whether an earlier run has written the object. */
  has?(key: string, signal: AbortSignal): boolean | Promise<boolean>;
  /** Set if others may be writing, so that objects are changed under their locks: the least cover that replaces one. */
  replacesFrom?: number;
}

/** The bytes of a block as it is read and, if it is converted, as it is written. */
export function blockBytes(
  { shape, view, convert, verbatim }: Feed,
  stage: Stage,
  target: Form,
): [number, number] {
  const count = verbatim
    ? 0
    : product(stage.block.map((length, axis) => Math.min(length, shape[axis])));
  const [read, converted] = [
    storedForm(view.leaves[0].handle).dtype.size,
    convert && target.dtype.size,
  ];
  return [padded(count * (read ?? 0)), padded(count * (converted ?? 0))];
}

export class StageRun {
  readonly #crew: Crew;
  readonly #writer: Writer;
  readonly #source: Form;
  readonly #sizes: [number, number];
  /** The places in the arena that no task is using. */
  readonly #free: number[];
  /** By the folder that is read, and by the one that stands in for it. */
  readonly #loans = new Map<Folder, Loans>();

  constructor(
    private readonly feed: Feed,
    private readonly sink: Sink,
    private readonly stage: Stage,
    private readonly arena: Arena,
    private readonly onWritten: () => void,
  ) {
    const forms = feed.view.leaves.map(({ handle }) => storedForm(handle));
    const fixed = forms.filter((form) => form.dtype.size !== null);
    this.#crew = new Crew(
      stage,
      fixed.reduce((most, form) => Math.max(most, chunkBytesOf(form)), 0),
    );
    for (const { handle } of feed.view.leaves) {
      const loans = (feed.isOnDisk || isOnDisk(handle.folder)) && new Loans(handle.folder);
      if (loans) this.#loans.set(handle.folder, loans).set(loans.folder, loans);
    }
    this.#writer = { ...sink.writer, execute: this.#crew.execute };
    // Strings are moved as their bytes.
    this.#source =
      forms[0].dtype.size === null
        ? { ...forms[0], dtype: { name: "bytes", kind: "bytes", size: null } }
        : forms[0];
    this.#sizes = blockBytes(feed, stage, sink.writer.form);
    const slot = this.#sizes[0] + this.#sizes[1];
    this.#free = Array.from({ length: stage.concurrency }, (_, at) => at * slot).reverse();
  }

  /** Runs the tasks with these numbers, or all. */
  async run(
    signal: AbortSignal | undefined,
    tasks: Iterable<number> = upTo(this.stage.tasks),
  ): Promise<void> {
    try {
      await forEachInLanes(tasks, { signal, most: this.stage.concurrency }, (task, lane) =>
        this.#runTask(task, lane),
      );
    } finally {
      this.#crew.dismiss();
    }
  }

  async #runTask(task: number, signal: AbortSignal): Promise<void> {
    const [{ feed, sink }, { core, form }] = [this, this.#writer];
    const [shape, origin, block] = [feed.shape, sink.origin, this.stage.block].map((list) =>
      Float64Array.from(list),
    );
    const bounds = core.call((wasm) => wasm.blockBounds(shape, origin, block, task));
    if (!bounds)
      throw new ZarrError(
        "INVALID_VALUE",
        `there is no task ${task}: the stage has ${this.stage.tasks}`,
      );
    const box = toBox(bounds);
    if (feed.verbatim) return this.#copyObject(box.offset, feed.verbatim, signal);

    const slices = box.offset.map((start, axis) => ({
      start: start + origin[axis],
      stop: start + origin[axis] + box.shape[axis],
    }));
    const plan = new Plan(core, form.recipe, toEntries(slices, slices.length, null), form.shape);
    const place = this.#free.pop() as number;
    try {
      const done = new Set<string>();
      if (sink.has) {
        await forEachInLanes(
          plan,
          { signal },
          async ({ key }, lane) => void ((await sink.has?.(key, lane)) && done.add(key)),
        );
        plan.close();
      }
      const elements =
        done.size < plan.total
          ? await this.#readBlock(bounds, box.shape, place, signal)
          : undefined;
      await forEachInLanes(plan, { signal }, async (object, lane) => {
        if (!done.has(object.key)) await this.#writeObject(object, elements, lane);
        this.onWritten();
      });
    } finally {
      this.#free.push(place);
      plan.close();
    }
  }

  async #put(key: string, bytes: Uint8Array, signal: AbortSignal): Promise<void> {
    await this.#writer.folder.put(key, bytes, signal);
    if (isOnDisk(this.#writer.folder)) free(bytes);
  }

  async #copyObject(offset: number[], origin: number[], signal: AbortSignal): Promise<void> {
    const [{ core, form }, [{ handle }]] = [this.#writer, this.feed.view.leaves];
    const keyAt = ({ recipe }: Form, point: number[]): string =>
      core.withArray(recipe, (array) => array.keyAt(Float64Array.from(point)));
    const key = keyAt(form, offset);
    if (!(await this.sink.has?.(key, signal))) {
      const from = keyAt(
        this.#source,
        offset.map((start, axis) => start + origin[axis]),
      );
      const stored = await handle.folder.get(from, { signal });
      // The target may keep or transfer what it is given, so bytes that the source may hold too are copied.
      const bytes = isOnDisk(handle.folder) ? stored?.bytes : stored?.bytes.slice();
      await (bytes ? this.#put(key, bytes, signal) : this.sink.putEmpty?.(key, signal));
    }
    this.onWritten();
  }

  /** Undefined if nothing of it is stored, and it may stay so. */
  async #readBlock(
    bounds: Float64Array,
    shape: number[],
    place: number,
    signal: AbortSignal,
  ): Promise<Uint8Array | Uint8Array[] | undefined> {
    const [{ feed }, source, { form, keepEmpty, core }] = [this, this.#source, this.#writer];
    const out =
      source.dtype.size === null ? undefined : this.arena.take(place, product(shape) * source.size);
    const block = createResult(source, shape, out, out !== undefined);
    // Fills wait, so that a block with nothing in it costs nothing.
    const fills: [Uint8Array, Float64Array][] = [];
    const result: Result = {
      ...block,
      filler: (element) => (runs) => void fills.push([element, runs]),
    };
    let isStored = false;
    const reader = (given: Reader): Reader => ({
      ...given,
      folder: this.#loans.get(given.folder)?.folder ?? given.folder,
      // One instance then serves both reading and writing.
      core: given.form.rare ? given.core : core,
      execute: (work, placement) => {
        isStored = true;
        return this.#crew.execute(work, placement);
      },
    });
    const run = (read: Read, task: Task, lane: AbortSignal): Promise<void> =>
      this.#readObject(read, task, lane);
    await gather(boxOf(feed.view, bounds), result, {
      widen: false,
      cache: null,
      signal,
      reader,
      run,
    });
    const mayStayAbsent = !keepEmpty && !feed.convert && this.sink.replacesFrom === undefined;
    if (!isStored && mayStayAbsent && fills.every(([element]) => sameBytes(element, form.fill)))
      return undefined;
    for (const [element, runs] of fills) block.filler(element)?.(runs);
    const elements = block.finish() as Uint8Array | Uint8Array[];
    const into = (): Uint8Array =>
      this.arena.take(place + this.#sizes[0], product(shape) * (form.dtype.size ?? 0));
    return feed.convert ? feed.convert(elements, into()) : elements;
  }

  /** A shard that can be read by range is fetched a few chunks at a time. */
  async #readObject(read: Read, task: Task, signal: AbortSignal): Promise<void> {
    const [{ folder, form }, { transferBytes, workers }] = [read.reader, this.stage];
    const chunkBytes = chunkBytesOf(form);
    const isWhole = !(form.sharded && folder.hasRanges);
    const most = isWhole
      ? task.parts.length
      : Math.max(Math.floor(transferBytes / (workers + 1) / chunkBytes), 1);
    const batches = Array.from({ length: Math.ceil(task.parts.length / most) }, (_, at) =>
      task.parts.slice(at * most, (at + 1) * most),
    );
    await forEachInLanes(batches, { signal, most: workers + 1 }, (parts, lane) => {
      const bytes = isWhole
        ? product([...task.shape]) * nominalSize(form)
        : parts.length * chunkBytes;
      const some = { ...task, parts, touchesAll: task.touchesAll && batches.length === 1 };
      const [loans, run] = [this.#loans.get(folder), (): Promise<void> => read.run(some, lane)];
      return this.#crew.transfers.run(bytes, lane, () => loans?.during(task.key, run) ?? run());
    });
  }

  async #writeObject(
    task: Task,
    elements: Uint8Array | Uint8Array[] | undefined,
    signal: AbortSignal,
  ): Promise<void> {
    const [writer, { putEmpty, replacesFrom }] = [this.#writer, this.sink];
    const { core, folder, form } = writer;
    if (!elements) return putEmpty?.(task.key, signal);
    const values = (part: Part) => packValue(core, { elements }, form.size, part);
    const write = { values, replacesFrom: replacesFrom ?? Cover.inBounds, alone: false };
    const copies = 1 + Number(form.sharded) + Number(task.cover < write.replacesFrom);
    await this.#crew.transfers.run(
      copies * product([...task.shape]) * nominalSize(form),
      signal,
      async () => {
        if (replacesFrom !== undefined) return writeObject(writer, task, write, signal);
        const bytes = await written(writer, task, write, undefined, signal).catch((error) => {
          throw signal.aborted ? error : aboutKey(folder, task.key, error);
        });
        await (bytes ? this.#put(task.key, bytes, signal) : putEmpty?.(task.key, signal));
      },
    );
  }
}

function* upTo(count: number): Iterable<number> {
  for (let at = 0; at < count; at++) yield at;
}
