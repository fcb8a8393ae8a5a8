// A task is plain data that names its inputs, its operation and its output. `runTask` runs it the
// same way on any thread.
//
// An "object" is what one key of a store holds: a chunk, or a shard of chunks. There are two kinds
// of task, which differ in who talks to the store:
//
// - A whole task opens the store on its own thread. It fetches its objects and stores its results.
// - A served task only decodes or encodes. The calling thread fetches and stores for it.
import type { ByteInput } from "../core/core-array.js";
import type { ObjectPlan } from "../core/packed.js";
import type { BlockSpec, KernelSpec } from "../core/types.js";
import type { ArrayModel, ElementLayout } from "../model/array-model.js";
import type { StoreDescription } from "../stores/capabilities.js";
import type { Claim } from "../stores/file-system/claims.js";

/** What a task needs to know of its array. */
export interface TaskArray
  extends Pick<
    ArrayModel,
    | "layoutJson"
    | "isSharded"
    | "isPlain"
    | "storedSize"
    | "pluginCodecs"
    | "hasCustomCodecs"
    | "codecModules"
    | "needsCallingThread"
  > {
  /** From which the core builds it, in the layout that the task reads or writes. */
  specJson: string;
  /** The bytes of a packed element in that layout. */
  elementSize: number;
  /** Whether those are just the bytes that a chunk is stored as. */
  isAsStored: boolean;
  /**
   * Set for a copy's intermediate array, which has a key for every chunk: an empty one where the
   * chunk holds only the fill value. A key that is missing is then an error.
   */
  writtenByStage?: number;
}

export function taskArrayOf(model: ArrayModel, layout: ElementLayout): TaskArray {
  const { layoutJson, isSharded, isPlain, storedSize } = model;
  const { pluginCodecs, hasCustomCodecs, codecModules, needsCallingThread } = model;
  return {
    layoutJson,
    isSharded,
    isPlain,
    storedSize,
    pluginCodecs,
    hasCustomCodecs,
    codecModules,
    needsCallingThread,
    specJson: layout.coreArray.specJson,
    elementSize: layout.size,
    isAsStored: layout.isAsStored,
    writtenByStage: undefined,
  };
}

/** An array's folder, in a store that any thread can open. */
export interface TaskLocation {
  store: StoreDescription;
  segments: readonly string[];
  /** A key that the folder has. A worker that cannot read it does not see the same store. */
  knownKey: string;
}

/** What becomes of an object that holds only the fill value. */
export type EmptyObjects =
  | "delete"
  /** The target is new, so there is nothing to delete. */
  | "skip"
  /** An empty key is stored, which shows that the object has been dealt with. */
  | "mark";

export interface WriteSettings {
  /** Whether chunks that hold only the fill value are stored like any other. */
  keepEmpty: boolean;
  /** The least `Cover` at which what is stored is replaced without being read. */
  replacesFrom: number;
  emptyObjects: EmptyObjects;
}

/** One of the arrays that a task computes from. */
export interface ComputeSource {
  array: TaskArray;
  /** Set if the task fetches its chunks itself. */
  location: TaskLocation | undefined;
  /** What goes before a key in a message. */
  label: string;
  /** One stored element. */
  fill: Uint8Array;
}

export interface ComputeWork {
  kernel: KernelSpec;
  /** For a reduction, the shape of the cells that its blocks go to. */
  cellShape: number[];
  /** Whether the task gives results, rather than cells that are to be merged with others. */
  finishes: boolean;
  sources: ComputeSource[];
  /**
   * For each operand of a block, the source of each of its objects, which are the task's next ones.
   * With null, its elements are the task's next `values`.
   */
  blocks: { spec: BlockSpec; sourcesByOperand: (number[] | null)[] }[];
}

export interface Task {
  /**
   * | Operation | Gives, for each projection                                          |
   * | --------- | ------------------------------------------------------------------- |
   * | `read`    | Its elements, and then its siblings'. Null if the chunk is absent.  |
   * | `decode`  | Its whole chunk, for a cache                                        |
   * | `extract` | As `read`, from the output of `decode`                              |
   * | `write`   | Its chunk with the values in it. Null if that holds only the fill.  |
   * | `trim`    | Its chunk with the rest cleared. Nothing if that changes nothing.   |
   *
   * `compute` has one output in all, which `ComputeWork` describes.
   */
  operation: "read" | "decode" | "extract" | "write" | "trim" | "compute";
  compute?: ComputeWork;
  array: TaskArray;
  objects: ObjectPlan[];
  /**
   * With a location the task is whole: it fetches its objects itself, and stores what it writes.
   * Without one it is served: `stored` has its chunks, and the calling thread stores its outputs.
   */
  location?: TaskLocation;
  /** One for each projection of the objects, in order. Undefined for a chunk that is absent. */
  stored?: (ByteInput | undefined)[];
  /** The packed values to write, one for each projection. */
  values?: ByteInput[];
  /**
   * Elements in memory that all threads share. A read puts its elements in their places there, and
   * gives no output for them. A write takes its values from there.
   */
  shared?: Uint8Array;
  write?: WriteSettings;
  /** The locks under which a whole task writes. */
  claims?: readonly Claim[];
  /** Keeps the core's memory from task to task, with room for a stored chunk of this size. */
  reservedChunkBytes?: number;
}

/** Takes the output with this index, which is valid only during the call. */
export type OutputConsumer = (index: number, output: Uint8Array | null) => void;

/** Whether it fetches over HTTP itself, and so mostly waits. */
export function waitsForServer(task: Task): boolean {
  return task.location?.store.kind === "url";
}

export function isWriting({ operation }: Task): boolean {
  return operation === "write" || operation === "trim";
}
