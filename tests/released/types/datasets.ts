// Datasets and their variables, as released in 0.1.0.
import type {
  Attributes,
  Block,
  BlockOptions,
  Chunk,
  ChunkShape,
  Data,
  Dataset,
  DatasetInit,
  DataType,
  DataTypeLike,
  Encoding,
  GetOptions,
  Label,
  Labels,
  OpenDatasetOptions,
  SaveOptions,
  Scalar,
  Selection,
  Selector,
  SelOptions,
  Source,
  Variable,
  VariableInit,
  ZarrArray,
  ZarrGroup,
  ZarrView,
} from "zarr-wasm";
import * as zarr from "zarr-wasm";
import { runOptions } from "./copies.js";
import { accepts, expectType, hasOptions, lengths, names, signal, some } from "./expect.js";
import { codingOptions, memberOptions } from "./hierarchy.js";

declare const source: Source;
declare const attrs: Attributes;

export function creating(variable: VariableInit) {
  const values = some<Data | readonly (Scalar | Date | object)[]>();
  accepts<VariableInit>({ dims: names, shape: lengths, dtype: some<DataTypeLike>(), attrs });
  accepts<VariableInit>({ dims: names, data: values }, { dims: [], data: some<Scalar | Date>() });
  accepts<VariableInit>({ dims: names, data: some<ZarrArray | ZarrView | Variable>() });
  accepts<DatasetInit>({}, { variables: { variable }, coords: { variable, values }, attrs });
  expectType(zarr.dataset()).toBe<Dataset>();
  expectType(zarr.dataset(some<DatasetInit>())).toBe<Dataset>();

  accepts<OpenDatasetOptions>({});
  hasOptions<OpenDatasetOptions>()({ ...memberOptions, path: "a", decode: some<boolean>() });
  expectType(zarr.openDataset(source)).toBe<Promise<Dataset>>();
  expectType(zarr.openDataset(source, some<OpenDatasetOptions>())).toBe<Promise<Dataset>>();
}

export function labels(label: Label) {
  accepts<Label>(1, 1n, "2020-03", true, new Date());
  accepts<Labels>(label, some<ArrayLike<Label>>(), {});
  accepts<Labels>({ start: label, stop: label, step: 2 }, { start: null, stop: null, step: null });
  accepts<SelOptions>({}, { method: "exact" }, { method: "nearest", signal });
  accepts<SelOptions>({ tolerance: 0.5 }, { tolerance: "6h" });
}

export function dataset(dataset: Dataset) {
  expectType(dataset.sizes).toBe<Record<string, number>>();
  expectType(dataset.attrs).toBe<Attributes>();
  expectType(dataset.variableNames).toBe<string[]>();
  expectType(dataset.coordNames).toBe<string[]>();
  expectType(dataset.variable("rain")).toBe<Variable>();
  expectType(dataset.isel({ time: some<Selector>() })).toBe<Dataset>();
  expectType(dataset.sel({ time: some<Labels>() })).toBe<Promise<Dataset>>();
  expectType(dataset.sel({ time: 1 }, some<SelOptions>())).toBe<Promise<Dataset>>();
  expectType(dataset.stack({ pixel: names })).toBe<Dataset>();
  expectType(dataset.stack({ pixel: names }, { order: some<"C" | "chunks">() })).toBe<Dataset>();
  expectType(dataset.unstack()).toBe<Dataset>();
  expectType(dataset.unstack("pixel")).toBe<Dataset>();
  expectType(dataset.transpose()).toBe<Dataset>();
  expectType(dataset.transpose(names)).toBe<Dataset>();
  expectType(dataset.pick("rain")).toBe<Dataset>();
  expectType(dataset.pick(names)).toBe<Dataset>();
  expectType(dataset.save(source)).toBe<Promise<ZarrGroup>>();
  expectType(dataset.save(source, some<SaveOptions>())).toBe<Promise<ZarrGroup>>();
  expectType(dataset.toString()).toBe<string>();
}

export function saving() {
  accepts<Encoding>({});
  hasOptions<Encoding>()({
    ...codingOptions,
    chunks: some<ChunkShape>(),
    shards: some<ChunkShape | null>(),
    dtype: some<DataTypeLike>(),
    fillValue: some<Scalar | null>(),
    scaleFactor: some<number | null>(),
    addOffset: some<number | null>(),
    units: "hours since 2000-01-01",
    calendar: "noleap",
    _FillValue: some<number | bigint | null>(),
    missing_value: some<number | bigint | null>(),
    scale_factor: some<number | null>(),
    add_offset: some<number | null>(),
  });

  accepts<SaveOptions>({}, { region: "auto" });
  accepts<SaveOptions>({ region: { a: zarr.slice(2), b: { start: 1 }, c: "auto", d: null } });
  hasOptions<SaveOptions>()({
    ...runOptions,
    path: "a",
    zarrFormat: some<2 | 3>(),
    overwrite: some<boolean>(),
    encoding: { rain: some<Encoding>() },
    chunks: { time: 1 },
    metadataOnly: some<boolean>(),
    appendDim: "time",
    writeEmptyChunks: some<boolean>(),
  });
}

export async function variable(variable: Variable) {
  expectType(variable.name).toBe<string>();
  expectType(variable.dims).toBe<string[]>();
  expectType(variable.shape).toBe<number[]>();
  expectType(variable.chunks).toBe<number[]>();
  expectType(variable.dtype).toBe<DataType>();
  expectType(variable.attrs).toBe<Attributes>();
  expectType(variable.encoding).toBe<Attributes>();

  expectType(variable.get()).toBe<Promise<Chunk>>();
  expectType(await variable.get(some<Selection>(), some<GetOptions>())).toBe<Chunk>();
  const element = await variable.get([0, 1n], some<GetOptions>());
  expectType(element).toBe<Scalar | Chunk>();
  accepts<typeof element>(some<Scalar>());
  expectType(variable.blocks()).toBe<AsyncGenerator<Block, void>>();
  expectType(variable.blocks(some<BlockOptions>())).toBe<AsyncGenerator<Block, void>>();
  expectType(variable.dates()).toBe<Promise<string[] | undefined>>();
  expectType(variable.dates({ signal })).toBe<Promise<string[] | undefined>>();
}
