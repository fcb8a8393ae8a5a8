// An append that compares labels, so that a job may run twice.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { listed } from "../support/datasets.mjs";
import { refuses, runNode, spyStore, tempFolder } from "../support/kit.mjs";

/** The rain of each day is its number, plus `extra`. */
function days(numbers, extra = 0) {
  const data = numbers.flatMap((day) => [day + extra, day + extra]);
  return zarr.dataset({
    variables: { rain: { dims: ["time", "site"], data }, run: { dims: [], data: extra } },
    coords: { time: numbers.map((day) => new Date(Date.UTC(2024, 0, day))), site: ["a", "b"] },
  });
}

const append = (ds, target, ifExists, more) =>
  ds.save(target, { appendDim: "time", ifExists, ...more });

async function contentOf(target) {
  const ds = await zarr.openDataset(target);
  const numbers = (await listed(ds, "time")).map((time) => new Date(time).getUTCDate());
  const rain = await listed(ds.isel({ site: 0 }), "rain");
  return { days: numbers, rain, run: await ds.variable("run").get() };
}

test("each choice does with known days what it says, and appends the others", async () => {
  const outcomes = {
    skip: { days: [1, 2, 3, 5, 4], rain: [1, 2, 3, 105, 104], run: 100 },
    replace: { days: [1, 2, 3, 5, 4], rain: [101, 2, 103, 105, 104], run: 100 },
  };
  for (const zarrFormat of [2, 3]) {
    for (const [ifExists, outcome] of Object.entries(outcomes)) {
      const target = new Map();
      await append(days([1, 2, 3]), target, ifExists, { zarrFormat });
      await append(days([3, 5, 1, 4], 100), target, ifExists);
      assert.deepEqual(await contentOf(target), outcome);
    }
  }
});

test("a day that is all there is skipped without a write, refused, or replaced", async () => {
  const store = spyStore();
  await append(days([1, 2]), store, "error");
  store.log.length = 0;
  await append(days([2], 100), store, "skip");
  await refuses(append(days([3, 2]), store, "error"), "ALREADY_EXISTS", /has the time 2024-01-02/);
  await refuses(append(days([3, 3]), store, "skip"), "INVALID_VALUE", /label 2024-01-03 twice/);
  const elsewhere = days([2]).assignCoords({ site: ["a", "c"] });
  await refuses(append(elsewhere, store, "skip"), "INVALID_VALUE", /"site" differs/);
  assert.deepEqual(
    store.log.filter(({ kind }) => kind === "set" || kind === "delete"),
    [],
  );
  await append(days([2], 100), store, "replace");
  assert.deepEqual(await contentOf(store), { days: [1, 2], rain: [1, 102], run: 100 });
});

test("without ifExists an append compares nothing, and makes no dataset", async () => {
  const target = new Map();
  await refuses(append(days([1]), target, undefined), "NOT_FOUND");
  await days([1]).save(target);
  await append(days([1]), target, undefined);
  assert.deepEqual((await contentOf(target)).days, [1, 1]);
  await refuses(append(days([2]), target, "ignore"), "INVALID_VALUE", /ifExists must be one of/);
  await refuses(days([2]).save(target, { ifExists: "skip" }), "INVALID_VALUE", /needs appendDim/);
  await refuses(append(days([2]).drop("time"), target, "skip"), "INVALID_VALUE", /coordinate/);
});

test("jobs that run at once add each day once, even where there is no dataset yet", async () => {
  const target = new Map();
  await Promise.all([1, 1, 2, 1, 2].map((day) => append(days([day]), target, "skip")));
  assert.deepEqual((await contentOf(target)).days.toSorted(), [1, 2]);

  const folder = join(tempFolder(), "rain.zarr");
  const job = `
    import * as zarr from "zarr-wasm";
    for (const day of [1, 2, 3]) {
      const variables = { rain: { dims: ["time"], data: [day] } };
      const ds = zarr.dataset({ variables, coords: { time: [new Date(2024, 0, day)] } });
      await ds.save(process.argv[1], { appendDim: "time", ifExists: "skip" });
    }`;
  await Promise.all([runNode(job, folder), runNode(job, folder), runNode(job, folder)]);
  assert.deepEqual(await listed(await zarr.openDataset(folder), "rain"), [1, 2, 3]);
});

test("a job that fails at any write adds its day once when it is run again", async () => {
  for (const ifExists of ["skip", "replace"]) {
    for (let failAt = 1, hasFailed = true; hasFailed; failAt++) {
      const store = spyStore();
      let writes = 0;
      store.before = ({ kind }) => {
        if (kind === "set" && ++writes === failAt) throw new Error("the disk is full");
      };
      for (const job of [days([1]), days([1, 2])]) {
        await append(job, store, ifExists).catch(() => append(job, store, ifExists));
      }
      assert.deepEqual(await contentOf(store), { days: [1, 2], rain: [1, 2], run: 0 });
      hasFailed = writes >= failAt;
    }
  }
});

test("a time is known again although another program rounded it to another float", async () => {
  const target = new Map();
  const attrs = { units: "days since 2024-01-01" };
  const hour = 5 * (1 / 24);
  assert.notEqual(hour, 5 / 24);
  await zarr.dataset({ coords: { time: { dims: ["time"], data: [hour], attrs } } }).save(target);
  await append(zarr.dataset({ coords: { time: [new Date("2024-01-01T05:00Z")] } }), target, "skip");
  assert.deepEqual((await zarr.openDataset(target)).sizes, { time: 1 });
});

test("a store begun with one step has its times in long chunks, unless it is told otherwise", async () => {
  const chunksOf = async (save) => {
    const target = new Map();
    await save(target);
    const group = await zarr.openGroup(target);
    return [(await group.openArray("time")).chunks[0], (await group.openArray("rain")).chunks[0]];
  };
  const chunks = { time: 1 };
  assert.deepEqual(await chunksOf((target) => days([1]).save(target)), [1024, 1]);
  assert.deepEqual(
    await chunksOf((target) => append(days([1, 2]), target, "skip", { chunks })),
    [1024, 1],
  );
  const encoding = { time: { chunks: [7] } };
  assert.deepEqual(await chunksOf((target) => days([1]).save(target, { encoding })), [7, 1]);
});

test("ISO text is appended in the stored calendar", async () => {
  const CASES = {
    "360_day": "2001-02-30",
    noleap: "2004-03-01",
    julian: "1900-02-29",
    standard: "2000-02-29",
  };
  const at = (text) =>
    zarr.dataset({ variables: { v: { dims: ["time"], data: [1] } }, coords: { time: [text] } });
  for (const [calendar, date] of Object.entries(CASES)) {
    for (const units of ["hours since 1850-01-01", undefined]) {
      const target = new Map();
      const encoding = { time: { calendar, units } };
      for (const text of [date, `${date}T06:00`, date])
        await append(at(text), target, "skip", { encoding });
      await append(at("2100-01-01"), target, undefined);
      await refuses(
        append(at("2001-02-31"), target, "skip"),
        "INVALID_VALUE",
        /"time".*not a date/,
      );
      const dates = await (await zarr.openDataset(target)).variable("time").dates();
      assert.deepEqual(dates, [`${date}T00:00:00`, `${date}T06:00:00`, "2100-01-01T00:00:00"]);
    }
  }
});

test("bounds that the first night stored as text are appended to as text", async () => {
  const store = new Map();
  const encoding = { time: { units: "days since 2000-01-01", calendar: "360_day" } };
  const nights = [
    ["2001-02-29", "2001-02-30"],
    ["2001-02-30", "2001-03-01"],
  ];
  for (const ends of nights) {
    const time = { dims: ["time"], data: [ends[0]], attrs: { bounds: "ends" } };
    const variables = { ends: { dims: ["time", "end"], shape: [1, 2], data: ends } };
    const night = zarr.dataset({ variables, coords: { time } });
    await night.save(store, { appendDim: "time", ifExists: "skip", encoding });
  }
  const saved = await zarr.openDataset(store);
  assert.deepEqual((await saved.variable("ends").get()).data, nights.flat());
  assert.deepEqual(await saved.variable("time").dates(), ["2001-02-29", "2001-02-30"]);
});
