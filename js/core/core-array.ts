// The core's work on one array: describing it, and decoding and encoding its chunks.
import type { Box } from "../base/shape.js";
import { type Bindings, core } from "./builds.js";
import type { ShardIndexLayout, WasmArray } from "./generated/full.js";
import type { CallOptions } from "./instance.js";
import {
  asWords,
  type ChunkProjection,
  type ObjectPlan,
  objectPlanAt,
  type Range,
  ShardIndex,
  unpackBox,
  unpackRanges,
} from "./packed.js";
import type { ArrayDescription, ArraySpec, CoreSelection, ElementDescription } from "./types.js";
import { WasmObjectCache } from "./wasm-objects.js";

/** Bytes that are written straight into the buffer that needs them, which saves a copy. */
export interface ByteProducer {
  length: number;
  /** It may leave unwritten the bytes that will not be looked at. */
  writeTo(target: Uint8Array): void;
  /** Some of the bytes that will be looked at, if they lie ready in one place. */
  subarray?(start: number, end: number): Uint8Array | undefined;
}

export type ByteInput = Uint8Array | ByteProducer;

export function writeInput(input: ByteInput, target: Uint8Array): Uint8Array {
  if ("writeTo" in input) input.writeTo(target);
  else target.set(input);
  return target;
}

/** A key's new bytes, null to remove the key, or undefined to leave it as it is. */
export type Change = Uint8Array | null | undefined;

/** The cells that a resize clears: those inside the shape `outer` but outside `kept`. */
export interface TrimShapes {
  kept: readonly number[];
  outer: readonly number[];
}

const MOST_CACHED_ARRAYS = 64;
const ON_STORED_BYTES: CallOptions = { trapCode: "CORRUPT_CHUNK" };

const wasmArrays = /* @__PURE__ */ new WasmObjectCache<string, WasmArray>(
  MOST_CACHED_ARRAYS,
  (wasm, specJson) => new wasm.WasmArray(JSON.parse(specJson)),
);

function putStored(wasm: Bindings, stored: ByteInput): void {
  writeInput(stored, wasm.storedBuffer(stored.length));
}

/** Makes room for a stored chunk of this size. A buffer that grows step by step leaves holes. */
export function reserveStoredBuffer(bytes: number): void {
  core().call((wasm) => wasm.storedBuffer(bytes));
}

/**
 * An array, as the core of any thread can build it from `specJson`. The chunks that its methods
 * return lie in wasm memory, and are valid only until the next call into the core.
 */
export class CoreArray {
  constructor(readonly specJson: string) {}

  static fromSpec(spec: ArraySpec): CoreArray {
    return new CoreArray(JSON.stringify(spec));
  }

  /** For the other classes of js/core. */
  wasmArrayIn(wasm: Bindings): WasmArray {
    return wasmArrays.get(wasm, this.specJson);
  }

  #call<T>(use: (array: WasmArray, wasm: Bindings) => T, options?: CallOptions): T {
    return core().call((wasm) => use(this.wasmArrayIn(wasm), wasm), options);
  }

  describe(): ArrayDescription {
    return this.#call((array) => array.describe());
  }

  describeElements(): ElementDescription {
    return this.#call((array) => array.describeElements());
  }

  /** One stored element, such as the fill value, as reading would give it. */
  presentElement(stored: Uint8Array): Uint8Array {
    return this.#call((array) => array.presentElement(stored));
  }

  /** The place in the grid of the object with this key, or undefined if the key is no object's. */
  chunkCoords(key: string): number[] | undefined {
    const coordinates = this.#call((array) => array.chunkCoords(key));
    return coordinates && Array.from(coordinates);
  }

  /** The key of the stored object that holds the element at `point`. */
  keyAt(point: readonly number[]): string {
    return this.#call((array) => array.keyAt(asWords(point)));
  }

  /** At most `count` boxes that cover the array and share no stored object. */
  partition(count: number): Box[] {
    return this.#call((array) => array.partition(count)).map(unpackBox);
  }

  /** The smallest box of whole objects around a selection from `shape`, unless it is empty. */
  objectBounds(selection: CoreSelection, shape: readonly number[]): Box | undefined {
    const packed = this.#call((array) => array.objectBounds(selection, Float64Array.from(shape)));
    return packed && unpackBox(packed);
  }

  /** The stored objects that two or more of the regions touch. */
  conflicts(regions: CoreSelection[]): { key: string; regions: number[] }[] {
    return this.#call((array) => array.conflicts(regions));
  }

  /** The bytes of the decoded chunk that a projection needs. None means all of them. */
  neededRanges(projection: ChunkProjection): Range[] {
    return unpackRanges(this.#call((array) => array.byteRanges(projection.words)));
  }

  /** A projection's packed elements, from the stored bytes of its chunk. */
  read(projection: ChunkProjection, stored: ByteInput): Uint8Array {
    return this.#call((array, wasm) => {
      putStored(wasm, stored);
      return array.read(projection.words);
    }, ON_STORED_BYTES);
  }

  /** The element at `point`, from the stored bytes of the chunk that holds it. */
  readElement(point: readonly number[], stored: ByteInput): Uint8Array {
    return this.#call((array, wasm) => {
      putStored(wasm, stored);
      return array.readElement(asWords(point));
    }, ON_STORED_BYTES);
  }

  /** The elements of a sibling of the projection that was read last. */
  readSibling(projection: ChunkProjection): Uint8Array {
    return this.#call((array) => array.readAgain(projection.words), ON_STORED_BYTES);
  }

  /** All the elements of a chunk, as a cache keeps them. */
  decode(projection: ChunkProjection, stored: ByteInput): Uint8Array {
    return this.#call((array, wasm) => {
      putStored(wasm, stored);
      return array.decode(projection.words);
    }, ON_STORED_BYTES);
  }

  /** A projection's packed elements, from the output of `decode`. */
  extract(projection: ChunkProjection, decoded: ByteInput): Uint8Array {
    return this.#call((array, wasm) => {
      putStored(wasm, decoded);
      return array.extract(projection.words);
    }, ON_STORED_BYTES);
  }

  /** The chunk once the packed values are in it. Without `stored` the rest is the fill value. */
  write(
    projection: ChunkProjection,
    options: { values: ByteInput; stored: ByteInput | undefined; keepEmpty: boolean },
  ): Change {
    const { values, stored, keepEmpty } = options;
    return this.#call((array, wasm) => {
      if (stored) putStored(wasm, stored);
      writeInput(values, wasm.valuesBuffer(values.length));
      return array.write(projection.words, stored !== undefined, keepEmpty);
    });
  }

  /** The chunk with all but the projection reset to the fill value. */
  trim(projection: ChunkProjection, options: { stored: ByteInput; keepEmpty: boolean }): Change {
    return this.#call((array, wasm) => {
      putStored(wasm, options.stored);
      return array.trim(projection.words, options.keepEmpty);
    }, ON_STORED_BYTES);
  }

  shardIndexLayout(shardShape: Float64Array): ShardIndexLayout {
    return this.#call((array) => array.shardIndexLayout(shardShape));
  }

  decodeShardIndex(shardShape: Float64Array, encoded: Uint8Array): ShardIndex {
    return this.#call((array, wasm) => {
      putStored(wasm, encoded);
      return new ShardIndex(array.decodeShardIndex(shardShape));
    }, ON_STORED_BYTES);
  }

  /** The index of a shard with chunks of these lengths, by slot and in that order. -1 is none. */
  encodeShardIndex(shardShape: Float64Array, lengths: Float64Array): Uint8Array {
    return this.#call((array) => array.encodeShardIndex(shardShape, lengths));
  }

  /** The keys of the objects that may hold cells to clear, and how many there are. */
  trimCandidates(shapes: TrimShapes): { count: number; keyAt(index: number): string } {
    const kept = Float64Array.from(shapes.kept);
    const outer = Float64Array.from(shapes.outer);
    return {
      count: this.#call((array) => array.trimCandidateCount(kept, outer)),
      keyAt: (index) => this.#call((array) => array.trimCandidate(kept, outer, index) as string),
    };
  }

  /** What stays of the object with this key, or undefined if none of it is to be cleared. */
  planTrim(shapes: TrimShapes, key: string): ObjectPlan | undefined {
    const kept = Float64Array.from(shapes.kept);
    const outer = Float64Array.from(shapes.outer);
    const packed = this.#call((array) => array.planTrim(kept, outer, key));
    return packed && objectPlanAt(key, packed, 0);
  }
}
