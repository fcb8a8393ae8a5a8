// How an error shows the argument that it refuses.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { refuses } from "../support/kit.mjs";

const LAYOUT = { shape: [2, 2], dtype: "int32", dimensionNames: ["y", "x"] };
const array = await zarr.createArray(new Map(), LAYOUT);

test("a misspelt key of a selector is named", async () => {
  const misspelt = { start: 0, end: 2 };
  for (const selection of [[misspelt], { x: misspelt }, misspelt]) {
    await refuses(array.get(selection), "INVALID_SELECTION", /stop and step, not "end"$/);
    await refuses(() => array.view(selection), "INVALID_SELECTION", /not "end"$/);
  }
  await refuses(array.get([{ from: 0, to: 2 }]), "INVALID_SELECTION", /"from", "to"/);
  await refuses(array.get({ x: 0, step: 1 }), "INVALID_SELECTION", /no dimension "step"/);
});

test("a misspelt key of a value, a record or a codec is named", async () => {
  await refuses(array.set(null, { values: [1], shape: [1] }), "INVALID_VALUE", /not "values"$/);
  await refuses(array.set(null, { data: [1], dims: [1] }), "INVALID_VALUE", /not "dims"$/);
  const records = await zarr.createArray(new Map(), { ...LAYOUT, dtype: [["depth", "int8"]] });
  await refuses(records.set(null, { dept: 1 }), "INVALID_VALUE", /"depth", but has "dept"/);
  await refuses(() => zarr.registerCodec("c", { inflate() {} }), "INVALID_VALUE", /"inflate"/);
});

test("a list is shown by its items, however long, nested or circular it is", async () => {
  const circular = [];
  circular.push(circular);
  for (const [list, shown] of [
    [[[1, 2], [3]], "[[1, 2], [3]]"],
    [[null, new Map()], "[null, a Map]"],
    [Array(1e6).fill(0), "[0, 0, 0, 0, 0, 0, 0, 0, …]"],
    [circular, "[[[…]]]"],
  ]) {
    const { message } = await zarr.open(list).catch((error) => error);
    assert.equal(message.split(", not ")[1], shown);
  }
});

test("an object is shown by its keys, and not by values that may be secret", async () => {
  await refuses(zarr.open({ url: "a", token: "secret" }), "INVALID_VALUE", /not {"url", "token"}$/);
});
