// Moving arrays and groups, on each kind of store.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { pause, refuses, runNode, spyStore, tempFolder, values } from "../support/kit.mjs";
import { arrayOf, contentOf, datasetOf, entriesIn, valuesAt } from "../support/overwrite.mjs";
import { serveDuring } from "../support/server.mjs";

/** The zero is a chunk that is not stored. */
const DATA = [1, 0, 3];

function withoutListing({ get, set, delete: remove }) {
  return { get, set, delete: remove };
}

function contentOfFolder(folder) {
  const files = entriesIn(folder).filter((path) => fs.lstatSync(join(folder, path)).isFile());
  return new Map(files.map((path) => [`/${path}`, fs.readFileSync(join(folder, path))]));
}

function onDisk(wrap) {
  const folder = tempFolder();
  return { store: wrap(new zarr.FileSystemStore(folder)), files: () => contentOfFolder(folder) };
}

async function inMap(wrap) {
  const map = new Map();
  return { store: await wrap(map), files: () => new Map(map) };
}

/** Each makes a store, and a function that gives all that it holds. */
const PLACES = {
  "a Map": () => inMap((map) => map),
  "a store that cannot list": () => inMap((map) => withoutListing(spyStore(map))),
  "a server": (t) => inMap(async (map) => new zarr.FetchStore((await serveDuring(t, map)).url)),
  "a folder": () => onDisk((store) => store),
  "a cached folder": () => onDisk((store) => new zarr.CachedStore(store, new Map())),
  "a wrapped folder": () =>
    onDisk((store) => {
      const methods = ["get", "set", "delete", "list", "lock"];
      return Object.fromEntries(methods.map((name) => [name, store[name].bind(store)]));
    }),
};

/** Makes a consolidated root with `array`, `other`, and in `group` the arrays `a` and `sub/b`. */
async function build(store, zarrFormat, names = { array: "array", group: "group" }) {
  const root = await zarr.createGroup(store, { zarrFormat });
  await root.consolidate({ paths: [] });
  await root.createGroup(names.group, { attrs: { title: "g" } });
  for (const path of ["other", names.array, `${names.group}/a`, `${names.group}/sub/b`]) {
    await arrayOf(DATA, store, { path, zarrFormat });
  }
  await (await root.openGroup(names.group)).consolidate();
  return root;
}

/** The keys, with JSON parsed so that the order of its members does not count. */
function comparable(files) {
  const parse = (key, bytes) => (/\d$/.test(key) ? [...bytes] : JSON.parse(Buffer.from(bytes)));
  return Object.fromEntries(Array.from(files, ([key, bytes]) => [key, parse(key, bytes)]));
}

/** What a store holds if the nodes are made under these names in the first place. */
async function builtAs(zarrFormat, names) {
  const map = new Map();
  await build(map, zarrFormat, { array: "array", group: "group", ...names });
  return comparable(map);
}

for (const [name, makePlace] of Object.entries(PLACES)) {
  for (const zarrFormat of [2, 3]) {
    test(`in ${name}, moved v${zarrFormat} nodes are stored as if they had been made there`, async (t) => {
      const { store, files } = await makePlace(t);
      const root = await build(store, zarrFormat);
      await root.move("./array", "new/place");
      await root.move("group", "group2");
      const names = { array: "new/place", group: "group2" };
      assert.deepEqual(comparable(files()), await builtAs(zarrFormat, names));
      const paths = ["/group2/a", "/group2/sub/b", "/new/place", "/other"];
      assert.deepEqual(Object.keys(await contentOf(root)), paths);
    });
  }

  test(`in ${name}, a refused move changes nothing`, async (t) => {
    const { store, files } = await makePlace(t);
    const root = await build(store, 3);
    const before = files();
    for (const [from, to, code, message] of [
      ["array", "other", "ALREADY_EXISTS", /other.* already holds a Zarr array/],
      ["group/sub", "group", "ALREADY_EXISTS", /already holds a Zarr group/],
      ["array", "other/inside", "ALREADY_EXISTS", /is an array/],
      ["group", "group/sub/new", "INVALID_VALUE", /inside itself/],
      ["array", "./array/", "INVALID_VALUE", /itself/],
      ["", "new", "INVALID_VALUE", /the group itself/],
      ["array", "../out", "INVALID_VALUE", /cannot leave/],
      ["array", "new/zarr.json", "INVALID_VALUE", /own files/],
      ["array", undefined, "INVALID_VALUE", /must be a string/],
      ["absent", "new/place", "NOT_FOUND", /absent/],
      ["array/c", "new", "NOT_FOUND", /inside an array/],
    ]) {
      await refuses(root.move(from, to), code, message);
    }
    await assert.rejects(root.move("array", "new", { signal: AbortSignal.abort() }));
    assert.deepEqual(files(), before);
  });

  test(`in ${name}, old handles fail, and caches follow a move and its reversal`, async (t) => {
    const { store, files } = await makePlace(t);
    await build(store, 3);
    const root = await zarr.openGroup(store, { cache: new zarr.ChunkCache() });
    const group = await root.openGroup("group");
    const array = await group.openArray("sub/b");
    await array.get();
    await root.move("group", "moved");
    const after = files();
    for (const use of [
      () => array.get(),
      () => array.get([0]),
      () => array.set([0], 9),
      () => array.resize([9]),
      () => group.members(),
      () => group.open("a"),
      () => group.move("a", "b"),
      () => root.open("group/a"),
    ]) {
      await refuses(use, "NOT_FOUND");
    }
    assert.deepEqual(files(), after);
    await (await root.openArray("moved/sub/b")).set([0], 7);
    await root.move("moved", "group");
    assert.deepEqual(await values(await root.openArray("group/sub/b")), [7, 0, 3]);
  });

  test(`in ${name}, a write or append beside a move lands in the moved node, or fails`, async (t) => {
    const { store } = await makePlace(t);
    const root = await build(store, 3);
    for (const delay of [0, 2, 10, 30]) {
      await datasetOf(Int32Array.of(1, 2)).save(store, { path: "dataset" });
      const array = await root.openArray("dataset/v");
      const [moved, written, appended] = await Promise.allSettled([
        root.move("dataset", `at${delay}`),
        pause(delay).then(() => array.set([0], 9)),
        pause(delay).then(() =>
          datasetOf(Int32Array.of(3)).save(store, { path: "dataset", appendDim: "x" }),
        ),
      ]);
      assert.equal(moved.reason, undefined);
      const wanted = [written.reason ? 1 : 9, 2, ...(appended.reason ? [] : [3])];
      assert.deepEqual(await values(await root.openArray(`at${delay}/v`)), wanted);
      await refuses(root.open("dataset"), "NOT_FOUND");
    }
  });

  test(`in ${name}, of two moves to one place, or into each other, nothing is lost`, async (t) => {
    const root = await build((await makePlace(t)).store, 2);
    const toOne = await Promise.allSettled([root.move("array", "x"), root.move("other", "x")]);
    assert.deepEqual(toOne.map(({ reason }) => reason?.code).sort(), ["ALREADY_EXISTS", undefined]);
    await root.move("group/sub", "sub");
    await Promise.all([root.move("group", "sub/in"), root.move("sub", "group/in")]);
    assert.deepEqual(Object.values(await contentOf(root)), [DATA, DATA, DATA, DATA]);
  });
}

/** Moves in a Map until its nth change, which fails. With `staysDown`, so do all later ones. */
async function cutShort({ zarrFormat, lists, from, nth, staysDown }) {
  const map = new Map();
  await build(map, zarrFormat);
  const spy = spyStore(map);
  const store = lists ? spy : withoutListing(spy);
  let changeCount = 0;
  spy.before = ({ kind }) => {
    if (kind !== "set" && kind !== "delete") return;
    changeCount++;
    if (changeCount === nth || (staysDown && changeCount > nth)) throw new Error("cut");
  };
  const root = await zarr.openGroup(store);
  const failure = await root.move(from, "moved").catch((error) => error);
  spy.before = () => {};
  return { map, store, failure };
}

/** How many of the paths open. Those that do, by their own metadata or a copy, must be whole. */
async function countWhole(store, paths) {
  let wholeCount = 0;
  for (const path of paths) {
    for (const consolidated of [true, false]) {
      const root = await zarr.openGroup(store, { consolidated });
      const array = await root
        .openArray(path)
        .catch((error) => assert.equal(error.code, "NOT_FOUND"));
      if (array) assert.deepEqual(await values(array), DATA, path);
      if (array && !consolidated) wholeCount++;
    }
  }
  return wholeCount;
}

for (const zarrFormat of [2, 3]) {
  for (const lists of [true, false]) {
    test(`a v${zarrFormat} move that is cut at any write loses nothing and can be repeated, ${lists ? "with" : "without"} a listing`, async () => {
      for (const [from, members] of Object.entries({ array: [""], group: ["/a", "/sub/b"] })) {
        const wanted = await builtAs(zarrFormat, { [from]: "moved" });
        for (const staysDown of [true, false]) {
          for (let nth = 1; ; nth++) {
            const { map, store, failure } = await cutShort({
              zarrFormat,
              lists,
              from,
              nth,
              staysDown,
            });
            if (!failure) break;
            assert.equal(failure.code, "STORE_FAILED");
            for (const member of members) {
              assert.ok((await countWhole(store, [from + member, `moved${member}`])) > 0);
            }
            await (await zarr.openGroup(store)).move(from, "moved");
            assert.deepEqual(comparable(map), wanted, `${from}, write ${nth}`);
          }
        }
      }
    });
  }
}

test("a repeated move never drops what was written after the first was cut short", async () => {
  let refusalCount = 0;
  for (const lists of [true, false]) {
    for (let nth = 1; ; nth++) {
      const cut = { zarrFormat: 3, lists, from: "array", nth, staysDown: true };
      const { store, failure } = await cutShort(cut);
      if (!failure) break;
      const root = await zarr.openGroup(store, { consolidated: false });
      const source = await root.openArray("array").catch(() => undefined);
      if (!source) continue;
      // This deletes a chunk.
      await source.set([0], 0);
      const refusal = await root.move("array", "moved").catch((error) => error);
      if (refusal) refusalCount++;
      assert.deepEqual(await valuesAt(store, refusal ? "array" : "moved"), [0, 0, 3]);
    }
  }
  assert.ok(refusalCount > 0);
});

test("what a cut move leaves at its target is no place for a new array", async () => {
  const cut = { zarrFormat: 3, lists: false, from: "array", nth: 3, staysDown: true };
  const { store } = await cutShort(cut);
  const layout = { path: "moved", shape: [3], chunks: [1], dtype: "int32" };
  await refuses(zarr.createArray(store, layout), "ALREADY_EXISTS", /unfinished/);
  const array = await zarr.createArray(store, { ...layout, overwrite: true });
  assert.deepEqual(await values(array), [0, 0, 0]);
  await refuses((await zarr.openGroup(store)).move("array", "moved"), "ALREADY_EXISTS");
});

test("a store that cannot write or delete, or a target with other files, is refused", async () => {
  const spy = spyStore();
  await build(spy, 3);
  const moveIn = async (store) => (await zarr.openGroup(store)).move("array", "new");
  await refuses(moveIn({ get: spy.get }), "READ_ONLY");
  await refuses(moveIn({ get: spy.get, set: spy.set }), "UNSUPPORTED", /no delete/);
  spy.map.set("/new/notes/a.txt", new Uint8Array(1));
  await refuses(moveIn(spy), "ALREADY_EXISTS", /notes\/a\.txt/);
});

test("on disk the folder is renamed, with its other files, and no lock is left", async () => {
  const folder = tempFolder();
  const root = await build(folder, 3);
  fs.writeFileSync(join(folder, "group/notes.txt"), "notes");
  fs.mkdirSync(join(folder, "moved/empty"), { recursive: true });
  const entries = entriesIn(join(folder, "group"));
  const { ino } = fs.statSync(join(folder, "group/a/c/0"));
  await root.move("group", "moved");
  assert.equal(fs.statSync(join(folder, "moved/a/c/0")).ino, ino);
  assert.deepEqual(entriesIn(join(folder, "moved")), entries);
  assert.deepEqual(fs.readdirSync(folder).sort(), ["array", "moved", "other", "zarr.json"]);
});

test("between devices, the keys are copied instead", async (t) => {
  const folder = tempFolder();
  const root = await build(folder, 2);
  t.mock.method(fs, "renameSync", () => {
    throw Object.assign(new Error("another device"), { code: "EXDEV" });
  });
  await root.move("group", "moved");
  assert.deepEqual(comparable(contentOfFolder(folder)), await builtAs(2, { group: "moved" }));
});

test("a lock that appears at the target for a moment does not refuse the move, but a file does", async (t) => {
  const folder = tempFolder();
  const root = await build(folder, 3);
  const { renameSync } = fs;
  const beforeNextRename = (change) =>
    t.mock.method(fs, "renameSync", (...paths) => {
      t.mock.restoreAll();
      change();
      renameSync(...paths);
    });
  const lock = join(folder, "moved/.zarr.json.zarr-wasm-lock");
  beforeNextRename(() => fs.mkdirSync(lock, { recursive: true }));
  await root.move("array", "moved");
  assert.deepEqual(comparable(contentOfFolder(folder)), await builtAs(3, { array: "moved" }));
  beforeNextRename(() => fs.writeFileSync(join(folder, "file"), "1"));
  await refuses(root.move("moved", "file"), "ALREADY_EXISTS");
  assert.deepEqual(await values(await root.openArray("moved")), DATA);
});

test("a link moves as a link, unless it would then lead elsewhere", async () => {
  const folder = tempFolder();
  const root = await build(folder, 3);
  fs.symlinkSync("other", join(folder, "linked"));
  await root.move("linked", "renamed");
  assert.equal(fs.readlinkSync(join(folder, "renamed")), "other");
  assert.deepEqual(fs.readdirSync(join(folder, "other")).sort(), ["c", "zarr.json"]);
  fs.rmSync(join(folder, "array/c"), { recursive: true });
  fs.symlinkSync("../other/c", join(folder, "array/c"));
  await refuses(root.move("array", "group/deeper"), "UNSUPPORTED", /link.*\.\.\/other\/c/);
  await root.move("array", "beside");
  assert.deepEqual(await valuesAt(folder, "beside"), DATA);
  fs.symlinkSync("group", join(folder, "alias"));
  await refuses(root.move("group", "alias/new"), "INVALID_VALUE", /inside itself/);
});

test("after a kill on either side of the rename, the node is whole and the call finishes", async () => {
  for (const isRenamed of [false, true]) {
    const folder = tempFolder();
    await build(folder, 3);
    const killed = runNode(
      `import fs from "node:fs";
      import * as zarr from "zarr-wasm";
      const { renameSync } = fs;
      fs.renameSync = (...paths) => {
        if (${isRenamed}) renameSync(...paths);
        process.kill(process.pid, "SIGKILL");
      };
      await (await zarr.openGroup(process.argv[1])).move("group", "moved");`,
      folder,
    );
    await assert.rejects(killed);
    assert.equal(await countWhole(folder, ["group/sub/b", "moved/sub/b"]), 1);
    await (await zarr.openGroup(folder)).move("group", "moved");
    assert.deepEqual(comparable(contentOfFolder(folder)), await builtAs(3, { group: "moved" }));
  }
});
