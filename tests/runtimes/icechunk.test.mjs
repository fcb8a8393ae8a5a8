// Repositories that Python's Icechunk writes, read through the store of its JavaScript package.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { KERCHUNK_REQUIREMENTS, python } from "../../scripts/python.mjs";
import { QUIET_ENV, toolPackages } from "../../scripts/runtimes.mjs";
import { root } from "../../scripts/shell.mjs";
import { promisedLines, samplesOf } from "../package/samples.mjs";
import { count, runProgram, tempFolder } from "../support/kit.mjs";
import { onDisk, serve } from "../support/server.mjs";

const folder = tempFolder();
await runProgram(python(KERCHUNK_REQUIREMENTS), ["tests/runtimes/make_icechunk.py", folder]);
const server = await serve(onDisk({ "/rain.icechunk/": join(folder, "format-2"), "/": folder }));
after(server.close);

const app = tempFolder();
mkdirSync(join(app, "node_modules"));
symlinkSync(root, join(app, "node_modules/zarr-wasm"));
symlinkSync(join(toolPackages(), "@earthmover"), join(app, "node_modules/@earthmover"));

/** Runs a module with Icechunk's wasm build, which browsers get too, and returns what it prints. */
function runWithIcechunk(code, ...args) {
  // Icechunk's fetch storage would keep the process alive.
  const exit = 'process.stdout.write("", () => process.exit());';
  writeFileSync(join(app, "main.mjs"), `${code}\n${exit}`);
  const env = { ...QUIET_ENV, NAPI_RS_FORCE_WASI: "error" };
  return runProgram(process.execPath, ["main.mjs", ...args], { cwd: app, env });
}

for (const name of ["format-1", "format-2"]) {
  test(`a repository of ${name} reads by position, by label and by tag, and is copied`, async () => {
    const code = readFileSync(join(root, "tests/runtimes/guest/icechunk.mjs"), "utf8");
    assert.deepEqual(JSON.parse(await runWithIcechunk(code, `${server.url}/${name}`)), {
      attrs: { title: "Rain" },
      members: ["inner", "rain", "time"],
      inner: [0, 1, 2, 3],
      absent: "NOT_FOUND",
      element: 25 * 50 + 33,
      whole: [...count(2000)],
      day: [...count(150).subarray(100)],
      tagged: [...count(1000), ...Array(1000).fill(-1)],
      copied: [...count(2000)],
    });
  });
}

test("the manual's sample runs, and prints what it says", async () => {
  const [code] = samplesOf(readFileSync(join(root, "docs/stores.md"), "utf8"), "js icechunk");
  const printed = await runWithIcechunk(code.replace("https://example.org", server.url));
  assert.equal(printed, `${promisedLines(code).join("\n")}\n`);
});
