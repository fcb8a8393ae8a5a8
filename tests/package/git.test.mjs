import assert from "node:assert/strict";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../../scripts/shell.mjs";
import { runProgram, tempFolder } from "../support/kit.mjs";
import { promisedLines, samplesOf } from "./samples.mjs";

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

test("it builds and installs from a git URL, and runs the README's first example", async () => {
  const repository = await snapshotRepository();
  const app = tempFolder();
  writeFileSync(join(app, "package.json"), '{ "type": "module" }');
  // Sharing the target folder saves compiling the wasm again, provided that the repository has all
  // its sources.
  const env = {
    ...process.env,
    CARGO_TARGET_DIR: process.env.CARGO_TARGET_DIR ?? join(root, "target"),
  };
  const install = ["install", "--no-audit", "--prefer-offline", `git+file://${repository}`];
  await runProgram("npm", install, { cwd: app, env });

  const [code] = samplesOf(readFileSync(join(root, "README.md"), "utf8"), "js");
  const args = ["--input-type=module", "-e", code];
  const printed = await runProgram(process.execPath, args, { cwd: app });
  assert.equal(printed, `${promisedLines(code).join("\n")}\n`);
});
