// The memory of a copy's blocks, and filling one from the source.
import { alignedLength, sameBytes } from "../base/bytes.js";
import { ZarrError } from "../base/errors.js";
import { product } from "../base/shape.js";
import { countPlaces, type Runs } from "../core/runs.js";
import { modelOfMetadata } from "../model/array-model.js";
import type { Elements } from "../model/value.js";
import { BytesSink, ListSink } from "../ops/result.js";
import type { Sink } from "../ops/sink.js";
import type { PlannedArray, Stage } from "./plan.js";
import { blockLayoutOf, type CopySource } from "./source.js";
import type { OnHeld } from "./string-blocks.js";

/** The memory of blocks. One serves a whole copy, as nothing says when a dropped one is freed. */
export class BlockMemory {
  #bytes: Uint8Array | undefined;

  /** In shared memory, workers put elements in place and take them from there themselves. */
  constructor(private readonly options: { size: number; isShared: boolean }) {}

  take(offset: number, length: number): Uint8Array {
    const { size, isShared } = this.options;
    const canShare = isShared && typeof SharedArrayBuffer !== "undefined";
    try {
      this.#bytes ??= new Uint8Array(
        canShare ? new SharedArrayBuffer(size) : new ArrayBuffer(size),
      );
    } catch (cause) {
      const message = `there is no memory for ${size} bytes of blocks; lower maxMem`;
      throw new ZarrError("LIMIT_EXCEEDED", message, { cause });
    }
    return this.#bytes.subarray(offset, offset + length);
  }
}

/** The bytes of an element as it is read and, if blocks are cast, as it is written. */
export interface ElementSizes {
  read: number;
  cast: number;
}

/** Strings of variable length lie outside the block's memory, and so take none of it. */
export function elementSizesOf(source: CopySource, targetSize: number | null): ElementSizes {
  if (source.verbatimOrigin) return { read: 0, cast: 0 };
  return { read: blockLayoutOf(source).dtype.size ?? 0, cast: source.cast ? (targetSize ?? 0) : 0 };
}

/** The memory that one of a stage's blocks takes, in each of its forms. */
export function blockBytesOf(stage: Stage, shape: number[], sizes: ElementSizes): ElementSizes {
  const count = product(stage.block.map((length, axis) => Math.min(length, shape[axis])));
  return { read: alignedLength(count * sizes.read), cast: alignedLength(count * sizes.cast) };
}

/** Enough for any stage of these arrays. */
export function blockMemoryFor(arrays: PlannedArray[]): BlockMemory {
  let size = 0;
  let isShared = false;
  for (const { source, stages, metadata } of arrays) {
    const targetSize = modelOfMetadata(metadata).dtype.size;
    for (const [index, stage] of stages.entries()) {
      // Intermediate arrays have the target's type.
      const sizes =
        index === 0 ? elementSizesOf(source, targetSize) : { read: targetSize ?? 0, cast: 0 };
      const { read, cast } = blockBytesOf(stage, source.view.shape, sizes);
      size = Math.max(size, stage.concurrency * (read + cast));
      isShared ||= stage.workers > 0;
    }
  }
  return new BlockMemory({ size, isShared });
}

/** More fills than this are not kept waiting, as the note of a small chunk outweighs the chunk. */
const MOST_WAITING_FILLS = 4096;

/** Takes a block's elements. Fills wait until the end, so that an empty block costs nothing. */
export class BlockSink implements Sink {
  readonly shared: Uint8Array | undefined;
  /** How many chunks were absent, and how many elements they stood for. */
  readonly absent = { chunks: 0, elements: 0 };
  readonly #inner: BytesSink | ListSink<Uint8Array>;
  #waitingFills: { element: Uint8Array; runs: Runs }[] = [];
  /** The element of the first fill, or null once there has been another. */
  #onlyElement: Uint8Array | null | undefined;
  readonly #held = { bytes: 0, count: 0 };

  /**
   * Without `memory`, the elements are strings of variable length, which move as their bytes.
   * `onHeld` is told how much they take.
   */
  constructor(
    private readonly count: number,
    memory: Uint8Array | undefined,
    private readonly onHeld?: OnHeld,
  ) {
    this.#inner = memory
      ? new BytesSink(memory, { elementSize: memory.length / count, isZeroed: false })
      : new ListSink(count, (bytes) => bytes.slice());
    this.shared = this.#inner.shared;
  }

  place(elements: Uint8Array, runs: Runs): void {
    if (this.onHeld) {
      this.#held.bytes += elements.length;
      this.#held.count += countPlaces(runs);
      this.onHeld(this.#held);
    }
    this.#inner.place(elements, runs);
  }

  fill(element: Uint8Array, runs: Runs): void {
    this.absent.chunks++;
    this.absent.elements += countPlaces(runs);
    if (this.#onlyElement === undefined) this.#onlyElement = element;
    else if (this.#onlyElement && !sameBytes(this.#onlyElement, element)) this.#onlyElement = null;
    if (this.#waitingFills.push({ element, runs }) > MOST_WAITING_FILLS) this.#fillWaiting();
  }

  #fillWaiting(): void {
    for (const { element, runs } of this.#waitingFills) this.#inner.fill(element, runs);
    this.#waitingFills = [];
  }

  isFilledWith(): boolean {
    return false;
  }

  /** Whether no chunk of it was stored, and all of it is this element. */
  holdsOnly(element: Uint8Array): boolean {
    const only = this.#onlyElement;
    return this.absent.elements === this.count && !!only && sameBytes(only, element);
  }

  finish(): Elements {
    this.#fillWaiting();
    return this.#inner instanceof BytesSink ? this.#inner.bytes : this.#inner.items;
  }
}
