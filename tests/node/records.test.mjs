import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { refuses } from "../support/kit.mjs";

const dtype = [
  ["id", ">i8"],
  ["ok", "?"],
  [
    "at",
    [
      ["x", "<f2"],
      ["y", ">f8"],
    ],
  ],
  ["m", "<u2", [2, 2]],
  ["name", "<U3"],
  ["z", "<c8"],
];
const record = (n) => ({
  id: BigInt(n),
  ok: n % 2 === 1,
  at: { x: n / 2, y: -n },
  m: Uint16Array.of(n, 1, 2, 3),
  name: `é${n}`,
  z: [n, 1],
});

async function table() {
  const array = await zarr.createArray(new Map(), {
    shape: [5],
    chunks: [2],
    dtype,
    fillValue: record(9),
    zarrFormat: 2,
  });
  await array.set([zarr.slice(3)], [1, 2, 3].map(record));
  return array;
}

test("records read as objects, as columns and by iteration", async () => {
  const array = await table();
  const { data } = await array.get();
  assert.deepEqual([...data], [1, 2, 3, 9, 9].map(record));
  assert.deepEqual(
    [data.length, data.get(-1), await array.get([1]), array.fillValue],
    [5, record(9), record(2), record(9)],
  );
  assert.deepEqual(data.field("at").field("x"), Float32Array.of(0.5, 1, 1.5, 4.5, 4.5));
  assert.deepEqual(data.field("m").subarray(4, 9), Uint16Array.of(2, 1, 2, 3, 3));
  await refuses(() => data.field("nope"), "INVALID_SELECTION", /"id", "ok"/);
  await refuses(() => data.get(5), "INVALID_SELECTION", /out of bounds/);
});

test("fields reads some columns, in the order given", async () => {
  const array = await table();
  const { data } = await array.get([[4, 0]], { fields: ["name", "id"] });
  assert.deepEqual(
    [[...data], data.dtype.size],
    [
      [
        { name: "é9", id: 9n },
        { name: "é1", id: 1n },
      ],
      20,
    ],
  );
  assert.deepEqual(await array.get([[2]], { fields: "m" }), {
    data: Uint16Array.of(3, 1, 2, 3),
    shape: [1, 2, 2],
    stride: [4, 2, 1],
  });
  assert.equal(await array.get([0], { fields: "ok" }), true);
  await refuses(array.get(null, { fields: ["nope"] }), "INVALID_SELECTION", /no field "nope"/);
  await refuses(array.get(null, { fields: [] }), "INVALID_SELECTION", /empty/);
});

test("writing fields leaves the others alone, in stored and absent chunks", async () => {
  const array = await table();
  await array.set(null, [10, 20, 30, 40, 50], { fields: "id" });
  await array.set([[0, 4]], { name: "new", ok: false }, { fields: ["ok", "name"] });
  await array.set([1], [7, 7, 7, 8], { fields: "m" });
  const changes = [
    { name: "new", ok: false },
    { m: Uint16Array.of(7, 7, 7, 8) },
    {},
    {},
    { name: "new", ok: false },
  ];
  const expected = [1, 2, 3, 9, 9].map((n, at) => ({
    ...record(n),
    id: BigInt(10 * at + 10),
    ...changes[at],
  }));
  assert.deepEqual([...(await array.get()).data], expected);
});

test("records are written from a result, from columns, and by name whatever the order", async () => {
  const source = await zarr.createArray(new Map(), {
    shape: [2],
    dtype: [
      ["b", "float64"],
      ["a", "int8"],
    ],
  });
  await source.set(null, { data: { a: [1, 2], b: Float64Array.of(0.5, 1.5) }, shape: [2] });
  const target = await zarr.createArray(new Map(), {
    shape: [2],
    dtype: [
      ["a", "int32"],
      ["b", "float16"],
    ],
  });
  await target.set(null, await source.get());
  assert.deepEqual(
    [...(await target.get()).data],
    [
      { a: 1, b: 0.5 },
      { a: 2, b: 1.5 },
    ],
  );
  await refuses(target.set([0], { a: 1 }), "INVALID_VALUE", /lacks the field "b"/);
  await refuses(target.set([0], { a: 1, b: 1, c: 1 }), "INVALID_VALUE", /field "c"/);
  await refuses(target.set([0], { a: 1, b: 1e9 }), "INVALID_VALUE", /field "b".*float16/);
  await refuses(
    target.set(null, { data: { a: [1, 2], b: [1] }, shape: [2] }),
    "INVALID_VALUE",
    /field "b"/,
  );
  await refuses(
    zarr.createArray(new Map(), { shape: [1], dtype }),
    "UNSUPPORTED",
    /sub-array.*zarrFormat 2/,
  );
});

test("times are not copied between records of different units", async () => {
  const [seconds, millis] = await Promise.all(
    ["s", "ms"].map((unit) =>
      zarr.createArray(new Map(), { shape: [1], dtype: [["t", `<M8[${unit}]`]] }),
    ),
  );
  await refuses(millis.set(null, await seconds.get()), "INVALID_VALUE", /field "t".*unit/);
});
