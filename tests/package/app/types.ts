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

const ds = await zarr.openDataset("weather.zarr");
const heat = ds.variable("heat");
if (heat.is("float32")) (await heat.get({ time: 0 })).data satisfies Float32Array;
if (heat.is("number")) {
  (await heat.get()).data[0] satisfies number;
  for await (const { data } of heat.blocks()) data[0] satisfies number;
  const element = await heat.get([0, 0]);
  if (typeof element !== "number") element.data[0] satisfies number;
}
const turned = array.transpose();
if (turned.is("number")) (await turned.get()).data[0] satisfies number;
if (array.is("number")) (await array.get()).data[0] satisfies number;
for await (const { data } of created.blocks({ raw: true })) data satisfies Uint8Array;
for await (const { data } of heat.blocks({ raw: true })) data satisfies Uint8Array;
// @ts-expect-error Integers may select a scalar, which has no data.
(await heat.get([0, 0])).data;

let named = await zarr.createArray(new Map(), {
  shape: [2, 3],
  dtype: "int64",
  dimensionNames: ["y", "x"],
});
(await named.get({ y: 0, x: 1 })) satisfies bigint;
(await named.get({ y: 0 })).data satisfies BigInt64Array;
(await named.get({ y: 0, x: 1 }, { raw: true })).data satisfies Uint8Array;
const single = await zarr.createArray(new Map(), { shape: [], dtype: "bool" });
(await single.get()) satisfies boolean;
single satisfies zarr.ZarrArray<"bool">;
named satisfies zarr.ZarrArray;
if (array.is("int64")) named = array;

zarr.concat([ds, ds], "time") satisfies zarr.Dataset;
zarr.concat([heat, heat], "time") satisfies zarr.Variable;
zarr.concat([named, named.view()]) satisfies zarr.ZarrView<"int64">;
(await zarr.copy(heat, new Map())) satisfies zarr.ZarrArray;

heat.mean("time") satisfies zarr.Variable;
ds.coarsen({ lat: 2 }, { method: "max" }) satisfies zarr.Dataset;
(await named.max().get()) satisfies bigint;
(await named.max("y").get()).data satisfies BigInt64Array;
(await named.astype("uint8").get()).data satisfies Uint8Array;
zarr.expr("a + b", { a: named, b: 1 }) satisfies zarr.ZarrView;
zarr.expr("a + b", { a: heat, b: named }) satisfies zarr.Variable;
const months = await ds.groupBy("time.month");
months.expand(months.mean()) satisfies zarr.Dataset;
(await heat.quantile([0.5])) satisfies number[];
(await heat.histogram()).counts satisfies Float64Array;
// @ts-expect-error Only sums and means take weights.
heat.max("time", { weights: [1] });

zarr.registerCodec("elements", {
  kind: "array-to-bytes",
  decode: (bytes, _config, { shape }) => new Float32Array(bytes.buffer, 0, shape[0]),
  encode: async (bytes, _config, { dtype }) => bytes.subarray(dtype.size ?? 0),
});
zarr.registerCodec("threaded", { module: "https://example.com/codec.js", kind: "array-to-bytes" });
// @ts-expect-error A codec of another kind must give bytes.
zarr.registerCodec("mistaken", { decode: () => new Float32Array(1) });

const image = await zarr.pyramid(named, new Map(), { convention: "ome", factor: { y: 2, x: 2 } });
image.levelFor({ x: 2 }).array satisfies zarr.ZarrArray;
(await zarr.openMultiscale(image.group)).channels[0].window?.end satisfies number | undefined;
(await zarr.openPlate("plate.zarr")).wells[0].fields satisfies string[];
// @ts-expect-error A pyramid needs a convention.
await zarr.pyramid(named, new Map(), {});
