// Reads a view: its pieces become tasks on the arrays beneath, one for each stored object.
import type { Chunk, Scalar } from "../array/dtype.js";
import type { Reader } from "../array/fetch-chunks.js";
import { type Fields, type Form, formOf, latest } from "../array/form.js";
import { finish, type GetOptions, Read, weightOf } from "../array/read.js";
import { createResult, type Result } from "../array/result.js";
import { loadCore } from "../engine/builds.js";
import type { ChunkCache } from "../engine/cache.js";
import type { Entry } from "../engine/core-types.js";
import { placementOf } from "../engine/jobs.js";
import { forEachInLanes } from "../engine/lanes.js";
import { Cover, type Part, Plan, type Task } from "../engine/tasks.js";
import { type Expression, shapeOf } from "./expression.js";
import { loadViews } from "./views-core.js";
import { type Compiled, compile, type Leaf } from "./words.js";

/** See `from_piece` in src/wasm/views.rs. */
type Piece = [id: number, factors: Float64Array[], aims: Float64Array, part: Float64Array];

export interface Gathering extends Pick<GetOptions, "signal" | "onProgress"> {
  fields?: Fields;
  /** Whether narrow floats become float32. */
  widen: boolean;
  /** In place of the arrays' own. Null is none. */
  cache?: ChunkCache | null;
  /** Lets a copy decide where jobs run, and when a task may start. */
  reader?: (reader: Reader) => Reader;
  run?: (read: Read, task: Task, signal: AbortSignal) => Promise<void>;
}

function toEntry(factor: Float64Array): Entry {
  const [rank, start, step, count] = factor;
  if (rank > 0) return { kind: "points", rank, numbers: factor.subarray(1) };
  const stop = start + step * count;
  return { kind: "slice", numbers: Float64Array.of(start, stop < 0 ? Number.NaN : stop, step) };
}

/** Joins the tasks of several plans by key, so that each chunk is fetched and decoded once. */
function merge(plans: Plan[]): Task[] {
  const byKey = new Map<string, [Task, Map<number, Part>]>();
  for (const plan of plans) {
    for (const task of plan) {
      const [merged, bySlot] = byKey.get(task.key) ?? [task, new Map<number, Part>()];
      byKey.set(task.key, [merged, bySlot]);
      for (const part of task.parts) {
        const lead = bySlot.get(part.slot);
        if (!lead) bySlot.set(part.slot, part);
        else if (lead.siblings) lead.siblings.push(part);
        // The first is decoded whole, for the others.
        else [lead.siblings, lead.words[2]] = [[part], Cover.whole];
      }
    }
    plan.close();
  }
  return Array.from(byKey.values(), ([task, bySlot]) => ({ ...task, parts: [...bySlot.values()] }));
}

export async function formOfLeaf(
  { handle }: Leaf,
  { fields, widen, signal }: Gathering,
): Promise<Form> {
  return formOf(handle.folder, (await latest(handle, signal)).info, fields, widen);
}

export async function gather(
  { words, leaves }: Compiled,
  result: Result,
  options: Gathering,
): Promise<void> {
  const { signal, onProgress } = options;
  const byLeaf = new Map<Leaf, Piece[]>();
  for (const piece of (await loadViews()).call((wasm) => wasm.pieces(words)) as Piece[]) {
    const pieces = byLeaf.get(leaves[piece[0]]) ?? [];
    byLeaf.set(leaves[piece[0]], pieces);
    pieces.push(piece);
  }
  const [work, plans]: [[Read, Iterable<Task>][], Plan[]] = [[], []];
  let total = 0;
  try {
    for (const [leaf, pieces] of byLeaf) {
      const form = await formOfLeaf(leaf, options);
      const core = await loadCore(form.rare ? "rare" : "read");
      if (leaf.hole) {
        const fill = result.filler(leaf.hole.length > 0 ? leaf.hole : form.fill);
        for (const [, , , part] of pieces) fill?.(placementOf(core, part));
        continue;
      }
      const own = pieces.map(([, factors, aims]) => {
        const plan = new Plan(core, form.recipe, factors.map(toEntry), leaf.shape);
        plans.push(plan);
        plan.aim(aims);
        // Each holds memory in the core until it is closed, and opens again when it is walked.
        if (pieces.length > 1) plan.close();
        return plan;
      });
      const merged = own.length > 1 ? merge(own) : undefined;
      const count = merged?.length ?? own[0].total;
      const reader = { core, folder: leaf.handle.folder, form, whole: false };
      const cache =
        options.cache === undefined ? leaf.handle.options.cache : (options.cache ?? undefined);
      work.push([
        new Read(options.reader?.(reader) ?? reader, result, cache, count * byLeaf.size === 1),
        merged ?? own[0],
      ]);
      total += count;
    }
    const items = (function* (): Iterable<[Read, Task]> {
      for (const [read, tasks] of work) for (const task of tasks) yield [read, task];
    })();
    const weigh = ([read, task]: [Read, Task]): number =>
      options.run ? 0 : weightOf(task, read.reader.form);
    await forEachInLanes(items, { signal, onProgress, total, weigh }, ([read, task], lane) =>
      options.run ? options.run(read, task, lane) : read.run(task, lane),
    );
  } finally {
    for (const plan of plans) plan.close();
  }
}

/** Reads all of a compiled view of this shape. */
export async function readCompiled(
  view: Compiled,
  shape: number[],
  scalar: boolean,
  options: GetOptions & Pick<Gathering, "cache">,
): Promise<Chunk | Scalar> {
  const { fields, raw = false, out, signal, onProgress, cache } = options;
  signal?.throwIfAborted();
  const gathering = { fields, widen: !raw, signal, onProgress, cache };
  const form = await formOfLeaf(view.leaves[0], gathering);
  const result = createResult(form, shape, out, raw);
  await gather(view, result, gathering);
  return finish(form, result, shape, scalar && !raw && !out);
}

export async function readView(
  view: Expression & { scalar?: boolean },
  options: GetOptions,
): Promise<Chunk | Scalar> {
  return readCompiled(
    await compile(view, options.signal),
    shapeOf(view),
    view.scalar ?? false,
    options,
  );
}
