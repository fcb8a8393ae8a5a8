// Arrays and views, as released in 0.1.0.
import type {
  Attributes,
  Block,
  BlockOptions,
  Chunk,
  Data,
  DataType,
  DataTypeName,
  GetOptions,
  Scalar,
  Selection,
  SetOptions,
  Slice,
  StructArray,
  Value,
  ZarrArray,
  ZarrNode,
  ZarrView,
} from "zarr-wasm";
import * as zarr from "zarr-wasm";
import { accepts, expectType, lengths, names, onProgress, signal, some } from "./expect.js";

declare const selection: Selection;
declare const axes: readonly (number | string)[];

export function options() {
  const fields = some<string | readonly string[]>();
  accepts<GetOptions>({}, { fields, raw: some<boolean>(), out: some<Data>(), signal, onProgress });
  accepts<SetOptions>({}, { fields, aligned: some<boolean>(), signal, onProgress });
  accepts<BlockOptions>({}, { fields, raw: true, signal, maxMem: some<number | string>() });
}

export async function array(array: ZarrArray<"int16">) {
  expectType(array).toBe<ZarrNode>();
  expectType(array).toBe<ZarrArray>();
  expectType(array.kind).toBe<"array">();
  expectType(array.shape).toBe<number[]>();
  expectType(array.chunks).toBe<number[]>();
  expectType(array.shards).toBe<number[] | null>();
  expectType(array.dtype).toBe<DataType<"int16">>();
  expectType(array.fillValue).toBe<Scalar | null>();
  expectType(array.dimensionNames).toBe<(string | null)[] | null>();

  expectType(array.get()).toBe<Promise<Chunk<Int16Array>>>();
  expectType(await array.get(selection)).toBe<Chunk<Int16Array>>();
  expectType(await array.get(selection, some<GetOptions>())).toBe<Chunk<Int16Array>>();
  expectType(await array.get(selection, { raw: true, signal })).toBe<Chunk<Uint8Array>>();
  expectType(await array.get(selection, { fields: names })).toBe<Chunk<StructArray>>();
  expectType(await array.get(selection, { fields: "id" })).toBe<Chunk>();
  const element = await array.get([0, 1n], { signal });
  expectType(element).toBe<Scalar | Chunk<Int16Array>>();
  accepts<typeof element>(some<Scalar>());

  expectType(array.view()).toBe<ZarrView<"int16">>();
  expectType(array.view(selection)).toBe<ZarrView<"int16">>();
  expectType(array.transpose()).toBe<ZarrView<"int16">>();
  expectType(array.transpose(axes)).toBe<ZarrView<"int16">>();
  expectType(array.reshape(lengths)).toBe<ZarrView<"int16">>();
  expectType(array.blocks()).toBe<AsyncGenerator<Block<Int16Array>, void>>();
  expectType(array.blocks(some<BlockOptions>())).toBe<AsyncGenerator<Block<Int16Array>, void>>();

  const value = some<Value>();
  expectType(array.set(selection, value)).toBe<Promise<void>>();
  expectType(array.set(selection, value, some<SetOptions>())).toBe<Promise<void>>();
  expectType(array.resize(lengths)).toBe<Promise<void>>();
  expectType(array.resize(lengths, { clear: false, signal })).toBe<Promise<void>>();
  expectType(array.append(value)).toBe<Promise<number[]>>();
  expectType(array.append(value, { axis: axes[0], signal, onProgress })).toBe<Promise<number[]>>();
  expectType(array.partition(4)).toBe<Slice[][]>();
  const conflicts = array.findConflicts(some<readonly Selection[]>());
  expectType(conflicts).toBe<{ key: string; regions: number[] }[]>();
}

export async function view(view: ZarrView<"int16">) {
  expectType(view).toBe<ZarrView>();
  expectType(view.kind).toBe<"view">();
  expectType(view.shape).toBe<number[]>();
  expectType(view.chunks).toBe<number[]>();
  expectType(view.dtype).toBe<DataType<"int16">>();
  expectType(view.fillValue).toBe<Scalar | null>();
  expectType(view.attrs).toBe<Attributes>();
  expectType(view.dimensionNames).toBe<(string | null)[] | null>();

  expectType(view.get()).toBe<Promise<Chunk<Int16Array>>>();
  expectType(await view.get(selection)).toBe<Chunk<Int16Array>>();
  expectType(await view.get(selection, some<GetOptions>())).toBe<Chunk<Int16Array>>();
  expectType(await view.get(selection, { raw: true, signal })).toBe<Chunk<Uint8Array>>();
  expectType(await view.get(selection, { fields: names })).toBe<Chunk<StructArray>>();
  expectType(await view.get(selection, { fields: "id" })).toBe<Chunk>();
  const element = await view.get([0, 1n], { signal });
  expectType(element).toBe<Scalar | Chunk<Int16Array>>();
  accepts<typeof element>(some<Scalar>());

  expectType(view.view()).toBe<ZarrView<"int16">>();
  expectType(view.view(selection)).toBe<ZarrView<"int16">>();
  expectType(view.transpose()).toBe<ZarrView<"int16">>();
  expectType(view.transpose(axes)).toBe<ZarrView<"int16">>();
  expectType(view.reshape(lengths)).toBe<ZarrView<"int16">>();
  expectType(view.blocks()).toBe<AsyncGenerator<Block<Int16Array>, void>>();
  expectType(view.blocks(some<BlockOptions>())).toBe<AsyncGenerator<Block<Int16Array>, void>>();
}

export function joining(parts: readonly (ZarrArray<"int16"> | ZarrView<"int16">)[]) {
  expectType(zarr.concat(parts)).toBe<ZarrView<"int16">>();
  expectType(zarr.concat(parts, axes[0])).toBe<ZarrView<"int16">>();
  expectType(zarr.concat<"int16">(parts, "time")).toBe<ZarrView<"int16">>();
  expectType(zarr.concat([some<ZarrArray>(), some<ZarrView>()])).toBe<ZarrView>();
}

export async function narrowing(array: ZarrArray) {
  expectType((await array.get()).data).toBe<Data>();
  expectType(array.is(some<DataTypeName>())).toBe<boolean>();
  if (array.is("float32")) expectType((await array.get()).data).toBe<Float32Array>();
}

function readAs<Name extends DataTypeName>(_name: Name) {
  return some<ZarrArray<Name>>().get();
}

export async function dataOfEachType() {
  expectType(await readAs("bool")).toBe<Chunk<Uint8Array>>();
  expectType(await readAs("int8")).toBe<Chunk<Int8Array>>();
  expectType(await readAs("int16")).toBe<Chunk<Int16Array>>();
  expectType(await readAs("int32")).toBe<Chunk<Int32Array>>();
  expectType(await readAs("int64")).toBe<Chunk<BigInt64Array>>();
  expectType(await readAs("uint8")).toBe<Chunk<Uint8Array>>();
  expectType(await readAs("uint16")).toBe<Chunk<Uint16Array>>();
  expectType(await readAs("uint32")).toBe<Chunk<Uint32Array>>();
  expectType(await readAs("uint64")).toBe<Chunk<BigUint64Array>>();
  expectType(await readAs("float8_e4m3")).toBe<Chunk<Float32Array>>();
  expectType(await readAs("float16")).toBe<Chunk<Float32Array>>();
  expectType(await readAs("bfloat16")).toBe<Chunk<Float32Array>>();
  expectType(await readAs("float32")).toBe<Chunk<Float32Array>>();
  expectType(await readAs("float64")).toBe<Chunk<Float64Array>>();
  expectType(await readAs("complex_float16")).toBe<Chunk<Float32Array>>();
  expectType(await readAs("complex64")).toBe<Chunk<Float32Array>>();
  expectType(await readAs("complex128")).toBe<Chunk<Float64Array>>();
  expectType(await readAs("numpy.datetime64")).toBe<Chunk<BigInt64Array>>();
  expectType(await readAs("numpy.timedelta64")).toBe<Chunk<BigInt64Array>>();
  expectType(await readAs("string")).toBe<Chunk<string[]>>();
  expectType(await readAs("fixed_length_utf32")).toBe<Chunk<string[]>>();
  expectType(await readAs("null_terminated_bytes")).toBe<Chunk<string[]>>();
  expectType(await readAs("bytes")).toBe<Chunk<Uint8Array[]>>();
  expectType(await readAs("raw_bytes")).toBe<Chunk<Uint8Array[]>>();
  expectType(await readAs("struct")).toBe<Chunk<StructArray>>();
}
