import assert from "node:assert/strict";
import { cpSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../../scripts/shell.mjs";
import { runProgram, tempFolder } from "../support/kit.mjs";

/** A new repository of the work tree as it is now, committed or not. */
async function snapshotRepository() {
  const repository = tempFolder();
  const listOptions = ["-z", "--cached", "--others", "--exclude-standard"];
  const listing = await runProgram("git", ["ls-files", ...listOptions]);
  const files = listing.split("\0").filter((file) => file && existsSync(join(root, file)));
  for (const file of files) cpSync(join(root, file), join(repository, file));

  const git = (...args) => runProgram("git", args, { cwd: repository });
  await git("init", "-q");
  await git("add", "-A");
  await git("-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-qm", "Snapshot");
  return repository;
}

test("it builds, installs and runs from a git URL", async () => {
  const repository = await snapshotRepository();
  const app = tempFolder();
  writeFileSync(join(app, "package.json"), '{ "type": "module" }');
  // Sharing the target folder saves compiling the wasm again, provided that the repository has all
  // its sources.
  const env = {
    ...process.env,
    CARGO_TARGET_DIR: process.env.CARGO_TARGET_DIR ?? join(root, "target"),
  };
  await runProgram("npm", ["install", "--no-audit", `git+file://${repository}`], { cwd: app, env });

  const script = `
    import { openArray } from "zarr-wasm";
    const array = await openArray(process.argv[1]);
    console.log(await array.get([0]));`;
  const args = ["--input-type=module", "-e", script, join(root, "examples/weather.zarr/lat")];
  assert.equal(await runProgram(process.execPath, args, { cwd: app }), "60\n");
});
