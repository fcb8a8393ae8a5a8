// How the commands that copy, print and compare behave as programs: their errors, their streams,
// and what they leave behind. tests/interop/command-line.test.mjs has Python judge their values.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { root } from "../../scripts/shell.mjs";
import { fails, outcomeOf, runCli, startCli, succeeds } from "../support/cli.mjs";
import { counting, isChunk, tempFolder } from "../support/kit.mjs";
import { serveDuring } from "../support/server.mjs";

const WEATHER = join(root, "examples/weather.zarr");

test("each command has help, and bad input gets one line that names the cause", async () => {
  const help = await succeeds(["--help"]);
  for (const command of ["copy", "get", "stats", "diff", "consolidate", "pyramid"]) {
    assert.match(help, new RegExp(`^  ${command} `, "m"));
    assert.match(await succeeds([command, "--help"]), /--header 'NAME: VALUE'/);
  }
  const cwd = tempFolder();
  for (const [code, message, command] of [
    [2, /--sel takes NAME=VALUE/, "get SOURCE --sel time"],
    [2, /names "lat" twice/, "get SOURCE --isel lat=1 --isel lat=2"],
    [2, /either --csv or --json/, "stats SOURCE --csv --json"],
    [2, /--method takes one of/, "pyramid SOURCE out --method median"],
    [1, /"lat".*absent; the nearest/, "get SOURCE --sel lat=49.123"],
    [1, /"lat" takes positions/, "get SOURCE --isel lat=1.5"],
    [1, /by label and by position/, "get SOURCE --isel lat=1 --sel lat=45.."],
    [1, /rain/, "copy SOURCE out --variables rain"],
    [1, /chunks names "tiem"/, "copy SOURCE out --isel lat=0 --chunks tiem=1"],
    [1, /no dimension "x"/, "copy SOURCE/temperature out --isel x=0"],
    [1, /only to disk/, "copy SOURCE http://127.0.0.1:1/out.zip"],
    [2, /NOT_FOUND/, "diff SOURCE absent"],
  ]) {
    const args = command.split(" ").map((arg) => arg.replace("SOURCE", WEATHER));
    await fails(code, message, args, { cwd });
  }
  assert.deepEqual(readdirSync(cwd), []);
});

test("get starts on a terabyte at once, and stops quietly when its reader leaves", async () => {
  const path = join(tempFolder(), "huge.zarr");
  await zarr.createArray(path, { shape: [1e6, 1e6], chunks: [10, 1e5], dtype: "uint8" });
  const child = startCli(["get", path, "--csv"]);
  const [first] = await once(child.stdout, "data");
  child.stdout.destroy();
  assert.match(String(first), /^dim_0,dim_1,huge.zarr\n0,0,0\n0,1,0\n/);
  assert.deepEqual(await outcomeOf(child), { code: 0, out: "", err: "" });
});

/** Strings are read a chunk's worth at a time, so a small array of them takes several boxes. */
async function manyBoxes(path, chunks) {
  const options = { shape: [3, 1500], chunks, dtype: "string", dimensionNames: ["y", "x"] };
  const array = await zarr.createArray(path, options);
  await array.set(
    null,
    Array.from({ length: 4500 }, (_, index) => `v${index}`),
  );
  return array;
}

test("get and diff keep to C order across the boxes that they read", async () => {
  const cwd = tempFolder();
  await manyBoxes(join(cwd, "a"), [3, 100]);
  const rows = JSON.parse(await succeeds(["get", "a", "--json"], { cwd }));
  const rowAt = (_, index) => ({ y: Math.floor(index / 1500), x: index % 1500, a: `v${index}` });
  assert.deepEqual(rows, Array.from({ length: 4500 }, rowAt));

  const changed = await manyBoxes(join(cwd, "b"), [2, 70]);
  for (const point of [
    [2, 0],
    [0, 1499],
    [1, 700],
  ])
    await changed.set(point, "new");
  const { code, out } = await runCli(["diff", "a", "b", "--limit", "2"], { cwd });
  assert.equal(code, 1);
  assert.deepEqual(out.split("\n").slice(0, -2), [
    "/: 3 of 4500 values differ",
    '  [y=0, x=1499]: "v1499" in A, "new" in B',
    '  [y=1, x=700]: "v2200" in A, "new" in B',
  ]);
});

test("stats joins the boxes of an array that is larger than one", async () => {
  const path = join(tempFolder(), "long.zarr");
  const options = { shape: [9e6], chunks: [1e6], dtype: "float64", fillValue: Number.NaN };
  const array = await zarr.createArray(path, options);
  await array.set([[0, 1, 9e6 - 2, 9e6 - 1]], [1e9 + 1, 1e9 + 3, 1e9 - 3, 1e9 + 7]);
  const [summary] = JSON.parse(await succeeds(["stats", path, "--json"]));
  assert.deepEqual(summary, {
    name: "long.zarr",
    count: 4,
    missing: 9e6 - 4,
    min: 1e9 - 3,
    max: 1e9 + 7,
    mean: 1e9 + 2,
    std: Math.sqrt(13),
  });
});

test("diff tells a difference from trouble, and never passes what it has not compared", async () => {
  const cwd = tempFolder();
  await counting({ shape: [4], chunks: [2] }, join(cwd, "a"));
  await counting({ shape: [2, 2] }, join(cwd, "square"));
  const { code, out } = await runCli(["diff", "a", "square", "--values-only"], { cwd });
  assert.equal(code, 1);
  assert.match(out, /shape: \(4\) in A, \(2, 2\) in B, so the values were not compared/);

  const unread = startCli(["diff", "a", "square"], { cwd });
  unread.stdout.destroy();
  assert.equal((await outcomeOf(unread)).code, 1);

  await counting({ shape: [4], chunks: [2] }, join(cwd, "damaged"));
  writeFileSync(join(cwd, "damaged/c/1"), "no chunk");
  await fails(2, /damaged.c.1/, ["diff", "a", "damaged", "--quiet"], { cwd });
});

test("diff finds an array below a folder that is no group", async () => {
  const cwd = tempFolder();
  for (const name of ["a", "b"]) {
    await zarr.createGroup(join(cwd, name));
    await counting({ shape: [2] }, join(cwd, name, "folder/array"));
    rmSync(join(cwd, name, "folder/zarr.json"), { force: true });
  }
  await (await zarr.openArray(join(cwd, "b/folder/array"))).set([1], 9);
  const { code, out } = await runCli(["diff", "a", "b"], { cwd });
  assert.equal(code, 1);
  assert.match(out, /^\/folder\/array: 1 of 2 values differs\n {2}\[1\]: 1 in A, 9 in B\n/);
});

test("a zip is replaced only with --overwrite, and only by a whole one", async () => {
  const cwd = tempFolder();
  await counting({ shape: [4], chunks: [2] }, join(cwd, "a"));
  writeFileSync(join(cwd, "out.zip"), "old");
  await fails(1, /ALREADY_EXISTS.*--overwrite/, ["copy", "a", "out.zip"], { cwd });
  await succeeds(["copy", "a", "out.zip", "--overwrite"], { cwd });
  await succeeds(["diff", "a", "out.zip", "--storage"], { cwd });
  await fails(1, /is the source/, ["copy", "out.zip", "./out.zip", "--overwrite"], { cwd });

  const whole = readFileSync(join(cwd, "out.zip"));
  writeFileSync(join(cwd, "a/c/1"), "no chunk");
  const recoding = ["copy", "a", "out.zip", "--overwrite", "--quiet", "--compressor", "gzip"];
  await fails(1, /a.c.1/, recoding, { cwd });
  assert.deepEqual(readFileSync(join(cwd, "out.zip")), whole);
  assert.deepEqual(readdirSync(cwd).sort(), ["a", "out.zip"]);
});

test("choosing members of a zip cannot overwrite the folder that holds it", async () => {
  const cwd = tempFolder();
  await counting({ path: "plain", shape: [2] }, join(cwd, "a"));
  await counting({ shape: [2] }, join(cwd, "out"));
  await succeeds(["copy", "a", "out/a.zip"], { cwd });
  const args = ["copy", "out/a.zip", "out", "--variables", "plain", "--overwrite"];
  await fails(1, /remove the target first/, args, { cwd });
  assert.ok(readdirSync(join(cwd, "out")).includes("a.zip"));
});

test("an interrupted copy to a zip leaves nothing behind", async (t) => {
  const cwd = tempFolder();
  const files = new Map();
  await counting({ shape: [4], chunks: [2] }, files);
  let child;
  const server = await serveDuring(t, files, ({ key }) => {
    if (!isChunk(key) || !key.endsWith("1")) return undefined;
    child.kill("SIGINT");
    return null;
  });
  child = startCli(["copy", server.url, "out.zip", "--quiet"], { cwd });
  const { code, err } = await outcomeOf(child);
  assert.deepEqual([code, err], [130, "zarr-wasm: interrupted; no zip was written\n"]);
  assert.deepEqual(readdirSync(cwd), []);
});

/** An array of one dimension that holds `values`. */
async function arrayOf(path, values, options) {
  const array = await zarr.createArray(path, { shape: [values.length], ...options });
  await array.set(null, values);
}

test("durations are printed with their unit, and compared by their length", async () => {
  const cwd = tempFolder();
  const durations = (name, units, dtype, values) => {
    const attrs = { units, dtype: "timedelta64[ns]" };
    return arrayOf(join(cwd, name), values, { dtype, attrs, dimensionNames: ["x"] });
  };
  await durations("hours", "hours", "int64", [36n, -(2n ** 63n), 2n]);
  await durations("days", "days", "float64", [1.5, Number.NaN, 2]);
  const [csv, stats, diff] = await Promise.all([
    succeeds(["get", "hours", "--csv"], { cwd }),
    succeeds(["stats", "hours", "--csv"], { cwd }),
    runCli(["diff", "hours", "days", "--values-only"], { cwd }),
  ]);
  assert.equal(csv, "x,hours\n0,36 h\n1,\n2,2 h\n");
  assert.match(stats, /^hours,2,1,2 h,36 h,19 h,17 h$/m);
  assert.match(diff.out, /1 of 3 values differs\n {2}\[x=2\]: 2 h in A, 2 D in B\n/);
});

test("diff compares the mask attributes of plain arrays across the formats", async () => {
  const cwd = tempFolder();
  for (const zarrFormat of [2, 3]) {
    const attrs = { _FillValue: zarrFormat, missing_value: zarrFormat };
    await arrayOf(join(cwd, `v${zarrFormat}`), [2, 3], { dtype: "int8", zarrFormat, attrs });
  }
  const { code, out } = await runCli(["diff", "v2", "v3"], { cwd });
  assert.equal(code, 1);
  assert.match(out, /"_FillValue": 2 in A, 3 in B\n.*"missing_value": 2 in A, 3 in B/);
});

test("a copy finishes although the reader of its progress has left", async () => {
  const child = startCli(["copy", WEATHER, "out"], { cwd: tempFolder() });
  child.stderr.destroy();
  const [code] = await once(child, "exit");
  assert.equal(code, 0);
});

test("--period lets a western longitude find its place on a grid from 0 to 360", async () => {
  const path = join(tempFolder(), "ring.zarr");
  const v = { dims: ["lon"], data: Int32Array.of(1, 2, 3, 4) };
  await zarr.dataset({ variables: { v }, coords: { lon: [0, 90, 180, 270] } }).save(path);
  const args = ["get", path, "--sel", "lon=-74", "--nearest", "--json"];
  assert.match(await succeeds([...args, "--period", "lon=360"]), /"v": ?4\b/);
  await fails(2, /--period takes a number/, [...args, "--period", "lon=round"]);
});

test("copy writes an .ozx as a zip, and rechunk still writes it as a folder", async () => {
  const cwd = tempFolder();
  await succeeds(["copy", WEATHER, "a.ozx"], { cwd });
  assert.equal(readFileSync(join(cwd, "a.ozx"), "latin1").slice(0, 2), "PK");
  await succeeds(["rechunk", "a.ozx", "b.ozx", "--chunks", "time=1"], { cwd });
  assert.ok(readdirSync(join(cwd, "b.ozx")).includes("zarr.json"));
  assert.match(await succeeds(["diff", WEATHER, "b.ozx"], { cwd }), /no difference/);
});
