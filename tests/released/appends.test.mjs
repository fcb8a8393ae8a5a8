// An append to a dataset that was cut short in a release is unseen, and then taken back.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { readFixture, releases } from "./fixture-files.mjs";
import { dateOf, MARK, rainAt, rainfall, SAVED_DAYS, SITES } from "./scenarios/appends.mjs";
import { gridValues, range, valuesOf } from "./scenarios/common.mjs";

async function assertHoldsDays(store, days, options) {
  const dataset = await zarr.openDataset(store, options);
  const times = range(0, days).map((day) => dateOf(day).getTime());
  assert.deepEqual(dataset.sizes, { time: days, site: SITES });
  assert.deepEqual(await valuesOf(dataset.variable("time")), times);
  assert.deepEqual(await valuesOf(dataset.variable("rain")), gridValues(days, SITES, rainAt));
}

for (const release of releases()) {
  for (const { zarrFormat, changedShapes, store } of readFixture(release, "appends")) {
    const progress = `${changedShapes} of its 2 shapes`;
    const subject = `a v${zarrFormat} append that ${release} cut short after ${progress}`;

    test(`${subject} is not seen by readers`, () => assertHoldsDays(store, SAVED_DAYS));

    test(`${subject} is taken back by the next`, async () => {
      const appended = new Map(store);
      await rainfall(zarr, SAVED_DAYS, SAVED_DAYS + 2).save(appended, { appendDim: "time" });
      await assertHoldsDays(appended, SAVED_DAYS + 2);
      await assertHoldsDays(appended, SAVED_DAYS + 2, { consolidated: false });
      assert.ok(!appended.has(MARK));
    });
  }
}
