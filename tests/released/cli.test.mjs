// Every command, flag, exit code and JSON key of the command line of 0.1.0.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { root } from "../../scripts/shell.mjs";
import { filesIn, tempFolder } from "../support/kit.mjs";
import { onDisk, serveDuring } from "../support/server.mjs";

const EXIT = { success: 0, failure: 1, wrongUsage: 2, interrupted: 130 };
const FLAGS = {
  info: ["--json"],
  view: ["--port"],
  verify: [],
  rechunk: [
    "--chunks",
    "--shards",
    "--compressor",
    "--format",
    "--max-mem",
    "--temp",
    "--dry-run",
    "--json",
    "--resume",
    "--overwrite",
    "--quiet",
  ],
};
const PLAN_KEYS = ["stages", "peakBytes", "tempBytes"];
const JOB_KEYS = ["version", "shape", "source", "files", "verbatim", "writeEmptyChunks"];
const STAGE_KEYS = [
  "chunks",
  "block",
  "tasks",
  "reads",
  "writes",
  "workers",
  "jobsPerWorker",
  "concurrency",
  "transferBytes",
  "peakBytes",
];
const VALUES = Int32Array.from({ length: 24 }, (_, index) => index + 1);

const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

function start(...args) {
  return spawn(process.execPath, [join(root, manifest.bin["zarr-wasm"]), ...args]);
}

async function outcomeOf(child) {
  const stdout = text(child.stdout);
  const stderr = text(child.stderr);
  const [code] = await once(child, "close");
  return { code, stdout: await stdout, stderr: await stderr };
}

async function exitsWith(code, ...args) {
  const outcome = await outcomeOf(start(...args));
  assert.equal(outcome.code, code, `zarr-wasm ${args.join(" ")}\n${outcome.stderr}`);
  return outcome;
}

const succeeds = (...args) => exitsWith(EXIT.success, ...args);
const newPath = () => join(tempFolder(), "data.zarr");

/** A group on disk with one sharded array, `rain`. */
async function sampleGroup() {
  const path = newPath();
  const group = await zarr.createGroup(path, { attrs: { title: "Survey" } });
  const rain = await group.createArray("rain", {
    shape: [6, 4],
    chunks: [1, 4],
    shards: [2, 4],
    dtype: "int32",
    fillValue: -1,
    dimensionNames: ["time", "x"],
    attrs: { units: "mm" },
  });
  await rain.set(null, VALUES);
  return path;
}

/** Rechunks the sample array with these flags, checks the values, and returns the copy. */
async function rechunked(...flags) {
  const target = newPath();
  await succeeds("rechunk", join(await sampleGroup(), "rain"), target, ...flags);
  const copy = await zarr.openArray(target);
  assert.deepEqual((await copy.get()).data, VALUES);
  return copy;
}

function assertHasKeys(object, keys) {
  const missing = keys.filter((key) => !Object.hasOwn(object, key));
  assert.deepEqual(missing, []);
}

function assertIncludes(object, expected) {
  for (const [key, value] of Object.entries(expected)) assert.deepEqual(object[key], value, key);
}

test("help names every command and flag, and --version prints the version", async () => {
  for (const request of ["--help", "-h", "help"]) {
    const { stdout } = await succeeds(request);
    for (const command of Object.keys(FLAGS)) assert.ok(stdout.includes(command), command);
  }
  for (const [command, flags] of Object.entries(FLAGS)) {
    const { stdout } = await succeeds(command, "--help");
    const listed = stdout.match(/--[\w-]+/g) ?? [];
    for (const flag of flags) assert.ok(listed.includes(flag), `${command} ${flag}`);
  }
  await succeeds("info", "-h");
  assert.equal((await succeeds("--version")).stdout.trim(), manifest.version);
});

test("wrong usage exits with 2, and a failure with 1 and its error code", async () => {
  const source = await sampleGroup();
  await exitsWith(EXIT.wrongUsage);
  await exitsWith(EXIT.wrongUsage, "no-such-command");
  await exitsWith(EXIT.wrongUsage, "info");
  await exitsWith(EXIT.wrongUsage, "info", source, "--no-such-flag");
  await exitsWith(EXIT.wrongUsage, "view", "--port", "many");
  await exitsWith(EXIT.wrongUsage, "rechunk", source, newPath(), "--chunks", "1,x");
  const { stderr } = await exitsWith(EXIT.failure, "info", newPath());
  assert.match(stderr, /NOT_FOUND/);
});

test("info takes a folder, a zip or a URL", async (t) => {
  const folder = await sampleGroup();
  const zip = join(tempFolder(), "data.zip");
  const zipped = await new Response(await zarr.exportZip(folder)).arrayBuffer();
  writeFileSync(zip, new Uint8Array(zipped));
  const server = await serveDuring(t, onDisk({ "/": folder }));
  for (const source of [folder, zip, `${server.url}/rain`]) {
    assert.match((await succeeds("info", source)).stdout, /rain.*int32/);
  }
});

test("info --json describes groups, arrays and unreadable members with the same keys", async () => {
  const source = await sampleGroup();
  const group = JSON.parse((await succeeds("info", source, "--json")).stdout);
  assertIncludes(group, { path: "/", kind: "group", zarrFormat: 3, attrs: { title: "Survey" } });
  assertIncludes(group.members[0], {
    path: "/rain",
    kind: "array",
    zarrFormat: 3,
    shape: [6, 4],
    dtype: "int32",
    chunks: [1, 4],
    shards: [2, 4],
    codecs: JSON.parse(readFileSync(join(source, "rain/zarr.json"), "utf8")).codecs,
    dimensionNames: ["time", "x"],
    fillValue: -1,
    bytes: VALUES.byteLength,
    attrs: { units: "mm" },
  });

  writeFileSync(join(source, "rain/zarr.json"), '{ "zarr_format": 3, "node_type": "array" }');
  const { stdout } = await exitsWith(EXIT.failure, "info", source, "--json");
  const [member] = JSON.parse(stdout).members;
  assertIncludes(member, { path: "/rain", kind: "unreadable" });
  assert.equal(typeof member.error, "string");
});

test("verify exits with 0 for whole data, and with 1 after naming a damaged object", async () => {
  const source = await sampleGroup();
  await succeeds("verify", source);
  truncateSync(join(source, "rain/c/1/0"), 9);
  const { stdout } = await exitsWith(EXIT.failure, "verify", source);
  assert.match(stdout, /CORRUPT_CHUNK.*rain\/c\/1\/0/);
});

test("view serves with or without a source, and exits with 0 when stopped", async (t) => {
  for (const args of [[], [await sampleGroup(), "--port", "0"]]) {
    const child = start("view", ...args);
    t.after(() => child.kill());
    const exit = once(child, "exit");
    const [printed] = await Promise.race([once(child.stdout, "data"), exit]);
    const [url] = /http:\/\/127\.0\.0\.1:\d+\S*/.exec(printed);
    assert.match(await (await fetch(url)).text(), /<!doctype html>/i);
    child.kill("SIGINT");
    assert.equal((await exit)[0], EXIT.success);
  }
});

test("rechunk takes --chunks and --shards by position or by name", async () => {
  assertIncludes(await rechunked("--chunks", "-1,2"), { chunks: [6, 2], shards: null });
  assertIncludes(await rechunked("--chunks=time=3,x=-1"), { chunks: [3, 4] });
  assertIncludes(await rechunked("--chunks", "3,1", "--shards", "3,2"), { shards: [3, 2] });
  assertIncludes(await rechunked("--shards", "time=-1"), { chunks: [1, 4], shards: [6, 4] });
  assertIncludes(await rechunked("--shards", "none"), { chunks: [1, 4], shards: null });
});

test("rechunk takes --format, and --compressor as none, a name, a level or JSON", async () => {
  const compressorOf = async (compressor) => {
    const copy = await rechunked("--shards", "none", "--format", "2", "--compressor", compressor);
    assert.equal(copy.zarrFormat, 2);
    return copy.metadata.compressor;
  };
  assert.equal(await compressorOf("none"), null);
  assertIncludes(await compressorOf("gzip"), { id: "gzip" });
  assertIncludes(await compressorOf("zstd:5"), { id: "zstd", level: 5 });
  assertIncludes(await compressorOf('{"id":"zlib","level":2}'), { id: "zlib", level: 2 });
  assertIncludes(await rechunked("--format", "3"), { zarrFormat: 3 });
});

test("rechunk replaces a target only with --overwrite, and --quiet hides progress", async () => {
  const target = newPath();
  const command = ["rechunk", await sampleGroup(), target, "--chunks"];
  assert.notEqual((await succeeds(...command, "time=3")).stderr, "");
  assert.match((await exitsWith(EXIT.failure, ...command, "time=2")).stderr, /ALREADY_EXISTS/);
  assert.equal((await succeeds(...command, "time=2", "--overwrite", "--quiet")).stderr, "");
  assert.deepEqual((await zarr.openArray(target, { path: "rain" })).chunks, [2, 4]);
});

test("rechunk --dry-run writes nothing, and its JSON has the same keys", async () => {
  const source = await sampleGroup();
  const target = newPath();
  const flags = ["--chunks", "time=3", "--dry-run"];
  assert.match((await succeeds("rechunk", source, target, ...flags)).stdout, /stage 1/);
  const ofGroup = await succeeds("rechunk", source, target, ...flags, "--json");
  const ofArray = await succeeds("rechunk", join(source, "rain"), target, ...flags, "--json");
  assert.ok(!existsSync(target));

  const groupPlan = JSON.parse(ofGroup.stdout);
  assertHasKeys(groupPlan, [...PLAN_KEYS, "arrays"]);
  for (const plan of [groupPlan.arrays.rain, JSON.parse(ofArray.stdout)]) {
    assertHasKeys(plan, [...PLAN_KEYS, "job"]);
    assertHasKeys(plan.job, JOB_KEYS);
    assertHasKeys(plan.stages[0], STAGE_KEYS);
  }
});

test("an interrupt exits with 130, and --resume goes on from what is in --temp", async (t) => {
  const source = newPath();
  const target = newPath();
  const temp = tempFolder();
  const values = Int32Array.from({ length: 100 * 100 }, (_, index) => index + 1);
  const columns = { shape: [100, 100], chunks: [100, 1], dtype: "int32" };
  await (await zarr.createArray(source, columns)).set(null, values);

  // The server interrupts the command when it asks for the last column, and leaves it unanswered.
  const server = await serveDuring(t, onDisk({ "/": source }), ({ key }) => {
    if (key !== "/c/0/99") return undefined;
    child.kill("SIGINT");
    return null;
  });
  const flags = ["--chunks", "1,100", "--max-mem", "16KB", "--temp", temp];
  const child = start("rechunk", server.url, target, ...flags);
  assert.equal((await outcomeOf(child)).code, EXIT.interrupted);
  assert.notDeepEqual(filesIn(temp), []);

  server.quirk = undefined;
  server.log.length = 0;
  await succeeds("rechunk", server.url, target, ...flags, "--resume");
  assert.ok(!server.log.some(({ key }) => key === "/c/0/0"), "the first column was read again");
  assert.deepEqual((await (await zarr.openArray(target)).get()).data, values);
  assert.deepEqual(filesIn(temp), []);
});
