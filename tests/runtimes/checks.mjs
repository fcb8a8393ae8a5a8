// The tests that every runtime has to pass. `runtime` is `{ url, run, runInOther }`, as
// `startGuests` gives it, and `newPlace()` describes an empty store.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { serve } from "../support/server.mjs";
import { CORPORA } from "./host.mjs";

/** Each takes the place of one empty store. */
export const ONE_STORE_SCENARIOS = [
  {
    scenario: "saveAndSelectDataset",
    behaviour: "a dataset is saved, appended to and selected from",
    expected: ["NaN,4", "0,4"],
  },
  {
    scenario: "compute",
    behaviour: "a formula is reduced, and a quantile found",
    // Row r holds 1000r to 1000r + 999, so the mean of 2a + 1 along it is 2000r + 1000.
    expected: { first: 1000, last: 1_999_000, quartile: [249_999.75] },
  },
  {
    scenario: "overwriteMoveAndExport",
    behaviour: "arrays are overwritten, moved, deleted and zipped",
    expected: { names: ["third"], values: [2, 2, 2, 2] },
  },
];

/** An empty folder on a server that honours conditional writes. */
export async function httpPlaces() {
  const server = await serve();
  after(server.close);
  let count = 0;
  return () => ({ kind: "http", name: `${server.url}/${count++}` });
}

export function checkReading(name, { url, run }) {
  for (const [mount, { cases }] of Object.entries(CORPORA)) {
    test(`${name}: ${mount} reads over HTTP as Python reads it`, async () => {
      assert.deepEqual(await run("readCorpus", url + mount), {
        checked: cases.length,
        failures: [],
      });
    });
  }
}

export function checkWorkers(name, { run }, newPlace) {
  test(`${name}: workers write and read large chunks`, async () => {
    const inWorkers = { isRight: true, usedWorkers: true };
    assert.deepEqual(await run("writeAndReadInWorkers", newPlace()), {
      write: inWorkers,
      read: inWorkers,
    });
  });
}

export function checkParallelWriters(name, { run, runInOther }, newPlace) {
  test(`${name}: two writers that share a chunk and append to one array lose nothing`, async () => {
    const place = newPlace();
    const positions = Array.from({ length: 20 }, (_, position) => position);
    const withRemainder = (remainder) => positions.filter((at) => at % 2 === remainder);
    await run("createSharedArrays", place, positions.length);
    await Promise.all([
      run("writeShared", place, withRemainder(0)),
      runInOther("writeShared", place, withRemainder(1)),
    ]);
    const written = positions.map((position) => position + 1);
    assert.deepEqual(await runInOther("readShared", place), { cells: written, log: written });
  });
}

export function checkConformance(name, { run }, newPlace) {
  test(`${name}: the store conforms`, async () => {
    assert.equal(await run("conform", newPlace()), "conforms");
  });
}

/** `temp` is where a rechunk keeps its intermediate array, if the runtime has no place for it. */
export function checkWriting(name, runtime, newPlace, { temp } = {}) {
  const { run } = runtime;
  checkConformance(name, runtime, newPlace);

  test(`${name}: a rechunk goes through an intermediate array`, async () => {
    assert.deepEqual(await run("rechunk", newPlace(), newPlace(), temp), {
      chunks: [4, 200],
      isRight: true,
    });
  });

  for (const { scenario, behaviour, expected } of ONE_STORE_SCENARIOS) {
    test(`${name}: ${behaviour}`, async () => {
      assert.deepEqual(await run(scenario, newPlace()), expected);
    });
  }
}
