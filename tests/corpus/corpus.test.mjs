import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { checkCorpus } from "./check.mjs";
import { corpus } from "./corpus.mjs";

for (const seed of [0, 1, 2]) {
  test(`the corpus reads as Python reads it, seed ${seed}`, async () => {
    const { folder, cases } = await corpus("make_corpus.py", seed);
    assert.deepEqual(await checkCorpus(cases, (store) => join(folder, store)), {
      checked: 166,
      failures: [],
    });
  });
}

test("features in combination read as Python reads them", async () => {
  const { folder, cases } = await corpus("make_combinations.py");
  assert.ok(cases.length > 100);
  assert.deepEqual((await checkCorpus(cases, (store) => join(folder, store))).failures, []);
});
