// A program that compiles against every version of zarrita. types.test.mjs decides what "zarrita"
// is.
import * as zarr from "zarrita";

const store = new zarr.FetchStore("https://example.org", { overrides: { headers: { a: "b" } } });
const group: zarr.Group<zarr.FetchStore> = await zarr.open(store, { kind: "group" });
const array = await zarr.open.v3(group.resolve("a"), { kind: "array" });
array satisfies zarr.Array<zarr.DataType, zarr.Readable>;
array.store.url satisfies string | URL;
array.path satisfies zarr.AbsolutePath;

const node = await zarr.open.v2(zarr.root(new Map<string, Uint8Array>()));
if (node instanceof zarr.Array) node.shape satisfies number[];
if (node.kind === "group") node.attrs satisfies zarr.Attributes;

if (array.is("float32")) {
  (await zarr.get(array)).data satisfies Float32Array;
  (await zarr.get(array, [0, zarr.slice(2)])).data satisfies Float32Array;
  (await zarr.get(array, [0, null])) satisfies zarr.Chunk<"float32">;
  (await zarr.get(array, [0, 0])) satisfies number;
  // @ts-expect-error A scalar has no data.
  (await zarr.get(array, [0, 0])).data;
}
if (array.is("bigint")) (await zarr.get(array, [0])) satisfies bigint;
if (array.is("number")) (await array.getChunk([0])).data[0] satisfies number;
if (array.is("bool")) (await zarr.get(array)).data.get(0) satisfies boolean;
if (array.is("string")) (await zarr.get(array, [0])) satisfies string;
if (array.is("object")) (await zarr.get(array)).data satisfies unknown[];
// @ts-expect-error Until the type is checked, the data may be strings.
(await zarr.get(array)).data satisfies Float32Array;
// @ts-expect-error A FetchStore cannot be written.
await zarr.create(store);

await zarr.get(array, null, { opts: { signal: new AbortController().signal } });

async function firstChunk<D extends zarr.DataType>(of: zarr.Array<D>): Promise<zarr.TypedArray<D>> {
  return (await of.getChunk([0])).data;
}
await firstChunk(array);

async function clear(target: zarr.Array<"int32", zarr.Mutable>, selection: (zarr.Slice | null)[]) {
  await zarr.set(target, selection, 0);
  await zarr.set(target, null, { data: new Int32Array(1), shape: [1], stride: [1] });
  // @ts-expect-error The value is of another type.
  await zarr.set(target, null, "0");
}
clear satisfies object;

class OwnStore implements zarr.AsyncReadable {
  async get(_key: zarr.AbsolutePath): Promise<Uint8Array | undefined> {
    return undefined;
  }
  async getRange(_key: zarr.AbsolutePath, range: zarr.RangeQuery) {
    return new Uint8Array("suffixLength" in range ? range.suffixLength : range.length);
  }
}
(await zarr.open(new OwnStore())).store satisfies OwnStore;

new zarr.UnicodeStringArray(2, ["ab"]) satisfies zarr.TypedArray<"v2:U2">;
new zarr.ByteStringArray(2, 4) satisfies Iterable<string>;
new zarr.BoolArray(new ArrayBuffer(2), 0, 2).BYTES_PER_ELEMENT satisfies 1;
(await zarr.create(zarr.root(), { attributes: { a: 1 } })).kind satisfies "group";
