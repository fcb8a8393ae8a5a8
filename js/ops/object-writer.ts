// Writes values into an array's stored objects, without losing what other writers put in them.
//
// An object that is only partly overwritten is read, changed and stored again under its lock. In a
// folder on disk a worker may do all of that, as a whole task. Otherwise this thread fetches and
// stores, and served tasks encode the chunks. js/runtime/task.ts explains the two kinds.
import { allFinished, inBatches } from "../base/concurrent.js";
import { ZarrError } from "../base/errors.js";
import { isShared } from "../base/platform.js";
import type { ByteInput, Change } from "../core/core-array.js";
import {
  type ChunkProjection,
  Cover,
  HANDLE_BYTES,
  inPortions,
  type ObjectPlan,
  projectionsOf,
  runsOf,
  variableElementWriter,
} from "../core/packed.js";
import { forEachPlace } from "../core/runs.js";
import {
  type ArrayModel,
  type ElementLayout,
  elementLayoutOf,
  type Fields,
  modelOf,
} from "../model/array-model.js";
import type { Elements } from "../model/value.js";
import { Budget } from "../runtime/budget.js";
import { releaseBuffer } from "../runtime/buffer-releaser.js";
import { draftOf, type ObjectDraft } from "../runtime/object-draft.js";
import { pool } from "../runtime/pool.js";
import {
  type Allowance,
  COST_OF_OBJECT_BYTES,
  decodedBytesOf,
  LEAST_WORKER_BYTES,
  type LimitsByKind,
  MOST_WHOLE_TASK_BYTES,
  poolLimitsFor,
  schedule,
  splitObject,
  TASK_BYTES,
  taskLocationOf,
} from "../runtime/scheduler.js";
import {
  type EmptyObjects,
  type Task,
  type TaskArray,
  type TaskLocation,
  taskArrayOf,
  type WriteSettings,
} from "../runtime/task.js";
import { aboutKey } from "../runtime/task-host.js";
import { changeForEmpty, packedShare, writeTask } from "../runtime/write-task.js";
import { inTransaction } from "../storage/coordinator.js";
import type { StoredNode } from "../storage/node.js";
import type { Transaction } from "../storage/transaction.js";

export interface WriterOptions {
  fields?: Fields;
  /**
   * An object that the write covers at least this much (a `Cover`) is replaced without being read.
   */
  replacesFrom: number;
  /**
   * Set for a new array that nobody else writes, and which holds none of these objects yet. It says
   * what to do with an object that holds only the fill value. Without it, each object is changed
   * under its lock, and deleted if it holds only the fill value.
   */
  inNewArray?: Exclude<EmptyObjects, "delete">;
  /** Set if the transaction's own lock covers all the objects, so that they need none each. */
  areObjectsLocked?: boolean;
  /** How many objects the whole call writes. */
  objectCount: number;
  allowance?: Allowance;
}

/** The transaction that objects are written in, and the signal that ends the writing. */
export interface Writing {
  transaction: Transaction;
  signal: AbortSignal;
}

/** Throws unless this library can write the array. */
export function checkArrayWritable(node: StoredNode): void {
  node.location.checkWritable();
  const { pluginCodecs, hasRegularGrid } = modelOf(node);
  const refuseReadOnly = (what: string): never => {
    throw new ZarrError(
      "UNSUPPORTED",
      `${node.location.label()} is read-only: ${what} can be read but not written`,
    );
  };
  if (pluginCodecs.length > 0) refuseReadOnly(`the codec ${pluginCodecs.at(-1)}`);
  if (!hasRegularGrid) refuseReadOnly("a rectilinear chunk grid");
}

/** A projection's share of elements of variable length, packed as the core takes it. */
function packedVariableShare(elements: Uint8Array[], projection: ChunkProjection): ByteInput {
  const runs = runsOf(projection);
  let length = HANDLE_BYTES * projection.selectedCount;
  forEachPlace(runs, (place) => {
    length += elements[place].length;
  });
  const writeTo = (target: Uint8Array): void => {
    const write = variableElementWriter(target, projection.selectedCount);
    forEachPlace(runs, (place) => write(elements[place]));
  };
  return { length, writeTo };
}

/** The bytes of the strings of variable length that go into these objects. */
function stringBytesOf(objects: ObjectPlan[], elements: Elements): number {
  if (!Array.isArray(elements)) return 0;
  let bytes = 0;
  for (const object of objects) {
    for (const { projections } of inPortions(object)) {
      for (const projection of projections) {
        bytes += packedVariableShare(elements, projection).length;
      }
    }
  }
  return bytes;
}

/** Writes to one array for one call. Call `write` with each of its `batches`. */
export class ObjectWriter {
  readonly model: ArrayModel;
  readonly layout: ElementLayout;
  readonly budget: Budget;
  readonly #array: TaskArray;
  readonly #settings: WriteSettings;
  readonly #limits: LimitsByKind;

  constructor(
    readonly node: StoredNode,
    private readonly options: WriterOptions,
  ) {
    const { fields, inNewArray, allowance } = options;
    this.model = modelOf(node);
    this.layout = elementLayoutOf(node, { fields });
    this.#array = taskArrayOf(this.model, this.layout);
    const cannotDelete = !inNewArray && !node.location.canDelete;
    this.#settings = {
      keepEmpty: Boolean(node.options.writeEmptyChunks) || cannotDelete,
      // A write of only some fields must always read the object, to keep the other fields.
      replacesFrom: this.layout.hasAllFields ? options.replacesFrom : Infinity,
      emptyObjects: inNewArray ?? "delete",
    };
    this.#limits = poolLimitsFor(allowance);
    const threads = Math.max(this.#limits.served.workers, 1) + 1;
    const stepBytes = this.model.footprint.modifying;
    this.budget = allowance?.budget ?? Budget.byDefault({ stepBytes, threads });
  }

  get #needsLocks(): boolean {
    return !this.options.inNewArray && !this.options.areObjectsLocked;
  }

  /** Whether the object's old bytes are needed. */
  mustRead(object: ObjectPlan): boolean {
    return object.cover < this.#settings.replacesFrom;
  }

  /** What writing these objects holds at once. */
  budgetedBytes(objects: ObjectPlan[], elements: Elements): number {
    const { modifying, replacing } = this.model.footprint;
    const planned = objects.reduce(
      (sum, object) => sum + (this.mustRead(object) ? modifying : replacing),
      0,
    );
    // Strings are held as they are packed, and again as they are stored.
    return Math.max(planned, 2 * stringBytesOf(objects, elements));
  }

  /** Undefined if the calling thread is to store these objects. */
  #locationForWholeTasks(elements: Elements, transaction: Transaction): TaskLocation | undefined {
    const { footprint, isPlain, isSharded } = this.model;
    const { objectCount } = this.options;
    const workerCount = pool.workerCountFor(this.#limits.whole);
    if (workerCount === 0 || objectCount < 2 || !transaction.isCheckableInWorkers) return undefined;
    const areValuesShared = !Array.isArray(elements) && isShared(elements);
    // Sending a worker many values that it only has to store would be one more copy.
    const isLarge = footprint.object >= LEAST_WORKER_BYTES;
    if (isPlain && isLarge && !areValuesShared) return undefined;
    // Objects that need their own locks cannot be grouped, and one small one is not worth sending.
    if (this.#needsLocks && !isLarge) return undefined;
    // The chunks of a large shard, or of a few, are better shared out between the threads.
    const isLargeShard = footprint.object > MOST_WHOLE_TASK_BYTES && !areValuesShared;
    if (isSharded && (isLargeShard || objectCount < workerCount)) return undefined;
    const location = taskLocationOf(this.node, this.#array);
    // Over HTTP, a lease has to be checked on this thread just before each request.
    return location?.store.kind === "folder" ? location : undefined;
  }

  /** The objects in the groups that are written together. */
  batches(
    objects: Iterable<ObjectPlan>,
    elements: Elements,
    transaction: Transaction,
  ): Iterable<ObjectPlan[]> {
    const areGrouped = !this.#needsLocks && this.#locationForWholeTasks(elements, transaction);
    const share = this.budget.bytes / (this.#limits.whole.workers + 1);
    const batchBytes = areGrouped ? Math.min(TASK_BYTES, share / 2) : 0;
    const weigh = (object: ObjectPlan): number =>
      this.budgetedBytes([object], elements) + COST_OF_OBJECT_BYTES;
    return inBatches(objects, batchBytes, weigh);
  }

  #valuesFor(objects: ObjectPlan[], elements: Elements): Pick<Task, "values" | "shared"> {
    const projections = projectionsOf(objects);
    if (Array.isArray(elements)) {
      return { values: projections.map((projection) => packedVariableShare(elements, projection)) };
    }
    if (isShared(elements)) return { shared: elements };
    const { size } = this.layout;
    return { values: projections.map((projection) => packedShare(elements, size, projection)) };
  }

  /** Runs the operation on some of an object's chunks, and puts what it gives into the draft. */
  async #changeChunks(
    operation: "write" | "trim",
    object: ObjectPlan,
    draft: ObjectDraft,
    { elements, signal }: { elements?: Elements; signal: AbortSignal },
  ): Promise<void> {
    const { objectCount, allowance } = this.options;
    const array = this.#array;
    const isSmallCall =
      objectCount === 1 &&
      !allowance &&
      !object.portions &&
      decodedBytesOf([object], array) <= TASK_BYTES;
    const run = (part: ObjectPlan): Promise<void> => {
      const stored = part.projections.map(({ slot, cover }) =>
        elements && cover >= this.#settings.replacesFrom ? undefined : draft.get(slot),
      );
      const task: Task = {
        operation,
        array,
        objects: [part],
        stored,
        ...(elements && this.#valuesFor([part], elements)),
        write: this.#settings,
        reservedChunkBytes: allowance?.chunkBytes,
      };
      const consume = (index: number, output: Uint8Array | null): void => {
        draft.set(part.projections[index].slot, output);
      };
      const limits = this.#limits.served;
      const decodedBytes = decodedBytesOf([part], array);
      return schedule({
        task,
        perform: writeTask,
        consume,
        signal,
        limits,
        decodedBytes,
        outputBytes: 0,
        isSmallCall,
      });
    };
    for (const portion of inPortions(object)) {
      if (portion.projections.length === 0) return;
      await allFinished(splitObject(portion, array, TASK_BYTES).map(run));
    }
  }

  /** The object's bytes once the values are in it, or null if it then holds only the fill value. */
  async withValues(
    object: ObjectPlan,
    before: Uint8Array | undefined,
    options: { elements: Elements; signal: AbortSignal },
  ): Promise<Uint8Array | null> {
    const draft = draftOf(this.#array, object.shape, before);
    await this.#changeChunks("write", object, draft, options);
    return draft.finish();
  }

  /** The object's bytes once every cell outside its plan's projections is the fill value again. */
  async trimmed(
    object: ObjectPlan,
    before: Uint8Array | undefined,
    signal: AbortSignal,
  ): Promise<Change> {
    if (!before) return undefined;
    const draft = draftOf(this.#array, object.shape, before);
    draft.keepOnly(object.projections.map(({ slot }) => slot));
    const cut = object.projections.filter(
      ({ slot, cover }) => cover < Cover.whole && draft.get(slot),
    );
    await this.#changeChunks("trim", { ...object, projections: cut }, draft, { signal });
    return draft.isChanged ? draft.finish() : undefined;
  }

  /** Runs `step`, and names the object's key if it fails. */
  async withKeyInErrors<T>(
    object: ObjectPlan,
    signal: AbortSignal,
    step: () => Promise<T>,
  ): Promise<T> {
    try {
      return await step();
    } catch (error) {
      throw signal.aborted ? error : aboutKey(this.node.location, object.key, error);
    }
  }

  async #writeServed(object: ObjectPlan, elements: Elements, writing: Writing): Promise<void> {
    const { location } = this.node;
    const { transaction, signal } = writing;
    const withValues = (before?: Uint8Array): Promise<Uint8Array | null> =>
      this.withValues(object, before, { elements, signal });
    if (this.mustRead(object)) {
      return transaction.modify(location, object.key, { signal }, withValues);
    }
    const bytes = await withValues();
    const change = bytes ?? changeForEmpty(this.#settings.emptyObjects);
    if (change !== undefined) await transaction.put(location, object.key, change, { signal });
    const mayRelease = this.options.allowance && location.capabilities.givesAwayBuffers;
    if (bytes && mayRelease) releaseBuffer(bytes);
  }

  async #writeInTransaction(objects: ObjectPlan[], elements: Elements, writing: Writing) {
    const { location } = this.node;
    const { transaction, signal } = writing;
    const taskLocation = this.#locationForWholeTasks(elements, transaction);
    if (!taskLocation || objects.some((object) => object.portions)) {
      for (const object of objects) {
        await this.withKeyInErrors(object, signal, () =>
          this.#writeServed(object, elements, writing),
        );
      }
      return;
    }
    const task: Task = {
      operation: "write",
      array: this.#array,
      objects,
      location: taskLocation,
      ...this.#valuesFor(objects, elements),
      write: this.#settings,
      claims: transaction.claims,
      reservedChunkBytes: this.options.allowance?.chunkBytes,
    };
    const limits = this.#limits.whole;
    const decodedBytes = decodedBytesOf(objects, this.#array);
    const keys = objects.map((object) => object.key);
    await transaction.delegate(location, keys, () =>
      schedule({
        task,
        perform: writeTask,
        consume() {},
        signal,
        limits,
        decodedBytes,
        outputBytes: 0,
        location,
        transaction,
      }),
    );
  }

  /** Writes one of `batches`. */
  write(objects: ObjectPlan[], elements: Elements, writing: Writing): Promise<void> {
    const { transaction: outer, signal } = writing;
    return this.budget.reserve(this.budgetedBytes(objects, elements), signal, () => {
      if (!this.#needsLocks) return this.#writeInTransaction(objects, elements, writing);
      // Even an object that is replaced whole takes its lock, or a slower partial write undoes it.
      return inTransaction(this.node.location, objects[0].key, { outer, signal }, (transaction) =>
        this.#writeInTransaction(objects, elements, { transaction, signal }),
      );
    });
  }
}
