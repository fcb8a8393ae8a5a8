import * as zarr from "zarr-wasm";

const array = await zarr.openArray(new Map<string, Uint8Array>());
if (array.is("float16")) (await array.get([zarr.slice(1)])).data satisfies Float32Array;
if (array.is("int64")) (await array.get({ x: 0 })).data satisfies BigInt64Array;
if (array.is("struct")) (await array.get()).data.field("x");
(await array.get(null, { raw: true })).data satisfies Uint8Array;
// @ts-expect-error Until the type is checked, data may be strings.
(await array.get()).data satisfies Float32Array;

const created = await zarr.createArray(new zarr.IndexedDBStore("a"), {
  shape: [1],
  dtype: "string",
});
(await created.get()).data satisfies string[];
await created.set(null, await created.get());
await zarr.createArray(new zarr.CachedStore(new zarr.FetchStore("/"), new Map()), {
  shape: [1],
  dtype: [["m", "<f4", [2, 2]]],
});

const node = await zarr.open("data.zarr");
if (node.kind === "group") await node.members();
