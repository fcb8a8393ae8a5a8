// An overwrite spares what is not the node's: other files, its own source, and other names.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { count, encodeJson, refuses, runProgram, values } from "../support/kit.mjs";
import {
  arrayOf,
  contentOf,
  datasetOf,
  entriesIn,
  freshPath,
  opaque,
  valuesAt,
  writeFiles,
} from "../support/overwrite.mjs";

const overwrite = true;
const DOCUMENTS = ["thesis.txt", "2023", "photos/2021/1", "c/main.c", "v/notes.txt"];

function assertIntact(folder, paths) {
  for (const path of paths) assert.equal(fs.readFileSync(join(folder, path), "utf8"), path);
}

const FOLDERS = {
  "on disk": (folder) => folder,
  "behind a wrapper": (folder) => opaque(new zarr.FileSystemStore(folder)),
};

for (const [name, storeAt] of Object.entries(FOLDERS)) {
  test(`a folder of documents ${name} survives any series of overwrites`, async () => {
    const folder = freshPath();
    const target = storeAt(folder);
    writeFiles(folder, DOCUMENTS);
    await arrayOf([5], join(folder, "experiment.zarr"));
    const source = await arrayOf([1, 2]);
    const steps = [
      () => zarr.copy(source, target, { overwrite }),
      () => zarr.createArray(target, { shape: [1], dtype: "int8", overwrite }),
      () => datasetOf([1], ["v", "w"]).save(target, { overwrite }),
      () => zarr.createGroup(target, { zarrFormat: 2, overwrite }),
    ];
    const added = [];
    for (const [index, step] of [0, 0, 1, 2, 2, 3, 2, 0, 3].entries()) {
      await steps[step]();
      assertIntact(folder, [...DOCUMENTS, ...added]);
      assert.deepEqual(await valuesAt(folder, "experiment.zarr"), [5]);
      added.push(`later-${index}.txt`);
      writeFiles(folder, added.slice(-1));
    }
    const others = entriesIn(folder).filter((path) => /zarr\.json$|^w|c\/\d/.test(path));
    assert.deepEqual(others, ["experiment.zarr/c/0", "experiment.zarr/zarr.json"]);
  });

  test(`an unfinished copy ${name} does not put documents at risk`, async () => {
    const folder = freshPath();
    const target = storeAt(folder);
    writeFiles(folder, DOCUMENTS);
    const source = await arrayOf([1, 2, 3]);
    const onProgress = () => assert.fail("stopped");
    await assert.rejects(zarr.copy(source, target, { onProgress }), /stopped/);
    await assert.rejects(datasetOf([1]).save(target, { onProgress, overwrite }), /stopped/);
    await zarr.createGroup(target, { overwrite });
    assertIntact(folder, DOCUMENTS);
  });
}

test("among documents, a copy replaces its own side files and no document", async () => {
  const source = freshPath();
  const folder = freshPath();
  await datasetOf([1]).save(source);
  writeFiles(source, ["table/part-0", "table/part-1"]);
  writeFiles(folder, DOCUMENTS);
  await zarr.copy(source, folder);
  fs.rmSync(join(source, "table/part-1"));
  await zarr.copy(source, folder, { overwrite });
  assert.deepEqual(entriesIn(join(folder, "table")), ["part-0"]);

  fs.writeFileSync(join(source, "thesis.txt"), "somebody else's");
  await refuses(zarr.copy(source, folder, { overwrite }), "ALREADY_EXISTS", /thesis\.txt/);
  assertIntact(folder, [...DOCUMENTS, "table/part-0"]);
});

test("a group that was made among documents deletes only Zarr's files", async () => {
  const folder = freshPath();
  writeFiles(folder, DOCUMENTS);
  await arrayOf([1], folder, { path: "v" });
  await arrayOf([2], folder, { path: "g/a" });
  const root = await zarr.openGroup(folder);
  await refuses(root.delete("photos"), "NOT_FOUND");
  await root.delete("v");
  await root.delete("g");
  assertIntact(folder, DOCUMENTS);
  assert.deepEqual(await root.members(), []);
});

test("files that would be taken for metadata or chunks, among others, are refused", async () => {
  const settings = freshPath();
  writeFiles(settings, ["thesis.txt"]);
  fs.writeFileSync(join(settings, "zarr.json"), '{"my":"settings"}');
  await refuses(zarr.createGroup(settings, { overwrite }), "ALREADY_EXISTS", /thesis\.txt/);
  assert.deepEqual(entriesIn(settings), ["thesis.txt", "zarr.json"]);

  const years = freshPath();
  writeFiles(years, DOCUMENTS);
  const options = { shape: [1], dtype: "int8", zarrFormat: 2, overwrite };
  await refuses(zarr.createArray(years, options), "ALREADY_EXISTS", /2023 would read as a chunk/);
  assertIntact(years, DOCUMENTS);
});

test("a real group goes with its side files, and litter is never in the way", async () => {
  const folder = freshPath();
  writeFiles(folder, [".DS_Store"]);
  await datasetOf([1], ["old"]).save(folder);
  writeFiles(folder, ["OME/METADATA.ome.xml", "old/Thumbs.db"]);
  await arrayOf([1], folder, { overwrite });
  assert.deepEqual(entriesIn(folder), ["c", "c/0", "zarr.json"]);

  writeFiles(folder, ["zarr.json", "c/.DS_Store"]);
  await zarr.createGroup(folder, { overwrite });
  assert.deepEqual(entriesIn(folder), ["zarr.json"]);
});

test("overwrite clears what is left of an array that lost its metadata", async () => {
  const folder = freshPath();
  await arrayOf([1, 2], folder, { zarrFormat: 2, attrs: { old: true } });
  fs.rmSync(join(folder, ".zarray"));
  const options = { shape: [2], chunks: [1], dtype: "int32", zarrFormat: 2, overwrite };
  await zarr.createArray(folder, options);
  const array = await zarr.openArray(folder);
  assert.deepEqual([await values(array), array.attrs], [[0, 0], {}]);
});

test("only the link goes, wherever a replaced node links to", async () => {
  for (const storeAt of Object.values(FOLDERS)) {
    const source = freshPath();
    const target = freshPath();
    const disk = freshPath();
    await datasetOf([1, 2]).save(source);
    await zarr.createGroup(target);
    fs.symlinkSync(join(source, "v"), join(target, "v"));
    await zarr.rechunk(source, storeAt(target), { chunks: { x: 1 }, overwrite });
    assert.deepEqual(entriesIn(join(source, "v")), ["c", "c/0", "zarr.json"]);

    fs.renameSync(join(target, "v/c"), disk);
    fs.symlinkSync(disk, join(target, "v/c"));
    await zarr.copy(await arrayOf([7, 0]), storeAt(target), { path: "v", overwrite });
    assert.deepEqual(
      [await valuesAt(target, "v"), entriesIn(disk)],
      [
        [7, 0],
        ["0", "1"],
      ],
    );
  }
});

test("a source that needs anything in the target is refused, however it gets there", async () => {
  const target = freshPath();
  await zarr.createGroup(target);
  await arrayOf([1, 2], target, { path: "a", compressor: null });
  const files = new zarr.FileSystemStore(target);
  const metadata = fs.readFileSync(join(target, "a/zarr.json"), "utf8");
  const linking = (path, destination) => {
    const folder = freshPath();
    fs.mkdirSync(join(folder, path, ".."), { recursive: true });
    fs.writeFileSync(join(folder, "zarr.json"), metadata);
    fs.symlinkSync(destination, join(folder, path));
    return folder;
  };
  const outside = freshPath();
  await arrayOf([3], outside);
  fs.symlinkSync(outside, join(target, "link"));
  const zip = new Uint8Array(await new Response(await zarr.exportZip(outside)).arrayBuffer());
  fs.writeFileSync(join(target, "backup.zip"), zip);
  const zipLink = freshPath("link.zip");
  fs.symlinkSync(join(target, "backup.zip"), zipLink);
  const references = { "zarr.json": metadata, "c/1": [join(target, "a/c/1")] };
  fs.writeFileSync(join(target, "refs.json"), encodeJson({ "zarr.json": metadata }));
  const referring = new zarr.ReferenceStore(references, { allowLocalFiles: true });
  const inside = await zarr.openArray(target, { path: "a" });
  const before = entriesIn(target);

  for (const source of [
    linking("c", join(target, "a/c")),
    linking("c/1", join(target, "a/c/1")),
    linking("c", join(target, "link/c")),
    join(target, "link"),
    join(target, "backup.zip"),
    zipLink,
    referring,
    new zarr.CachedStore(referring, new Map()),
    new zarr.ReferenceStore(join(target, "refs.json")),
    new zarr.CachedStore(new zarr.FileSystemStore(join(target, "a")), new Map()),
    opaque(files, "/a"),
    zarr.concat([await arrayOf([0]), inside.view([zarr.slice(1, 2)])], 0),
  ]) {
    await refuses(zarr.copy(source, target, { overwrite }), "INVALID_VALUE", /overlaps the source/);
  }
  const referred = datasetOf(await zarr.openArray(referring));
  await refuses(referred.save(target, { overwrite }), "INVALID_VALUE", /overlaps the source/);
  assert.deepEqual([entriesIn(target), await values(inside)], [before, [1, 2]]);
});

test("a copy writes nothing through a link into its source", async () => {
  const source = freshPath();
  const target = freshPath();
  await arrayOf([0, 0], source);
  fs.mkdirSync(join(source, "c"));
  fs.mkdirSync(target);
  fs.symlinkSync(join(source, "c"), join(target, "c"));
  const copying = zarr.copy(source, target, { writeEmptyChunks: true });
  await refuses(copying, "INVALID_VALUE", /overlaps the source/);
  assert.deepEqual(entriesIn(source), ["c", "zarr.json"]);
});

test("a dataset that is written into itself is refused as a region, and appended right", async () => {
  const folder = freshPath();
  const length = 4096;
  const m = { dims: ["x"], data: count(length) };
  const variables = { v: { dims: ["t"], data: [1] }, m };
  await zarr.dataset({ variables }).save(folder, { chunks: { x: 256 } });
  const linked = freshPath();
  fs.cpSync(folder, linked, { recursive: true });
  fs.rmSync(join(linked, "m/c"), { recursive: true });
  fs.symlinkSync(join(folder, "m/c"), join(linked, "m/c"));
  const reversed = async (source) =>
    (await zarr.openDataset(source)).isel({ x: zarr.slice(null, null, -1) });

  for (const source of [folder, linked, opaque(new zarr.FileSystemStore(folder))]) {
    const saving = (await reversed(source)).pick("m").save(folder, { region: { x: null } });
    await refuses(saving, "INVALID_VALUE", /overlaps the source/);
  }
  await (await reversed(folder)).save(folder, { appendDim: "t", maxMem: 12_000 });
  assert.deepEqual(await contentOf(await zarr.open(folder)), {
    "/m": [...count(length)].reverse(),
    "/v": [1, 1],
  });
});

test("resize, verify and exportZip see a linked chunk folder, and links in a circle end", async () => {
  const root = freshPath();
  const disk = freshPath();
  const array = await arrayOf(Array(100).fill(7), root, { path: "g/a" });
  fs.renameSync(join(root, "g/a/c"), disk);
  fs.symlinkSync(disk, join(root, "g/a/c"));
  fs.symlinkSync(join(root, "g/a"), join(disk, "back"));
  fs.symlinkSync("..", join(root, "g/up"));
  fs.symlinkSync("itself", join(root, "g/itself"));
  await array.resize([2]);
  await array.resize([100]);
  const expected = { "/g/a": [7, 7, ...Array(98).fill(0)] };
  assert.deepEqual(await contentOf(await zarr.open(root)), expected);
  const zip = new zarr.ZipStore(await new Response(await zarr.exportZip(root)).blob());
  assert.deepEqual(await contentOf(await zarr.open(zip)), expected);

  fs.writeFileSync(join(disk, "1"), "damage");
  const verifying = runProgram(process.execPath, ["dist/cli.js", "verify", root]);
  await assert.rejects(verifying, /CORRUPT_CHUNK.*c\/1.*\nchecked 2 objects in 1 array: 1 damaged/);
  await (await zarr.openGroup(root)).delete("g");
  assert.deepEqual([entriesIn(root), entriesIn(disk)], [["zarr.json"], ["0", "1", "back"]]);
});

/** A store that ignores case and composition. It lists keys as they were first given, or folded. */
function foldingStore({ keepsSpelling }) {
  const entries = new Map();
  const fold = (key) => key.normalize("NFD").toLowerCase();
  return {
    get: (key) => entries.get(fold(key))?.bytes,
    set(key, bytes) {
      const spelling = keepsSpelling ? (entries.get(fold(key))?.spelling ?? key) : fold(key);
      entries.set(fold(key), { spelling, bytes });
    },
    delete: (key) => entries.delete(fold(key)),
    list: (prefix) =>
      Array.from(entries.values(), ({ spelling }) => spelling)
        .filter((key) => fold(key).startsWith(fold(prefix)))
        .map(
          (key) =>
            prefix +
            key
              .split("/")
              .slice(prefix.split("/").length - 1)
              .join("/"),
        ),
  };
}

test("names that a store takes for one are refused there, and only there", async () => {
  for (const names of [
    ["T", "t"],
    ["\u00e9", "e\u0301"],
    ["v", "Zarr.JSON"],
  ]) {
    const store = foldingStore({ keepsSpelling: true });
    await datasetOf([1]).save(store);
    const before = store.list("/");
    await refuses(datasetOf([2], names).save(store, { overwrite }), "INVALID_VALUE", /not tell/);
    assert.deepEqual([store.list("/"), await valuesAt(store, "v")], [before, [1]]);
    const apart = await datasetOf([2], names).save(new Map());
    assert.equal((await apart.members()).length, 2);
  }
});

test("a new member does not go over a neighbour whose name differs by case", async () => {
  const store = foldingStore({ keepsSpelling: true });
  await arrayOf([1], opaque(store, "/T"));
  await refuses(datasetOf([2], ["t"]).save(store), "INVALID_VALUE", /not tell "T" from "t"/);
  assert.deepEqual(await valuesAt(store, "T"), [1]);
});

test("overwrite and delete do not take a node for one whose name differs by case", async () => {
  for (const keepsSpelling of [true, false]) {
    const store = foldingStore({ keepsSpelling });
    const root = await zarr.createGroup(store);
    // A store that lists folded names leaves only consolidated metadata to go by.
    if (!keepsSpelling) await root.consolidate();
    const upper = await arrayOf([1], store, { path: "T" });
    await refuses(root.createGroup("t", { overwrite }), "ALREADY_EXISTS", /not tell "t" from "T"/);
    await refuses(zarr.copy(upper, store, { path: "t", overwrite }), "INVALID_VALUE", /overlaps/);
    await refuses(root.delete("t"), "NOT_FOUND", /not tell/);
    assert.deepEqual(await values(upper), [1]);
    await arrayOf([2], store, { path: "T", overwrite });
    assert.deepEqual(await valuesAt(store, "T"), [2]);
  }
  const lowering = foldingStore({ keepsSpelling: false });
  for (const value of [1, 2]) await arrayOf([value], lowering, { path: "T", overwrite });
  assert.deepEqual(await valuesAt(lowering, "T"), [2]);
});
