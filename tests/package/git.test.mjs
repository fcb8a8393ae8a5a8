import assert from "node:assert/strict";
import { cpSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../../scripts/shell.mjs";
import { runProgram, tempFolder } from "../support/kit.mjs";

test("it builds, installs and runs from a git URL", async () => {
  // A repository of the work tree as it is now, committed or not.
  const [repository, app] = [tempFolder(), tempFolder()];
  const files = (
    await runProgram("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"])
  ).split("\0");
  for (const file of files.filter((name) => name && existsSync(join(root, name))))
    cpSync(join(root, file), join(repository, file));
  const identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"];
  for (const args of [
    ["init", "-q"],
    ["add", "-A"],
    [...identity, "commit", "-qm", "Snapshot"],
  ])
    await runProgram("git", args, { cwd: repository });

  writeFileSync(join(app, "package.json"), '{ "type": "module" }');
  // Sharing the target folder saves compiling the wasm again, provided that the repository has all its sources.
  const env = {
    ...process.env,
    CARGO_TARGET_DIR: process.env.CARGO_TARGET_DIR ?? join(root, "target"),
  };
  await runProgram("npm", ["install", "--no-audit", `git+file://${repository}`], { cwd: app, env });
  const code = `import { openArray } from "zarr-wasm"; console.log(await (await openArray(process.argv[1])).get([0]))`;
  assert.equal(
    await runProgram(
      process.execPath,
      ["--input-type=module", "-e", code, join(root, "examples/weather.zarr/lat")],
      {
        cwd: app,
      },
    ),
    "60\n",
  );
});
