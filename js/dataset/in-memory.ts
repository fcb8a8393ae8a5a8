// Values in memory as arrays, so that views and copies treat them like any other.
import { ZarrArray } from "../array/array.js";
import { bytesOf, type DataTypeLike, product, stridesOf } from "../array/dtype.js";
import { encodeValue, type Value } from "../array/value.js";
import { show, withContext, ZarrError } from "../base/errors.js";
import { targetForm, toNode } from "../copy/blueprint.js";
import { loadCore } from "../engine/builds.js";
import { now } from "../engine/changes.js";
import type { Files } from "../engine/core-types.js";
import { arrayFiles } from "../hierarchy/create.js";
import { createArray } from "../hierarchy/entry.js";
import { Folder } from "../stores/folder.js";
import type { Store } from "../stores/store.js";
import type { Axis, Expression } from "../view/expression.js";

const CHUNK_BYTES = 256 << 10;

function arrayOver(files: Files, get: Store["get"]): ZarrArray {
  return new ZarrArray({
    folder: new Folder({ get: (key) => (/^\/(c|\d+)(\/\d+)*$/.test(key) ? get(key) : undefined) }),
    snapshot: { ...toNode(files), readAt: now() },
    options: {},
  });
}

/** Chunks that each hold neighbouring elements. */
function slabsOf(shape: number[], size: number): number[] {
  return stridesOf(shape).map((stride, axis) =>
    Math.max(Math.min(Math.floor(CHUNK_BYTES / size / stride), shape[axis]), 1),
  );
}

async function holding(shape: number[], data: unknown, dtype: DataTypeLike): Promise<ZarrArray> {
  // v2 has every layout of records.
  const zarrFormat = Array.isArray(dtype) || (dtype as { kind?: string }).kind === "struct" ? 2 : 3;
  const options = { shape, dtype, compressor: null, separator: "/", zarrFormat } as const;
  const outline = targetForm(toNode(await arrayFiles({ ...options, chunks: shape.map(() => 1) })));
  const [size, chunks] = [outline.dtype.size, slabsOf(shape, outline.dtype.size ?? 64)];
  if (data === undefined || size === null) {
    const array = await createArray(new Map(), {
      ...options,
      chunks,
      fillValue: outline.dtype.kind === "float" ? Number.NaN : undefined,
    });
    if (data !== undefined) await array.set(null, data as Value);
    return array;
  }
  const { elements, count } = encodeValue(
    { core: await loadCore("write"), extraFields: false },
    outline,
    data,
  );
  if (count !== product(shape))
    throw new ZarrError("INVALID_VALUE", `${count} values do not fill the shape ${show(shape)}`);
  const [strides, length] = [stridesOf(shape), product(chunks) * size];
  return arrayOver(await arrayFiles({ ...options, chunks }), (key) => {
    const start =
      size *
      (key.match(/\d+/g) ?? []).reduce(
        (sum, index, axis) => sum + (Number(index) * chunks[axis] * strides[axis] || 0),
        0,
      );
    const chunk = (elements as Uint8Array).subarray(start, start + length);
    if (chunk.length === length) return chunk;
    const padded = new Uint8Array(length);
    padded.set(chunk);
    return padded;
  });
}

export async function inMemory(
  name: string,
  axes: Axis[],
  data: unknown,
  dtype: DataTypeLike,
): Promise<Expression> {
  const shape = axes.map(({ length }) => length);
  const array = await holding(shape, data, dtype).catch((error) =>
    Promise.reject(withContext(show(name), error)),
  );
  return array.view().expression;
}

/** Its metadata is spelled out, so that a reader does not load the encoders for it. */
export async function counting({ length }: Axis): Promise<Expression> {
  await loadCore("read");
  const chunk = Math.min(length || 1, CHUNK_BYTES / 8);
  const document = { zarr_format: 2, shape: [length], chunks: [chunk], dtype: "<i8" };
  const array = arrayOver(
    [[".zarray", new TextEncoder().encode(JSON.stringify(document))]],
    (key) => {
      const [first, halves] = [Number(key.slice(1)) * chunk, new Uint32Array(2 * chunk)];
      for (let at = 0; at < chunk; at++)
        [halves[2 * at], halves[2 * at + 1]] = [first + at, (first + at) / 2 ** 32];
      return bytesOf(halves);
    },
  );
  return array.view().expression;
}
