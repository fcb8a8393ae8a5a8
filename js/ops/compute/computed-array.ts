// Makes an array of a computation, so that views, blocks and copies treat it like any other.
import { neverAborted } from "../../base/abort.js";
import { type Box, product, sameItems, wholeBox } from "../../base/shape.js";
import type { Piece } from "../../core/packed.js";
import { forEachPlace, scatter } from "../../core/runs.js";
import type { ViewGrain } from "../../core/types.js";
import { type Fields, modelOf } from "../../model/array-model.js";
import type { CompiledExpression } from "../../model/compile.js";
import { type DataType, formatHolding } from "../../model/dtype.js";
import { arrayExpression, type Expression } from "../../model/expression.js";
import { selected } from "../../model/index-maps.js";
import { slicesOf } from "../../model/selection.js";
import type { Elements } from "../../model/value.js";
import { ComputeBudget, DEFAULT_COMPUTE_BYTES } from "../../runtime/compute-budget.js";
import { Location } from "../../storage/location.js";
import { type NodeMetadata, neverStored, type StoredNode } from "../../storage/node.js";
import { type Computation, type ComputeOptions, markAsComputed } from "../computation.js";
import type { EvaluateOptions } from "../evaluate.js";
import { planBox } from "../evaluation.js";
import { newArrayMetadata } from "../hierarchy/new-metadata.js";
import { collect } from "../read.js";
import {
  allOf,
  boundsOf,
  covers,
  runsOfBox,
  type Wanted,
  wantedByPieces,
  wantedIn,
} from "./ranges.js";

export interface ComputedArraySpec
  extends Pick<Computation, "name" | "inputs" | "maxMem">,
    Partial<Pick<Computation, "stepsPerChunk">> {
  shape: number[];
  dtype: DataType;
  /** The grid of its chunks. If that is the inputs' own, each of theirs is decoded only once. */
  grain: ViewGrain;
  /** Whether a chunk is worth keeping, since it costs far more than it holds. */
  isCostly?: boolean;
  /** How many of the last axes are whole in every box that is read. The default is none. */
  wholeAxisCount?: number;
  /** Gives the elements of a box within a chunk. Only those that are `wanted` have to be right. */
  read(box: Box, options: ComputeOptions & { wanted: Wanted }): Promise<Elements>;
}

/** How an input is read for a computed chunk that has reserved nothing for that itself. */
export function inputOptions({ signal, cache, computeBudget }: ComputeOptions): EvaluateOptions {
  return { signal, cache, budget: computeBudget.tasks, computeBudget: computeBudget.forInputs };
}

/** The bytes of a box of elements of a fixed size. By default narrow floats stay as they are. */
export async function readBytes(
  input: CompiledExpression,
  box: Box,
  {
    fields,
    widenFloats = false,
    ...options
  }: EvaluateOptions & { fields?: Fields; widenFloats?: boolean },
): Promise<Uint8Array> {
  const plan = () => planBox(input, box, { fields, widenFloats, signal: options.signal });
  const { chunk } = await collect(plan, { ...options, raw: true });
  return chunk.data as Uint8Array;
}

/** Elements of variable length as a chunk has them: their count, and then each after its length. */
function variableLengthChunk(items: Uint8Array[]): Uint8Array {
  const chunk = new Uint8Array(items.reduce((sum, item) => sum + 4 + item.length, 4));
  const lengths = new DataView(chunk.buffer);
  lengths.setUint32(0, items.length, true);
  let position = 4;
  for (const item of items) {
    lengths.setUint32(position, item.length, true);
    chunk.set(item, position + 4);
    position += 4 + item.length;
  }
  return chunk;
}

/** The bytes of a chunk in which `box` holds the elements, and the rest is empty. */
function chunkHolding(elements: Elements, box: Box, chunk: Box): Uint8Array {
  const count = product(chunk.shape);
  if (Array.isArray(elements)) {
    const items = new Array<Uint8Array>(count).fill(new Uint8Array());
    let index = 0;
    forEachPlace(runsOfBox(box, chunk), (place) => {
      items[place] = elements[index++];
    });
    return variableLengthChunk(items);
  }
  if (sameItems(box.shape, chunk.shape)) return elements;
  const size = elements.length / product(box.shape);
  const bytes = new Uint8Array(count * size);
  scatter(elements, runsOfBox(box, chunk), bytes, size);
  return bytes;
}

/** The array has unused elements in front, so that its chunks start where the grain's cells do. */
function metadataFor({ shape, dtype, grain }: ComputedArraySpec): NodeMetadata {
  const paddedShape = shape.map((length, axis) => length + grain.phase[axis]);
  const zarrFormat = formatHolding(dtype);
  const usualFill = dtype.kind === "float" ? Number.NaN : undefined;
  const metadata = newArrayMetadata({
    shape: paddedShape,
    chunks: grain.lengths.map((length, axis) => Math.min(length, paddedShape[axis]) || 1),
    dtype,
    zarrFormat,
    fillValue: zarrFormat === 2 ? null : usualFill,
    compressor: null,
  });
  return neverStored(metadata);
}

class ComputedChunks {
  readonly node: StoredNode;
  readonly #wantedByPieces = new WeakMap<Piece[], Wanted>();

  constructor(private readonly spec: ComputedArraySpec) {
    const get = (key: string, options?: { signal?: AbortSignal }): Promise<Uint8Array> => {
      const computeBudget = new ComputeBudget(DEFAULT_COMPUTE_BYTES, { mayRepeat: false });
      return this.chunkAt(key.slice(1), {
        signal: options?.signal ?? neverAborted(),
        computeBudget,
      });
    };
    this.node = { location: new Location({ get }), metadata: metadataFor(spec), options: {} };
  }

  /** Without the unused elements in front. */
  #wantedBy(pieces: Piece[]): Wanted {
    const { shape, grain } = this.spec;
    const wanted =
      this.#wantedByPieces.get(pieces) ??
      wantedByPieces(pieces, shape.length).map((ranges, axis) =>
        ranges.map(({ start, end }) => ({
          start: start - grain.phase[axis],
          end: end - grain.phase[axis],
        })),
      );
    this.#wantedByPieces.set(pieces, wanted);
    return wanted;
  }

  async #compute(chunk: Box, wanted: Wanted, options: ComputeOptions): Promise<Uint8Array> {
    const { shape, wholeAxisCount = 0 } = this.spec;
    const cutAxisCount = shape.length - wholeAxisCount;
    const wholeAxes = allOf(wholeBox(shape.slice(cutAxisCount)));
    const box = boundsOf([...wanted.slice(0, cutAxisCount), ...wholeAxes]);
    return chunkHolding(await this.spec.read(box, { ...options, wanted }), box, chunk);
  }

  chunkAt: Computation["chunkAt"] = (key, { pieces, ...options }) => {
    const { shape, grain, dtype, isCostly } = this.spec;
    const { chunks, stored } = modelOf(this.node);
    const chunkCoords = stored.coreArray.chunkCoords(key) as number[];
    const offset = chunks.map((length, axis) => chunkCoords[axis] * length - grain.phase[axis]);
    const chunk = { offset, shape: chunks };
    const whole = wantedIn(allOf(wholeBox(shape)), chunk);
    const asked = pieces ? wantedIn(this.#wantedBy(pieces), chunk) : whole;
    const keptChunks = isCostly ? options.computeBudget.keptChunks : undefined;
    if (!keptChunks) return this.#compute(chunk, asked, options);

    const id = this.node.location.id(key);
    const kept = keptChunks.get(id);
    if (kept && covers(kept.wanted, asked)) return kept.bytes;
    // A chunk of which a second part is asked for is worked out whole, so that no third costs more.
    const wanted = kept ? whole : asked;
    const bytes = this.#compute(chunk, wanted, options);
    keptChunks.set(id, { wanted, bytes }, product(chunks) * (dtype.size as number));
    bytes.catch(() => keptChunks.delete(id));
    return bytes;
  };
}

/** It needs the full build. */
export function computedArray(spec: ComputedArraySpec): Expression {
  const { name, inputs, shape, grain, maxMem, stepsPerChunk = 1 } = spec;
  const { node, chunkAt } = new ComputedChunks(spec);
  markAsComputed(node, { name, inputs, maxMem, stepsPerChunk, chunkAt });
  return selected(arrayExpression(node), slicesOf({ offset: grain.phase, shape }));
}
