// Makes a task of some blocks, and runs it within the budget.
import { forEachConcurrent } from "../../base/concurrent.js";
import { type Box, product } from "../../base/shape.js";
import type { ByteInput } from "../../core/core-array.js";
import { chunkElementsOf, type ObjectPlan } from "../../core/packed.js";
import type { BinsSpec, KernelSpec } from "../../core/types.js";
import { modelOf } from "../../model/array-model.js";
import { ChunkFetcher } from "../../runtime/chunk-fetcher.js";
import { computeTask } from "../../runtime/compute-task.js";
import type { PoolLimits } from "../../runtime/job.js";
import { pool } from "../../runtime/pool.js";
import { schedule, taskLocationOf } from "../../runtime/scheduler.js";
import { type ComputeSource, type ComputeWork, taskArrayOf } from "../../runtime/task.js";
import { aboutReadKey } from "../../runtime/task-host.js";
import type { Location } from "../../storage/location.js";
import { type ComputeOptions, computationOf } from "../computation.js";
import { type Evaluation, planBox, type SourceRead } from "../evaluation.js";
import { hasNestedKeys } from "../nested-keys.js";
import type { BlockInput, BlockPlan } from "./block-plan.js";
import { readBytes } from "./computed-array.js";

export interface BlockWork {
  box: Box;
  /** For a reduction, one for each axis. */
  bins: BinsSpec[];
}

export interface BlockTaskRequest extends Pick<ComputeWork, "cellShape" | "finishes"> {
  blocks: BlockWork[];
  /** The size of its cells, or else of its result. */
  outputBytes: number;
}

/** A chunk is held as it is stored, outside wasm and inside, and then as it is decoded. */
const COPIES_OF_BLOCK = 3;
/** An output is held by the kernel, by its message, and by the calling thread. */
const COPIES_OF_OUTPUT = 3;
/** A task fetches no more than so many times an operand's elements, unless that is one chunk. */
const MOST_FETCHED_PER_ELEMENT = 8;

/** The share of a block that an input has. */
function boxIn({ view }: BlockInput, { offset, shape }: Box): Box {
  const isRepeated = (axis: number): boolean => view.shape[axis] === 1;
  return {
    offset: offset.map((start, axis) => (isRepeated(axis) ? 0 : start)),
    shape: shape.map((length, axis) => (isRepeated(axis) ? 1 : length)),
  };
}

/** What the operands of a block take once they are decoded. */
export function operandBytesOf({ inputs }: BlockPlan, box: Box): number {
  return inputs.reduce(
    (sum, input) => sum + product(boxIn(input, box).shape) * input.elementSize,
    0,
  );
}

/** Collects all that a task needs of its blocks' operands. */
class TaskBuilder {
  readonly objects: ObjectPlan[] = [];
  readonly values: ByteInput[] = [];
  readonly sources: ComputeSource[] = [];
  /** For each source that the task reads itself, where it is. */
  readonly sourceLocations: (Location | undefined)[] = [];
  readonly #indexesById = new Map<string, number>();
  readonly #served: { object: ObjectPlan; location: Location; source: ComputeSource }[] = [];

  constructor(private readonly options: ComputeOptions) {}

  #sourceIndex({ node, model, layout }: SourceRead): number {
    const array = taskArrayOf(model, layout);
    const id = `${node.location.id("")} ${array.specJson}`;
    const known = this.#indexesById.get(id);
    if (known !== undefined) return known;
    const found = taskLocationOf(node, array);
    const location = found?.store.kind === "folder" ? found : undefined;
    this.sourceLocations.push(location && node.location);
    this.#indexesById.set(id, this.sources.length);
    return (
      this.sources.push({ array, location, label: node.location.label(), fill: model.fill }) - 1
    );
  }

  /** Whether a task can read the source. Anything else takes the whole of `evaluate`. */
  async #isReadableByTask({ node, model }: SourceRead): Promise<boolean> {
    const { cache, signal } = this.options;
    const usesCache = cache !== null && node.options.cache !== undefined;
    if (usesCache || model.hasCustomCodecs || computationOf(node)) return false;
    return !(await hasNestedKeys(node, signal));
  }

  /** The objects of each read, or undefined if the task is not to fetch them. */
  async #objectsOf({ reads, holes, shape }: Evaluation): Promise<ObjectPlan[][] | undefined> {
    if (holes.length > 0) return undefined;
    const objectsByRead: ObjectPlan[][] = [];
    let chunkCount = 0;
    let fetchedElements = 0;
    for (const read of reads) {
      if (!(await this.#isReadableByTask(read))) return undefined;
      const objects = [...read.objects];
      if (objects.some((object) => object.portions)) return undefined;
      for (const { projections } of objects) {
        chunkCount += projections.length;
        fetchedElements += chunkElementsOf(projections);
      }
      objectsByRead.push(objects);
    }
    const isSparing = fetchedElements <= MOST_FETCHED_PER_ELEMENT * product(shape);
    return chunkCount === 1 || isSparing ? objectsByRead : undefined;
  }

  /** Returns the source of each of the operand's objects, or null if it has been read here. */
  async addOperand(input: BlockInput, box: Box): Promise<number[] | null> {
    const { signal, cache, computeBudget } = this.options;
    const evaluation = await planBox(input, box, { widenFloats: true, signal });
    const objectsByRead = await this.#objectsOf(evaluation).finally(() => evaluation.close());
    if (!objectsByRead) {
      const { forInputs } = computeBudget;
      const options = { signal, cache, budget: forInputs.outputs, computeBudget: forInputs };
      this.values.push(await readBytes(input, box, { ...options, widenFloats: true }));
      return null;
    }
    return evaluation.reads.flatMap((read, readIndex) => {
      const index = this.#sourceIndex(read);
      const source = this.sources[index];
      return objectsByRead[readIndex].map((object) => {
        this.objects.push(object);
        if (!source.location) this.#served.push({ object, location: read.node.location, source });
        return index;
      });
    });
  }

  /** The chunks of the objects that the task cannot fetch for itself, in order. */
  async fetchServed(): Promise<(ByteInput | undefined)[]> {
    const fetched: (ByteInput | undefined)[][] = [];
    const concurrency = { signal: this.options.signal };
    await forEachConcurrent(
      this.#served.entries(),
      concurrency,
      async ([index, served], signal) => {
        const { object, location, source } = served;
        try {
          fetched[index] = await new ChunkFetcher(location, source.array).fetch(object, signal);
        } catch (error) {
          throw signal.aborted ? error : aboutReadKey(location, object.key, error);
        }
      },
    );
    return fetched.flat();
  }
}

/** Runs the tasks of one computed chunk. */
export class BlockTasks {
  /** What one block holds, even if it takes only a little of each chunk. */
  readonly #blockBytes: number;
  /** Whether each task reads its chunks from disk, one block at a time. */
  readonly #areWhole: boolean;

  constructor(
    private readonly plan: BlockPlan,
    private readonly kernel: KernelSpec,
    private readonly options: ComputeOptions,
  ) {
    const nodes = plan.inputs.flatMap(({ sources }) => sources.map(({ node }) => node));
    const chunkBytes = nodes.reduce(
      (most, node) => Math.max(most, modelOf(node).footprint.chunk),
      0,
    );
    const block = { offset: plan.blockShape.map(() => 0), shape: plan.blockShape };
    this.#blockBytes = Math.max(operandBytesOf(plan, block), chunkBytes);
    const isOnDisk = (node: (typeof nodes)[number]) => node.location.pathOnDisk !== undefined;
    this.#areWhole = pool.size > 0 && nodes.every(isOnDisk);
  }

  /** An idle worker keeps its buffers, so no more of them are used than the budget holds. */
  #limitsFor(workingBytes: number): PoolLimits {
    const limits = pool.defaultLimits({ areTasksWhole: true });
    const affordable = Math.floor(this.options.computeBudget.tasks.bytes / workingBytes);
    return { ...limits, workers: Math.min(limits.workers, Math.max(affordable, 1)) };
  }

  async #compute(
    request: BlockTaskRequest,
    cost: { decodedBytes: number; limits: PoolLimits },
    signal: AbortSignal,
  ) {
    const { blocks, cellShape, finishes, outputBytes } = request;
    const builder = new TaskBuilder({ ...this.options, signal });
    const work: ComputeWork["blocks"] = [];
    for (const { box, bins } of blocks) {
      const boxes = this.plan.inputs.map((input) => boxIn(input, box));
      const sourcesByOperand: (number[] | null)[] = [];
      for (const [index, input] of this.plan.inputs.entries()) {
        sourcesByOperand.push(await builder.addOperand(input, boxes[index]));
      }
      const spec = { shape: box.shape, operandShapes: boxes.map(({ shape }) => shape), bins };
      work.push({ spec, sourcesByOperand });
    }
    const { objects, values, sources, sourceLocations } = builder;
    const compute = { kernel: this.kernel, cellShape, finishes, sources, blocks: work };
    const stored = await builder.fetchServed();
    let output: Uint8Array | undefined;
    await schedule({
      task: {
        operation: "compute",
        array: arrayOfComputeTask(sources),
        objects,
        stored,
        values,
        compute,
      },
      perform: computeTask,
      consume: (_, bytes) => {
        output = bytes?.slice();
      },
      ...cost,
      outputBytes,
      signal,
      sourceLocations,
    });
    return output as Uint8Array;
  }

  /** Gives the task's output to `use`, which runs within the task's reservation. */
  run<T>(
    request: BlockTaskRequest,
    signal: AbortSignal,
    use: (output: Uint8Array) => T | Promise<T>,
  ): Promise<T> {
    const { blocks, outputBytes } = request;
    const decodedBytes = blocks.reduce((sum, { box }) => sum + operandBytesOf(this.plan, box), 0);
    const workingBytes = COPIES_OF_BLOCK * this.#blockBytes + COPIES_OF_OUTPUT * outputBytes;
    const heldBytes = workingBytes + (this.#areWhole ? 0 : decodedBytes);
    const cost = {
      decodedBytes: Math.max(decodedBytes, outputBytes),
      limits: this.#limitsFor(workingBytes),
    };
    return this.options.computeBudget.tasks.reserve(heldBytes, signal, async () => {
      const output = await this.#compute(request, cost, signal);
      this.options.onSteps?.(blocks.length);
      return use(output);
    });
  }
}

/** A task that computes has several arrays. This says what the pool needs to know of them. */
function arrayOfComputeTask(sources: ComputeSource[]): ComputeSource["array"] {
  return {
    pluginCodecs: [...new Set(sources.flatMap(({ array }) => array.pluginCodecs))],
    hasCustomCodecs: false,
    codecModules: new Map(),
    needsCallingThread: false,
    isPlain: false,
    isSharded: false,
    isAsStored: false,
    layoutJson: "",
    specJson: "",
    storedSize: 0,
    elementSize: 0,
  };
}
