// The tests of a runtime that runs as a program and has a disk.
import assert from "node:assert/strict";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { QUIET_ENV } from "../../scripts/runtimes.mjs";
import { runProgram, tempFolder } from "../support/kit.mjs";
import {
  checkConformance,
  checkParallelWriters,
  checkReading,
  checkWorkers,
  checkWriting,
  httpPlaces,
  ONE_STORE_SCENARIOS,
} from "./checks.mjs";
import { resultOf, startGuests, startProgram } from "./host.mjs";

/** `optionsFor(folder)` gives the program's own arguments. It writes only below that folder. */
export async function checkProgram(name, program, optionsFor = () => []) {
  const folder = tempFolder();
  const env = { TMPDIR: join(folder, "temp") };
  mkdirSync(env.TMPDIR);
  let count = 0;
  const newFolder = () => ({ kind: "folder", name: join(folder, `${count++}.zarr`) });
  const newUrl = await httpPlaces();
  const runtime = await startGuests((url) => {
    const args = [...optionsFor(folder), "tests/runtimes/guest/main.mjs", url];
    return [startProgram(program, args, { env }), startProgram(program, args, { env })];
  });

  checkReading(name, runtime);
  checkWriting(`${name}, on disk`, runtime, newFolder);
  checkWorkers(`${name}, on disk`, runtime, newFolder);
  checkParallelWriters(`${name}, on disk`, runtime, newFolder);
  checkConformance(`${name}, over HTTP`, runtime, newUrl);
  checkWorkers(`${name}, over HTTP`, runtime, newUrl);
}

/**
 * `optionsFor(store)` gives the arguments of a program that may use only the folder of one store,
 * and neither the folders above it, the temporary folder nor the environment.
 */
export function checkSandbox(name, program, optionsFor) {
  for (const { scenario, behaviour, expected } of ONE_STORE_SCENARIOS) {
    test(`${name}: ${behaviour}, with permission for only its folder`, async () => {
      const store = join(tempFolder(), "store");
      mkdirSync(store);
      const command = { scenario, args: [{ kind: "folder", name: store }] };
      const args = [...optionsFor(store), "tests/runtimes/guest/once.mjs", JSON.stringify(command)];
      const printed = await runProgram(program, args, {
        env: { ...QUIET_ENV, HOME: tempFolder() },
      });
      assert.deepEqual(resultOf(JSON.parse(printed)), expected);
    });
  }
}
