// A program written against the declarations of 0.1.0 still compiles.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { localTool } from "../../scripts/shell.mjs";

test("a program that uses every type, option and overload of 0.1.0 compiles strictly", () => {
  const project = fileURLToPath(new URL("types", import.meta.url));
  const compiler = spawnSync(localTool("tsc"), ["--project", project], { encoding: "utf8" });
  assert.equal(compiler.status, 0, `${compiler.stdout}${compiler.stderr}`);
});
