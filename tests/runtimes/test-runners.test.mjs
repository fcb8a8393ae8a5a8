// Jest and Vitest, set up as the manual says, in an app that has the package installed.
import assert from "node:assert/strict";
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
  NEWEST_NODE,
  nodePath,
  QUIET_ENV,
  toolPackages,
  toolPath,
} from "../../scripts/runtimes.mjs";
import { root } from "../../scripts/shell.mjs";
import { samplesOf } from "../package/samples.mjs";
import { runProgram, tempFolder } from "../support/kit.mjs";
import { httpPlaces, ONE_STORE_SCENARIOS } from "./checks.mjs";

const SPEC = "tests/runtimes/guest/runner.spec.mjs";
const APP_FILES = [
  SPEC,
  "tests/runtimes/guest/scenarios.mjs",
  "tests/corpus/check.mjs",
  "tests/support/conformance.mjs",
  "tests/support/realms.mjs",
  "examples/weather.zarr",
];

const app = tempFolder();
const installed = join(app, "node_modules/zarr-wasm");
mkdirSync(installed, { recursive: true });
for (const name of ["package.json", "dist"]) {
  cpSync(join(root, name), join(installed, name), { recursive: true });
}
for (const name of ["jest-environment-jsdom", "jsdom", "vitest"]) {
  symlinkSync(join(toolPackages(), name), join(app, "node_modules", name));
}
for (const path of APP_FILES) cpSync(join(root, path), join(app, path), { recursive: true });
writeFileSync(join(app, "package.json"), '{ "type": "module" }');
const [environment] = samplesOf(readFileSync(join(root, "docs/runtimes.md"), "utf8"), "js jest");
writeFileSync(join(app, "jsdom-environment.mjs"), environment);

const newUrl = await httpPlaces();

function newCommands() {
  const newFolder = () => ({ kind: "folder", name: tempFolder() });
  const inWorkers = { isRight: true, usedWorkers: true };
  return [
    ...ONE_STORE_SCENARIOS.map((own) => ({ ...own, args: [newFolder()] })),
    { scenario: "conform", args: [newFolder()], expected: "conforms" },
    { scenario: "conform", args: [newUrl()], expected: "conforms" },
    {
      scenario: "writeAndReadInWorkers",
      args: [{ kind: "memory" }],
      expected: { write: inWorkers, read: inWorkers },
    },
  ];
}

const JEST = ["--experimental-vm-modules", toolPath("jest"), "--json", "--no-cache"];
const VITEST = [
  toolPath("vitest"),
  "run",
  "--globals",
  "--reporter=json",
  "--reporter=default",
  "--no-cache",
];
const RUNS = {
  "Jest in node": [...JEST, "--env=node"],
  "Jest in jsdom": [...JEST, "--env=./jsdom-environment.mjs"],
  "Vitest in node": [...VITEST, "--environment=node"],
  "Vitest in jsdom": [...VITEST, "--environment=jsdom"],
};

for (const [name, args] of Object.entries(RUNS)) {
  test(`a user's tests pass under ${name}`, async () => {
    const commands = newCommands();
    const given = { commands, hasDocument: name.endsWith("jsdom") };
    writeFileSync(join(app, "given.json"), JSON.stringify(given));
    const options = { cwd: app, env: { ...QUIET_ENV, TMPDIR: tempFolder() } };
    await runProgram(nodePath(NEWEST_NODE), [...args, "--outputFile=report.json"], options);
    const report = JSON.parse(readFileSync(join(app, "report.json"), "utf8"));
    assert.equal(report.numPassedTests, commands.length + 2);
  });
}
