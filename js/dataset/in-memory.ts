// Values in memory as an array.
import { show, withContext, ZarrError } from "../base/errors.js";
import { product, stridesOf } from "../base/shape.js";
import { describeDtype } from "../core/metadata.js";
import { formatHolding } from "../model/dtype.js";
import { arrayExpression, type Expression } from "../model/expression.js";
import { encodeValue } from "../model/value.js";
import { createNode } from "../ops/hierarchy/create.js";
import { newArrayMetadata } from "../ops/hierarchy/new-metadata.js";
import { set } from "../ops/write.js";
import { Location } from "../storage/location.js";
import { GENERATED_CHUNK_BYTES, generatedArray } from "./generated-array.js";
import type { MemoryValues } from "./lazy-steps.js";

/** What a string of variable length is taken to need, when chunks are chosen. */
const USUAL_STRING_BYTES = 64;

/** Chunks that each hold neighbouring elements. */
function slabShape(shape: number[], elementSize: number): number[] {
  return stridesOf(shape).map((stride, axis) => {
    const fitting = Math.floor(GENERATED_CHUNK_BYTES / elementSize / stride);
    return Math.max(Math.min(fitting, shape[axis]), 1);
  });
}

async function arrayHolding({ shape, dtype: givenDtype, data }: MemoryValues): Promise<Expression> {
  const zarrFormat = formatHolding(givenDtype);
  const dtype = describeDtype(givenDtype, zarrFormat);
  const { size } = dtype;
  const chunks = slabShape(shape, size ?? USUAL_STRING_BYTES);
  const layout = { shape, chunks, compressor: null, separator: "/", zarrFormat } as const;
  const options = { ...layout, dtype: givenDtype };

  if (data === undefined || size === null) {
    const fillValue = dtype.kind === "float" ? Number.NaN : undefined;
    const location = new Location(new Map());
    const metadata = await createNode(location, newArrayMetadata({ ...options, fillValue }), {});
    const node = { location, metadata, options: {} };
    if (data !== undefined) await set(node, null, data, {});
    return arrayExpression(node);
  }

  // The chunks are cut from the values themselves, so a typed array is not copied.
  const { elements, count } = encodeValue(dtype, data);
  if (count !== product(shape)) {
    throw new ZarrError("INVALID_VALUE", `${count} values do not fill the shape ${show(shape)}`);
  }
  const strides = stridesOf(shape);
  const chunkBytes = product(chunks) * size;
  return generatedArray(newArrayMetadata(options), (chunkCoords) => {
    const first = chunkCoords.reduce(
      (sum, index, axis) => sum + index * chunks[axis] * strides[axis],
      0,
    );
    const chunk = (elements as Uint8Array).subarray(first * size, first * size + chunkBytes);
    if (chunk.length === chunkBytes) return chunk;
    const padded = new Uint8Array(chunkBytes);
    padded.set(chunk);
    return padded;
  });
}

/** `name` is that of the variable, for errors. It needs the full build. */
export async function inMemory(name: string, values: MemoryValues): Promise<Expression> {
  try {
    return await arrayHolding(values);
  } catch (error) {
    throw withContext(show(name), error);
  }
}
