// A group's copy has all that the group holds, or says what it lacks.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import * as zarr from "zarr-wasm";
import { root } from "../../scripts/shell.mjs";
import {
  counting,
  decodeJson,
  encodeJson,
  filesIn,
  refuses,
  spyStore,
  tempFolder,
  values,
} from "../support/kit.mjs";

const SIDE_FILES = [
  "README",
  "notes.zarr-wasm.txt",
  "OME/METADATA.ome.xml",
  "shapes/parts.parquet/0",
  "shapes/empty",
  "image/stats.json",
  "image/c/notes.txt",
  "raw/a/b/c/deep.bin",
  "raw/broken/zarr.json",
];
const OWN_FILES = [
  ".zarr-wasm.done.3",
  "image/.abc123.zarr-wasm-tmp",
  "image/.c.zarr-wasm-lock/claim/staged",
  "zarr-wasm-temp-abc123/stage/0.0",
];

const contentOf = (key) => new TextEncoder().encode(key.endsWith("empty") ? "" : `all of ${key}`);
const patterned = (length) => Uint8Array.from({ length }, (_, index) => index % 251);

/** A group with the array "image", the group "shapes", and nodes below the plain folder "raw". */
async function hierarchy(zarrFormat = 3) {
  const store = new Map();
  for (const path of ["image", "raw/lone", "raw/inner/member"]) {
    await counting({ path, shape: [4], chunks: [2], zarrFormat }, store);
  }
  await zarr.createGroup(store, { path: "shapes", zarrFormat });
  for (const name of ["zarr.json", ".zgroup", ".zattrs"]) store.delete(`/raw/${name}`);
  for (const key of [...SIDE_FILES, ...OWN_FILES]) store.set(`/${key}`, contentOf(key));
  return store;
}

function toFolder(store) {
  const folder = tempFolder();
  for (const [key, bytes] of store) {
    mkdirSync(join(folder, key, ".."), { recursive: true });
    writeFileSync(join(folder, key), bytes);
  }
  return folder;
}

async function assertWhole(store) {
  for (const key of SIDE_FILES) assert.deepEqual(await store.get(`/${key}`), contentOf(key), key);
  for (const key of OWN_FILES) assert.equal(await store.get(`/${key}`), undefined, key);
  for (const path of ["image", "raw/lone", "raw/inner/member"]) {
    assert.deepEqual(await values(await zarr.openArray(store, { path })), [0, 1, 2, 3], path);
  }
}

async function warningsOfCopy(source, target, options) {
  const warnings = [];
  await zarr.copy(source, target, { ...options, onWarning: (text) => warnings.push(text) });
  return warnings;
}

test("side files and nodes below a plain folder are copied, between any stores", async () => {
  for (const zarrFormat of [2, 3]) {
    const files = await hierarchy(zarrFormat);
    for (const source of [files, spyStore(files), toFolder(files)]) {
      for (const target of [new Map(), new zarr.FileSystemStore(tempFolder())]) {
        const options = { zarrFormat: 5 - zarrFormat, chunks: [4] };
        assert.deepEqual(await warningsOfCopy(source, target, options), []);
        await assertWhole(target);
        const member = await zarr.openArray(target, { path: "raw/inner/member" });
        assert.deepEqual([member.zarrFormat, member.chunks], [5 - zarrFormat, [4]]);
        await refuses(zarr.open(target, { path: "raw" }), "NOT_FOUND");
      }
    }
  }
});

test("consolidated metadata gains the members that it lacked, and stays where it was", async () => {
  for (const zarrFormat of [2, 3]) {
    const source = await hierarchy(zarrFormat);
    await (await zarr.openGroup(source, { path: "raw/inner" })).consolidate();
    await (await zarr.openGroup(source)).consolidate();
    const stale = new Map([...source].filter(([key]) => /^\/(zarr.json|.zmetadata)$/.test(key)));
    await counting({ path: "late", shape: [2], zarrFormat }, source);
    const target = new Map();
    await zarr.copy(new Map([...source, ...stale]), target, { zarrFormat: 3 });
    const listed = (key) => Object.keys(decodeJson(target.get(key)).consolidated_metadata.metadata);
    assert.deepEqual(listed("/zarr.json"), ["image", "late", "shapes"]);
    assert.deepEqual(listed("/raw/inner/zarr.json"), ["member"]);
    assert.deepEqual(await values(await zarr.openArray(target, { path: "late" })), [0, 1]);
  }
});

test("what is left out is reported", async () => {
  const source = await hierarchy();
  source.set("/image/0.0", Uint8Array.of(1));
  source.set("/zmetadata", encodeJson({}));
  const record = { version: 1, id: "abc", job: "", source: null, members: [] };
  source.set("/half/.zarr-wasm.copy", encodeJson(record));
  source.set("/half/c/0", Uint8Array.of(1));
  const target = new Map();
  const warnings = await warningsOfCopy(source, target, { chunks: [1] });
  assert.equal(warnings.length, 3);
  assert.match(warnings.join("\n"), /half.*unfinished.*\n.*image\/0\.0.*\n.*zmetadata/);
  assert.ok(!["/image/0.0", "/zmetadata", "/half/c/0"].some((key) => target.has(key)));
  await assertWhole(target);

  const unchanged = new Map();
  await warningsOfCopy(source, unchanged);
  assert.ok(unchanged.has("/zmetadata"));
});

test("a source that cannot list is copied with a warning, by default on the console", async (t) => {
  const files = await hierarchy();
  await (await zarr.openGroup(files)).consolidate();
  const warn = t.mock.method(console, "warn", () => {});
  const copy = await zarr.copy({ get: (key) => files.get(key) }, new Map());
  assert.deepEqual(await values(await copy.openArray("image")), [0, 1, 2, 3]);
  assert.equal(warn.mock.callCount(), 1);
  assert.match(warn.mock.calls[0].arguments[0], /no other files.*cannot list/);
});

test("a large file goes to disk in pieces, and elsewhere whole or not at all", async () => {
  const files = await hierarchy();
  const large = patterned(3_000_000);
  files.set("/shapes/large", large);
  const source = spyStore(files);
  const folder = tempFolder();
  await zarr.copy(source, folder, { maxMem: 1_000_000 });
  assert.ok(readFileSync(join(folder, "shapes/large")).equals(large));
  const reads = source.log.filter(({ key }) => key === "/shapes/large");
  assert.ok(reads.every(({ kind, args }) => kind === "getRange" && args[0].length < 500_000));
  assert.ok(!filesIn(folder).some((name) => name.endsWith("zarr-wasm-tmp")));

  const target = new Map();
  await refuses(zarr.copy(source, target, { maxMem: 5_999_998 }), "LIMIT_EXCEEDED", /large/);
  assert.equal(target.size, 0);
  await zarr.copy(source, target, { maxMem: 6_000_000 });
  assert.deepEqual(target.get("/shapes/large"), large);
});

test("a copy that replaces a group on disk brings its side files, and none of the old", async () => {
  const old = await hierarchy();
  old.set("/shapes/outdated", Uint8Array.of(1));
  const folder = tempFolder();
  await zarr.copy(old, folder);
  const source = await hierarchy();
  const large = patterned(300_000);
  source.set("/shapes/large", large);
  await zarr.copy(source, folder, { overwrite: true, maxMem: 200_000 });
  await assertWhole(new zarr.FileSystemStore(folder));
  assert.ok(readFileSync(join(folder, "shapes/large")).equals(large));
  assert.ok(!filesIn(folder).includes("shapes/outdated"));
});

test("links are followed, and one to nothing or in a circle is reported", async () => {
  const source = toFolder(await hierarchy());
  const outside = toFolder(new Map([["/folder/file", Uint8Array.of(7)]]));
  symlinkSync(join(outside, "folder"), join(source, "linked"));
  symlinkSync(join(outside, "folder/file"), join(source, "shapes/annexed"));
  const target = new Map();
  await zarr.copy(source, target);
  for (const key of ["/linked/file", "/shapes/annexed"])
    assert.deepEqual([...target.get(key)], [7]);

  symlinkSync(join(outside, "gone"), join(source, "dangling"));
  symlinkSync(source, join(source, "shapes/loop"));
  symlinkSync("itself", join(source, "itself"));
  const second = new Map();
  const warnings = (await warningsOfCopy(source, second)).sort();
  assert.equal(warnings.length, 3);
  assert.match(warnings[0], /dangling is left out, as it is a link to nothing/);
  assert.match(warnings[1], /itself is left out, .* in a circle/);
  assert.match(warnings[2], /loop is left out, .* in a circle/);
  assert.deepEqual(second, target);
});

/** A target whose copy of `source` has failed at its `failingWrite`th write. */
async function interrupted(source, failingWrite) {
  let writes = 0;
  const target = spyStore(new Map(), ({ kind }) => {
    if (kind === "set" && ++writes >= failingWrite) throw new Error("the disk is full");
  });
  await refuses(zarr.copy(source, target), "STORE_FAILED");
  await refuses(zarr.open(target.map), "NOT_FOUND");
  return target.map;
}

test("an interrupted copy resumes without writing a file again, and counts them all", async () => {
  const source = await hierarchy();
  for (const failingWrite of [3, 8, 14, 20]) {
    const left = await interrupted(source, failingWrite);
    const target = spyStore(new Map(left));
    let last;
    const onProgress = (progress) => {
      last = progress;
    };
    await zarr.copy(source, target, { resume: true, onProgress });
    await assertWhole(target);
    const again = target.log.filter(({ kind, key }) => kind === "set" && left.has(key));
    assert.deepEqual(
      again.filter(({ key }) => SIDE_FILES.includes(key.slice(1))),
      [],
    );
    const total = SIDE_FILES.length + 6;
    assert.deepEqual(last, { done: total, total });
  }
});

test("an interrupted copy can be made afresh, or replaced without a trace", async () => {
  const source = await hierarchy();
  const again = await interrupted(source, 20);
  await zarr.copy(source, again);
  await assertWhole(again);

  const replaced = await interrupted(source, 20);
  await zarr.copy(await zarr.createGroup(new Map()), replaced, { overwrite: true });
  assert.deepEqual([...replaced.keys()], ["/zarr.json"]);
});

test("a copy that lacks a side file is not taken for a finished one", async () => {
  const source = await hierarchy();
  const target = new Map();
  await zarr.copy(source, target);
  await zarr.copy(source, target, { resume: true });
  target.delete("/README");
  await refuses(zarr.copy(source, target, { resume: true }), "ALREADY_EXISTS");
});

test("a zip's side files are copied too", async () => {
  const zip = await new Response(await zarr.exportZip(await hierarchy())).bytes();
  const path = join(tempFolder(), "source.zip");
  writeFileSync(path, zip);
  const target = new Map();
  assert.deepEqual(await warningsOfCopy(path, target, { maxMem: "1MB" }), []);
  await assertWhole(target);
});

test("the command line copies side files, and prints what it leaves out", async () => {
  const files = await hierarchy();
  files.set("/image/0.0", Uint8Array.of(1));
  const target = join(tempFolder(), "copy");
  const args = ["dist/cli.js", "rechunk", toFolder(files), target, "--format", "2", "--quiet"];
  const { stderr } = await promisify(execFile)(process.execPath, args, { cwd: root });
  assert.match(stderr, /^zarr-wasm: .*image\/0\.0 is left out/);
  await assertWhole(new zarr.FileSystemStore(target));
});
