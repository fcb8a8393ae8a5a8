// A user's test, as Jest and Vitest run it. ../test-runners.test.mjs writes `given.json`.
import { readFileSync } from "node:fs";
import { runInNewContext } from "node:vm";
import { RECOGNISED, useValuesOf } from "../../support/realms.mjs";
import * as scenarios from "./scenarios.mjs";

const { commands, hasDocument } = JSON.parse(readFileSync("given.json", "utf8"));
const TIMEOUT_MS = 120_000;

/** The runners hold an array of another realm to be different, as `instanceof` does. */
const asJson = (value) => JSON.parse(JSON.stringify(value));

test("the environment is the one that was asked for", () => {
  expect("document" in globalThis).toBe(hasDocument);
});

for (const { scenario, args, expected } of commands) {
  // biome-ignore lint/performance/noDynamicNamespaceImportAccess: a test chooses by name.
  const run = () => scenarios[scenario](...args);
  test(scenario, async () => expect(asJson(await run())).toEqual(expected), TIMEOUT_MS);
}

async function checkRealm() {
  const realm = runInNewContext("globalThis", { Blob, File, URL });
  expect(asJson(await useValuesOf(realm))).toEqual(RECOGNISED);
}

test("values of another realm are recognised", checkRealm, TIMEOUT_MS);
