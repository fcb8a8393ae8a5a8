// Data types, elements, selections, settings, codecs and errors, as released in 0.1.0.
import type {
  Attributes,
  Block,
  Chunk,
  Configuration,
  CustomCodec,
  Data,
  DataType,
  DataTypeLike,
  DataTypeName,
  ErrorCode,
  Field,
  Limits,
  Mask,
  Points,
  Progress,
  Scalar,
  Selection,
  Selector,
  Size,
  Slice,
  Struct,
  Value,
} from "zarr-wasm";
import * as zarr from "zarr-wasm";
import { accepts, bytes, expectType, lengths, some } from "./expect.js";

type ReleasedData =
  | Int8Array
  | Int16Array
  | Int32Array
  | BigInt64Array
  | Uint8Array
  | Uint16Array
  | Uint32Array
  | BigUint64Array
  | Float32Array
  | Float64Array
  | string[]
  | Uint8Array[]
  | zarr.StructArray;
type ReleasedScalar = number | bigint | boolean | string | Uint8Array | [number, number] | Struct;

export function dataTypes(dtype: DataType, field: Field) {
  accepts<DataTypeName>("bool", "int8", "int16", "int32", "int64");
  accepts<DataTypeName>("uint8", "uint16", "uint32", "uint64");
  accepts<DataTypeName>("float16", "bfloat16", "float8_e4m3", "float32", "float64");
  accepts<DataTypeName>("complex64", "complex128", "complex_float16");
  accepts<DataTypeName>("numpy.datetime64", "numpy.timedelta64");
  accepts<DataTypeName>("string", "fixed_length_utf32", "null_terminated_bytes");
  accepts<DataTypeName>("bytes", "raw_bytes", "struct");

  accepts<DataTypeLike>("float32", "<f4", some<string>(), dtype);
  accepts<DataTypeLike>(
    { name: "int8" },
    { name: "raw_bytes", configuration: { length_bytes: 2 } },
  );
  accepts<DataTypeLike>([
    ["id", "<i4"],
    ["position", "<f8", [3]],
    ["flags", "|u1", 2],
    ["nested", [["inner", "<i2"]]],
  ]);

  accepts<DataType["kind"]>("bool", "int", "uint", "float", "complex");
  accepts<DataType["kind"]>("datetime", "timedelta", "string", "bytes", "struct");
  accepts<DataType>({ name: "int8", kind: "int", size: 1 });
  expectType(dtype.name).toBe<DataTypeName>();
  expectType(some<DataType<"int8">>().name).toBe<"int8">();
  expectType(dtype.kind).toBe<string>();
  expectType(dtype.size).toBe<number | null>();
  expectType(dtype.unit).toBe<string | undefined>();
  expectType(dtype.scaleFactor).toBe<number | undefined>();
  expectType(dtype.fields).toBe<readonly Field[] | undefined>();

  expectType(field.name).toBe<string>();
  expectType(field.dtype).toBe<DataType>();
  expectType(field.shape).toBe<readonly number[]>();
  expectType(field.offset).toBe<number>();
}

export function elements(chunk: Chunk, block: Block) {
  accepts<Data>(some<ReleasedData>());
  expectType(some<Data>()).toBe<ReleasedData>();
  accepts<Scalar>(some<ReleasedScalar>());
  expectType(some<Scalar>()).toBe<ReleasedScalar>();
  accepts<Struct>({ id: 1, position: new Float64Array(3), nested: { name: "a" } });
  expectType(some<Struct>().id).toBe<Scalar | Data>();

  accepts<Chunk<Int8Array>>({ data: new Int8Array(1), shape: [1], stride: [1] });
  expectType(chunk).toBe<{ data: Data; shape: number[]; stride: number[] }>();
  expectType(some<Chunk<Int8Array>>().data).toBe<Int8Array>();
  expectType(block).toBe<Chunk & { offset: number[] }>();
  expectType(some<Block<Int8Array>>().data).toBe<Int8Array>();

  accepts<Value>(some<Scalar>(), some<Data>(), new Date(), chunk);
  accepts<Value>([1, 2], [new Date()], [{ id: 1 }], some<ArrayLike<Scalar>>());
  accepts<Value>({ data: [1, 2], shape: lengths }, { data: bytes, shape: [2], stride: lengths });
  accepts<Value>({ data: { id: new Int32Array(2), name: ["a", "b"] }, shape: [2] });

  accepts<Attributes>(some<Record<string, unknown>>());
  expectType(some<Attributes>()).toBe<Record<string, unknown>>();
  expectType(some<Progress>()).toBe<{ done: number; total: number }>();
}

export function records(dtype: DataType) {
  const rows = new zarr.StructArray(dtype, bytes);
  expectType(rows.dtype).toBe<DataType>();
  expectType(rows.bytes).toBe<Uint8Array>();
  expectType(rows.length).toBe<number>();
  expectType(rows.field("id")).toBe<Data>();
  expectType(rows.get(-1)).toBe<Struct>();
  expectType(rows).toBe<Iterable<Struct>>();
}

export function selections(slice: Slice, mask: Mask, points: Points) {
  expectType(zarr.slice()).toBe<Slice>();
  expectType(zarr.slice(some<number | bigint | null>())).toBe<Slice>();
  expectType(zarr.slice(1, 10n)).toBe<Slice>();
  expectType(zarr.slice(undefined, undefined, -1)).toBe<Slice>();
  expectType(zarr.slice(null, null, null)).toBe<Slice>();
  expectType(zarr.slice(1n, 10, 2n)).toBe<Slice>();
  expectType(zarr.mask([true, false])).toBe<Mask>();
  expectType(zarr.mask(bytes, lengths)).toBe<Mask>();
  expectType(zarr.points([[0, 1n], new Int32Array(2)])).toBe<Points>();
  expectType(zarr.points(some<ArrayLike<ArrayLike<number | bigint>>>())).toBe<Points>();

  expectType(slice).toBe<{ start: number | null; stop: number | null; step: number | null }>();
  expectType(mask).toBe<{ bits: Uint8Array; shape: readonly number[] }>();
  expectType(points).toBe<{ coordinates: Float64Array; rank: number }>();
  accepts<Slice>({ start: 0, stop: null, step: null });
  accepts<Mask>({ bits: bytes, shape: lengths });
  accepts<Points>({ coordinates: new Float64Array(2), rank: 2 });

  accepts<Selector>(1, 1n, null, undefined, "...", slice, mask, points);
  accepts<Selector>(some<ArrayLike<number> | ArrayLike<bigint> | ArrayLike<boolean>>());
  accepts<Selection>(some<readonly Selector[]>(), { time: some<Selector>() });
  accepts<Selection>(slice, mask, points, null, undefined);
}

export function settings() {
  const size = some<number | string>();
  const limits: Limits = {
    maxResultBytes: size,
    maxChunkBytes: size,
    maxElementBytes: size,
    maxMetadataBytes: size,
    maxMetadataDepth: 8,
    maxRank: 8,
    maxRecordDepth: 8,
    maxZipEntries: 8,
  };
  accepts<Size>(size);
  accepts<Limits>({});
  accepts<Configuration>({}, { workers: undefined });
  zarr.configure();
  zarr.configure(some<Configuration>());
  zarr.configure({ workers: 0, concurrency: 8, limits });

  accepts<zarr.ChunkCache>(new zarr.ChunkCache(), new zarr.ChunkCache({}));
  const cache = new zarr.ChunkCache({ maxBytes: size });
  expectType(cache.maxBytes).toBe<number>();
  expectType(cache.bytes).toBe<number>();
  cache.clear();
}

export function codecs() {
  const codec: CustomCodec = {
    decode(input, config) {
      expectType(input).toBe<Uint8Array>();
      expectType(config).toBe<Record<string, unknown>>();
      return some<Uint8Array | Promise<Uint8Array>>();
    },
    encode(input, config) {
      expectType(input).toBe<Uint8Array>();
      expectType(config).toBe<Record<string, unknown>>();
      return some<Uint8Array | Promise<Uint8Array>>();
    },
  };
  class Numcodec {
    static fromConfig(_config: { level: number }) {
      return new Numcodec();
    }
    async decode(input: Uint8Array) {
      return input;
    }
  }
  zarr.registerCodec("both-ways", codec);
  zarr.registerCodec("read-only", { decode: (input) => input });
  zarr.registerCodec("numcodec", Numcodec);
}

export function errors(code: ErrorCode) {
  accepts<ErrorCode>("NOT_FOUND", "ALREADY_EXISTS", "UNSUPPORTED", "CORRUPT_CHUNK");
  accepts<ErrorCode>("INVALID_METADATA", "INVALID_SELECTION", "INVALID_VALUE");
  accepts<ErrorCode>("LIMIT_EXCEEDED", "STORE_FAILED", "READ_ONLY", "UNSAFE_WRITE");
  expectType(new zarr.ZarrError(code, "message")).toBe<Error>();
  const error = new zarr.ZarrError(code, "message", { cause: some<unknown>() });
  expectType(error.name).toBe<"ZarrError">();
  expectType(error.code).toBe<ErrorCode>();
}
