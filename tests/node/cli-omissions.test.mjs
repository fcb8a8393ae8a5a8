// The commands must not pass over a part of a store, or a fault in it, and still report success.
import assert from "node:assert/strict";
import { rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { fails, outcomeOf, runCli, startCli, succeeds } from "../support/cli.mjs";
import { counting, tempFolder, values } from "../support/kit.mjs";
import { startViewer } from "../support/viewer.mjs";

/** A group with an array of two chunks at each path. */
async function groupWith(paths) {
  const folder = join(tempFolder(), "in.zarr");
  for (const path of paths) await counting({ path, shape: [4], chunks: [2] }, folder);
  return folder;
}

test("copy takes a member however its path is spelled, and no other", async () => {
  const source = await groupWith(["sub/a", "other"]);
  for (const spelling of ["./sub/a", "sub//a", "sub/./a", "sub\\a", "/sub/a/"]) {
    const target = join(tempFolder(), "out");
    await succeeds(["copy", source, target, "--variables", spelling]);
    assert.deepEqual(await values(await zarr.openArray(join(target, "sub/a"))), [0, 1, 2, 3]);
    await assert.rejects(zarr.openArray(join(target, "other")), { code: "NOT_FOUND" });
  }
});

test("a variable keeps its coordinates however its name is spelled", async () => {
  const cwd = tempFolder();
  const rain = { dims: ["x"], data: Float32Array.of(1, 2) };
  const coords = { x: Int32Array.of(10, 20) };
  await zarr.dataset({ variables: { rain }, coords }).save(join(cwd, "in"));
  const table = await succeeds(["get", "in", "--variables", "rain"], { cwd });
  for (const spelling of ["rain/", "./rain", "rain\\"]) {
    const target = join(tempFolder(), "out");
    await succeeds(["copy", "in", target, "--variables", spelling], { cwd });
    assert.deepEqual(await values(await zarr.openArray(join(target, "x"))), [10, 20]);
    assert.equal(await succeeds(["get", "in", "--variables", spelling], { cwd }), table);
  }
});

test("copy refuses a chosen member that only the consolidated metadata has", async () => {
  const source = await groupWith(["gone"]);
  await (await zarr.openGroup(source)).consolidate();
  rmSync(join(source, "gone"), { recursive: true });
  await fails(1, /NOT_FOUND.*gone/, ["copy", source, tempFolder(), "--variables", "gone"]);
});

test("verify checks the arrays below folders that are no groups", async () => {
  const source = await groupWith(["outer/inner/a"]);
  for (const folder of ["outer", "outer/inner"]) rmSync(join(source, folder, "zarr.json"));
  assert.equal(await succeeds(["verify", source]), "checked 2 objects in 1 array: none damaged\n");
  writeFileSync(join(source, "outer/inner/a/c/1"), "no chunk");
  const { code, out } = await runCli(["verify", source]);
  assert.equal(code, 1);
  assert.match(out, /^CORRUPT_CHUNK: \S+outer\/inner\/a\/c\/1/);
});

test("verify reports damaged consolidated metadata, and still checks the members", async () => {
  const source = await groupWith(["a"]);
  const metadata = { a: { node_type: "nonsense" } };
  const group = {
    zarr_format: 3,
    node_type: "group",
    consolidated_metadata: { kind: "inline", must_understand: false, metadata },
  };
  writeFileSync(join(source, "zarr.json"), JSON.stringify(group));
  const { code, out } = await runCli(["verify", source]);
  assert.equal(code, 1);
  assert.match(out, /^INVALID_METADATA: the members of \/ .*\n.*2 objects in 1 array: 1 damaged/);
});

test("verify does not succeed when its reader leaves before the check has ended", async () => {
  const source = await groupWith(["a", "b"]);
  writeFileSync(join(source, "a/c/0"), "no chunk");
  const child = startCli(["verify", source]);
  child.stdout.destroy();
  assert.equal((await outcomeOf(child)).code, 1);
});

test("view does not call a chunk absent when its file cannot be reached", async (t) => {
  const source = await groupWith(["a"]);
  rmSync(join(source, "a/c/0"));
  symlinkSync("0", join(source, "a/c/0"));
  const url = await startViewer(t, [source]);
  const statusOf = async (key) =>
    (await fetch(new URL(`/store/${key}`, url), { method: "HEAD" })).status;
  const keys = ["a/c/0", "a/c/1", "a/c/2", "a/c/1/0"];
  assert.deepEqual(await Promise.all(keys.map(statusOf)), [502, 200, 404, 404]);
});

test("info and diff show the step of a time that counts in several units", async () => {
  const cwd = tempFolder();
  for (const unit of ["10s", "s"]) {
    const options = { shape: [0], chunks: [1], dtype: `<M8[${unit}]`, zarrFormat: 2 };
    await zarr.createArray(join(cwd, unit), options);
  }
  assert.match(await succeeds(["info", "10s"], { cwd }), /datetime64\[10s\]/);
  const { out } = await runCli(["diff", "10s", "s"], { cwd });
  assert.match(out, /data type: \S+\[10s\] in A, \S+\[s\] in B/);
});
