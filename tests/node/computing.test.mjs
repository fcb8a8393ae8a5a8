// What computing reads, how it runs, and what it refuses. The interop tests compare its values.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { counting, refuses, spyStore, tempFolder, values } from "../support/kit.mjs";
import { seeded } from "../support/random.mjs";
import { watchWorkers } from "../support/workers.mjs";

const LAYOUT = { shape: [6, 8], chunks: [2, 4], dimensionNames: ["y", "x"] };

const keysRead = (store) => store.calls("get").map(({ key }) => key);

test("nothing is read until a result is, and then only what the selection needs", async () => {
  const { array, store } = await counting(LAYOUT);
  const sums = zarr.expr("a * 2", { a: array }).sum("y");
  assert.deepEqual(store.log, []);
  assert.equal(await sums.get([5]), 300n);
  assert.deepEqual(keysRead(store).sort(), ["/c/0/1", "/c/1/1", "/c/2/1"]);

  store.log.length = 0;
  assert.deepEqual(await values(array.coarsen({ y: 2, x: 2 }), [[0, 2], 0]), [4.5, 36.5]);
  assert.deepEqual(keysRead(store).sort(), ["/c/0/0", "/c/2/0"]);
});

test("an operand that is used twice is read once", async () => {
  const { array, store } = await counting(LAYOUT);
  assert.equal(await zarr.expr("a * a - a", { a: array }).max().get(), 47 * 46);
  assert.equal(keysRead(store).length, 6);
});

test("absent chunks count as their fill value, however large they are", async () => {
  const layout = { shape: [40, 1e8], chunks: [1, 1e8], dtype: "int32", fillValue: 3 };
  const array = await zarr.createArray(new Map(), layout);
  assert.equal(await array.sum().get(), 12_000_000_000n);
  assert.equal(await zarr.expr("a / 2", { a: array }).mean().get(), 1.5);
  assert.deepEqual(await array.quantile([0.5]), [3]);
});

test("a result has the same bits with any number of workers, in any order of arrival", async (t) => {
  const random = seeded(1);
  const store = spyStore();
  const layout = { shape: [64, 200, 100], chunks: [2, 200, 100], dtype: "float64" };
  const array = await zarr.createArray(store, { ...layout, compressor: "lz4" });
  const noise = () => random.int(-1e6, 1e6) * 1.1 ** random.int(-99, 99);
  await array.set(null, Float64Array.from({ length: 1_280_000 }, noise));
  const results = async () => [await values(array.mean(0)), await array.std().get()];

  const watcher = watchWorkers(t);
  store.before = () => new Promise((resolve) => setTimeout(resolve, random.int(0, 10)));
  const withWorkers = await results();
  assert.ok(watcher.messages > 0);
  zarr.configure({ workers: 0 });
  assert.deepEqual(await results(), withWorkers);
});

test("the deviation of values far from zero keeps its digits", async () => {
  const array = await zarr.createArray(new Map(), {
    shape: [3e5],
    chunks: [1e3],
    dtype: "float64",
  });
  await array.set(
    null,
    Float64Array.from({ length: 3e5 }, (_, index) => 1e12 + (index % 2)),
  );
  assert.ok(Math.abs((await array.std().get()) - 0.5) < 1e-6);
});

test("progress rises to its total, and an abort stops the reading", async () => {
  const { array, store } = await counting({ shape: [400, 20_000], chunks: [1, 20_000] });
  const reports = [];
  await array.mean().get(null, { onProgress: (progress) => reports.push({ ...progress }) });
  const counts = reports.map(({ done }) => done);
  assert.ok(counts.length > 5);
  assert.deepEqual(
    counts,
    counts.toSorted((a, b) => a - b),
  );
  assert.equal(reports.at(-1).done, reports.at(-1).total);

  for (const run of [
    (signal) => array.mean().get(null, { signal, maxMem: "8MB" }),
    (signal) => array.quantile([0.5], { signal, maxMem: "8MB" }),
  ]) {
    const controller = new AbortController();
    store.log.length = 0;
    store.before = () => controller.abort();
    await assert.rejects(run(controller.signal), { name: "AbortError" });
    assert.ok(keysRead(store).length < 100);
  }
});

test("a histogram with a range reads each chunk once", async () => {
  const { array, store } = await counting(LAYOUT);
  const { counts, edges } = await array.histogram({ bins: 2, range: [0, 40] });
  assert.deepEqual([...counts, ...edges], [20, 21, 0, 20, 40]);
  assert.equal(keysRead(store).length, 6);
});

test("a result can be viewed, streamed, joined and copied", async () => {
  const { array } = await counting(LAYOUT);
  const coarse = array.coarsen({ y: 4, x: 3 }, { method: "max" });
  const expected = [26, 29, 31, 42, 45, 47];
  assert.deepEqual(await values(coarse), expected);
  assert.deepEqual(await values(coarse.transpose()), [26, 42, 29, 45, 31, 47]);
  assert.deepEqual(await values(zarr.concat([coarse, coarse], 0).min(0)), [26, 29, 31]);
  const streamed = [];
  for await (const { data } of coarse.blocks()) streamed.push(...data);
  assert.deepEqual(streamed.toSorted(), expected);
  const copy = await zarr.copy(coarse, tempFolder(), { chunks: [1, 2] });
  assert.deepEqual([await values(copy), copy.dimensionNames], [expected, ["y", "x"]]);
});

test("a result may not be copied over its own input", async () => {
  const folder = tempFolder();
  const { array } = await counting(LAYOUT, folder);
  const doubled = zarr.expr("a * 2", { a: array });
  await refuses(zarr.copy(doubled, folder, { overwrite: true }), "INVALID_VALUE", /source/);
  assert.equal(await (await zarr.openArray(folder)).get([5, 7]), 47);
});

test("a damaged chunk is named", async () => {
  const { array, store } = await counting(LAYOUT);
  store.map.set("/c/1/0", new Uint8Array(5));
  await refuses(array.mean().get(), "CORRUPT_CHUNK", /c\/1\/0/);
});

function readings(time, data) {
  return zarr.dataset({
    variables: { rain: { dims: ["time"], data: Float64Array.from(data) } },
    coords: { time: time.map((text) => new Date(text)) },
  });
}

test("weights leave out the gaps, and dates stay dates", async () => {
  const ds = readings(["2020-03-01", "2020-01-01", "2020-02-01"], [1, Number.NaN, 4]);
  assert.equal(
    await ds
      .variable("rain")
      .mean("time", { weights: [1, 100, 2] })
      .get(),
    3,
  );
  assert.deepEqual(await ds.variable("time").max().dates(), ["2020-03-01"]);
  assert.deepEqual(await ds.variable("time").min().dates(), ["2020-01-01"]);
});

test("expand finds the groups of other years by their labels", async () => {
  const past = readings(["2000-01-05", "2000-02-05", "2000-03-05"], [1, 2, 3]);
  const usual = (await past.groupBy("time.month")).mean().variable("rain");
  const spring = await readings(["2020-03-01", "2020-02-01"], [0, 0]).groupBy("time.month");
  assert.deepEqual(await values(spring.expand(usual)), [3, 2]);
  const summer = await readings(["2020-07-01"], [0]).groupBy("time.month");
  await refuses(summer.expand(usual).get(), "INVALID_VALUE", /no month 7/);
});

test("a mistake in a formula is pointed to", async () => {
  const { array: a } = await counting(LAYOUT);
  for (const [text, place] of [
    ["a + * 2", 4],
    ["a + b", 4],
    ["1 + sqr(a)", 4],
    ["(a + 1", 6],
    ["a.constructor", 1],
  ]) {
    assert.throws(
      () => zarr.expr(text, { a }),
      ({ code, message }) => {
        const [shown, marker] = message.split("\n").slice(-2);
        assert.deepEqual(
          [code, marker.indexOf("^") - shown.indexOf(text)],
          ["INVALID_VALUE", place],
        );
        return true;
      },
    );
  }
});

test("misuse is refused with its cause", async () => {
  const { array } = await counting(LAYOUT);
  const names = await zarr.createArray(new Map(), { shape: [2], dtype: "string" });
  const rain = (day) => readings([day], [1]).variable("rain");
  const mismatch = zarr.expr("a + b", { a: rain("2020-01-01"), b: rain("2020-01-02") });
  const notNumbers = zarr.expr("a * nan", { a: array });
  for (const [action, code, message] of [
    [() => names.mean(), "INVALID_VALUE", /string/],
    [() => array.mean("time"), "INVALID_SELECTION", /time/],
    [() => array.mean("y", { skipna: false }), "INVALID_VALUE", /skipna/],
    [() => array.mean("y", { weights: [1, 2] }), "INVALID_VALUE", /weights/],
    [() => array.mean("y", { weights: notNumbers }).get(), "INVALID_VALUE", /NaN/],
    [() => array.coarsen({ x: 0 }), "INVALID_VALUE", /window/],
    [() => mismatch.get(), "INVALID_VALUE", /time/],
    [() => notNumbers.astype("int32").get(), "INVALID_VALUE", /NaN/],
    [() => zarr.expr("a + b", { a: array, b: array.transpose() }), "INVALID_VALUE", /shape/],
    [() => zarr.expr(`a${" + a".repeat(2000)}`, { a: array }), "LIMIT_EXCEEDED", /4096/],
    [() => array.histogram({ bins: 2e6 }), "LIMIT_EXCEEDED", /bins/],
    [() => array.quantile([50]), "INVALID_VALUE", /from 0 to 1/],
    [() => rain("2020-01-01").groupBy("time.week"), "INVALID_VALUE", /week/],
  ]) {
    await refuses(action, code, message);
  }
});
