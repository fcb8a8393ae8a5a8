// An append to a dataset happens wholly or not at all, wherever it is cut short.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import {
  decodeJson,
  encodeJson,
  refuses,
  runPython,
  spyStore,
  tempFolder,
  values,
} from "../support/kit.mjs";
import { serveDuring } from "../support/server.mjs";

const MARK = "/.zarr-wasm.append";

/** `a` and `b` follow from the steps `t`. `fixed` lacks that dimension. */
function steps(t, fixed = [1, 1, 1]) {
  return zarr.dataset({
    variables: {
      a: { dims: ["t"], data: t.map((step) => step + 10) },
      b: { dims: ["t"], data: t.map((step) => step + 20) },
      fixed: { dims: ["x"], data: fixed },
    },
    coords: { t },
  });
}

function expected(t, fixed) {
  return { t, a: t.map((step) => step + 10), b: t.map((step) => step + 20), fixed };
}

const OLD = expected([0, 1, 2], [1, 1, 1]);
const NEW = expected([0, 1, 2, 3, 4], [2, 2, 2]);

const saveOld = (target, options) =>
  steps([0, 1, 2]).save(target, { chunks: { t: 4, x: 2 }, ...options });
const appendNew = (target, options) =>
  steps([3, 4], [2, 2, 2]).save(target, { appendDim: "t", ...options });

async function readEach(open) {
  const state = {};
  for (const name of Object.keys(OLD)) state[name] = await values(await open(name));
  return state;
}

/** What the dataset holds, which every way of reading it must agree on. */
async function stateOf(store) {
  const dataset = await zarr.openDataset(store);
  const state = await readEach((name) => dataset.variable(name));
  const unconsolidated = await zarr.openDataset(store, { consolidated: false });
  assert.deepEqual(await readEach((name) => unconsolidated.variable(name)), state);
  assert.deepEqual(await readEach((path) => zarr.openArray(store, { path })), state);
  return state;
}

/** The store after each number of an append's writes, as if its process had been killed there. */
async function everyCut(zarrFormat) {
  const map = new Map();
  await saveOld(map, { zarrFormat });
  const cuts = [];
  const recording = spyStore(map, ({ kind }) => {
    if (kind === "set" || kind === "delete") cuts.push(new Map(map));
  });
  await appendNew(recording);
  return [...cuts, map];
}

/** The shape in an array's own file, as another library reads it. */
function ownShape(map, name) {
  return decodeJson(map.get(`/${name}/zarr.json`) ?? map.get(`/${name}/.zarray`)).shape;
}

const openAt = (store, path) => zarr.openArray(store, { path });

/** Each changes the store, and gives what should become of the committed state. */
const LATER_WRITES = {
  async "an edit of an array's attributes"(store, state) {
    await (await openAt(store, "a")).updateAttrs({ note: "kept" });
    assert.equal((await zarr.openDataset(store)).variable("a").attrs.note, "kept");
    return state;
  },
  async "an edit of the group's attributes"(store, state) {
    const group = await zarr.openGroup(store);
    await group.updateAttrs({ note: "kept" });
    await group.consolidate();
    return state;
  },
  async "a region"(store, state) {
    const last = state.t.length - 1;
    const region = zarr.dataset({ variables: { a: { dims: ["t"], data: [-1] } } });
    await region.save(store, { region: { t: zarr.slice(last, last + 1) } });
    return { ...state, a: state.a.with(last, -1) };
  },
  async "a set of all cells"(store, state) {
    await (await openAt(store, "fixed")).set(null, 7);
    await (await openAt(store, "b")).set(null, 7);
    await (await zarr.openGroup(store)).consolidate();
    return { ...state, b: state.b.map(() => 7), fixed: [7, 7, 7] };
  },
  async "a resize"(store, state) {
    const grown = { ...state };
    for (const name of ["t", "a", "b"]) {
      await (await openAt(store, name)).resize([state.t.length + 1]);
      grown[name] = [...state[name], Number.NaN];
    }
    return grown;
  },
  async "an append to each array"(store, state) {
    const grown = { ...state };
    for (const name of ["t", "a", "b"]) {
      await (await openAt(store, name)).append([9]);
      grown[name] = [...state[name], 9];
    }
    return grown;
  },
  async "the next append"(store, state) {
    await steps([9]).pick(["a", "b"]).save(store, { appendDim: "t" });
    return expected([...state.t, 9], state.fixed);
  },
};

for (const zarrFormat of [2, 3]) {
  const cuts = await everyCut(zarrFormat);
  const isCommitted = async (cut) => (await zarr.openDataset(cut)).sizes.t === NEW.t.length;

  test(`readers of a v${zarrFormat} append that is cut short see the committed state`, async () => {
    assert.ok(cuts.some((cut) => ownShape(cut, "a")[0] !== ownShape(cut, "b")[0]));
    for (const cut of cuts) {
      const state = await stateOf(cut);
      // A variable that is written over gets its values just after the commit.
      if (await isCommitted(cut)) assert.deepEqual({ ...state, fixed: NEW.fixed }, NEW);
      else assert.deepEqual(state, OLD);
    }
    assert.deepEqual(await stateOf(cuts.at(-1)), NEW);
    assert.ok(![...cuts.at(-1).keys()].some((key) => key.includes(".zarr-wasm")));
  });

  for (const [name, write] of Object.entries(LATER_WRITES)) {
    test(`${name} after a cut-short v${zarrFormat} append sees what was committed`, async () => {
      for (const [index, cut] of cuts.entries()) {
        const store = new Map(cut);
        const wanted = await write(store, (await isCommitted(cut)) ? NEW : OLD);
        assert.deepEqual(await stateOf(store), wanted, `cut ${index}`);
        for (const path of Object.keys(wanted)) {
          assert.deepEqual(ownShape(store, path), [wanted[path].length], `cut ${index}`);
        }
        assert.ok(!store.has(MARK), `cut ${index}`);
      }
    });
  }

  test(`a v${zarrFormat} mark is honoured on arrays that have no flag`, async () => {
    const uncommitted = [];
    for (const cut of cuts) if (cut.has(MARK) && !(await isCommitted(cut))) uncommitted.push(cut);
    for (const name of ["an edit of an array's attributes", "a region", "the next append"]) {
      for (const cut of uncommitted) {
        const store = new Map(cut);
        for (const [key, bytes] of store) {
          if (/(zarr\.json|\.zarray)$/.test(key)) store.set(key, encodeJson(decodeJson(bytes)));
        }
        const wanted = await LATER_WRITES[name](store, OLD);
        assert.deepEqual(await stateOf(store), wanted, name);
      }
    }
  });

  test(`on disk, opening completes a v${zarrFormat} append that has committed`, async () => {
    const openers = [
      async (folder) => (await zarr.openDataset(folder)).variable("fixed"),
      async (folder) => (await zarr.openGroup(folder)).openArray("fixed"),
      (folder) => zarr.openArray(join(folder, "fixed")),
    ];
    for (const cut of cuts.filter((map) => map.has(MARK))) {
      for (const open of openers) {
        const store = new zarr.FileSystemStore(tempFolder());
        for (const [key, bytes] of cut) await store.set(key, bytes);
        const hasCommitted = await isCommitted(cut);
        assert.deepEqual(await values(await open(store.root)), (hasCommitted ? NEW : OLD).fixed);
        if (!hasCommitted) assert.ok(await store.get(MARK), "a reader took the append back");
      }
    }
  });

  test(`zarr-python opens the arrays of a v${zarrFormat} append that was cut short`, async () => {
    const cut = cuts.find((map) => ownShape(map, "a")[0] !== ownShape(map, "b")[0]);
    const folder = tempFolder();
    for (const [key, bytes] of cut) await new zarr.FileSystemStore(folder).set(key, bytes);
    const code = `
      own = zarr.open_array(path + '/a')
      print([zarr.open_group(path)['a'][:].tolist(), own[:3].tolist()])`;
    assert.deepEqual(await runPython(code, folder), [OLD.a, OLD.a]);
    assert.deepEqual(await values(await zarr.openArray(join(folder, "a"))), OLD.a);
  });
}

test("a reader that cannot complete an append still opens the dataset", async () => {
  const map = new Map();
  await saveOld(map);
  const lock = (_key, task) => task();
  let sizes;
  const store = spyStore(map, async ({ kind, key }) => {
    if (kind !== "set" || !key.startsWith("/fixed/c/") || sizes) return;
    sizes = [];
    const readOnly = { get: (name) => map.get(name), lock };
    // The append holds its lock until both have opened.
    for (const source of [store, readOnly]) sizes.push((await zarr.openDataset(source)).sizes.t);
  });
  await appendNew(Object.assign(store, { lock }));
  assert.deepEqual(sizes, [5, 5]);
  assert.deepEqual(await stateOf(map), NEW);
});

test("an append that is refused at any variable changes none", async () => {
  const names = ["first", "second", "along"];
  const dataset = (numbers) =>
    zarr.dataset({
      variables: {
        first: { dims: ["x"], data: [numbers.first] },
        second: { dims: ["x"], data: [numbers.second] },
        along: { dims: ["t"], data: [numbers.along] },
      },
    });
  const encoding = Object.fromEntries(names.map((name) => [name, { dtype: "int8" }]));
  for (const refused of names) {
    const store = new Map();
    await dataset({ first: 1, second: 1, along: 1 }).save(store, { encoding });
    const tooLarge = dataset({ first: 2, second: 2, along: 2, [refused]: 1000 });
    await refuses(tooLarge.save(store, { appendDim: "t" }), "INVALID_VALUE", new RegExp(refused));
    for (const path of names) assert.deepEqual(await values(await openAt(store, path)), [1]);
    assert.ok(![...store.keys()].some((key) => key.includes(".zarr-wasm")));
  }
});

test("an append works on stores that cannot list, or cannot delete", async () => {
  for (const lacking of ["list", "delete"]) {
    const store = spyStore();
    await saveOld(store);
    store[lacking] = undefined;
    await appendNew(store);
    assert.deepEqual(await stateOf(store.map), NEW);
    assert.ok(![...store.map.keys()].some((key) => key.includes("staged")));
  }
});

test("a failed append restores the stored shapes, not a stale consolidated copy", async () => {
  const store = spyStore();
  await steps([0]).save(store, { chunks: { t: 4, x: 2 } });
  const stale = store.map.get("/zarr.json");
  await steps([1, 2]).save(store, { appendDim: "t" });
  store.map.set("/zarr.json", stale);
  let isBroken = true;
  store.before = ({ kind, key }) => {
    if (isBroken && kind === "set" && key === "/b/zarr.json") throw new Error("disk full");
  };
  await refuses(appendNew(store), "STORE_FAILED", /disk full/);
  isBroken = false;
  assert.deepEqual(await stateOf(store), OLD);
  assert.deepEqual(ownShape(store.map, "a"), [3]);
});

test("a damaged mark is dropped, unless the shapes cannot be known without it", async () => {
  for (const text of ['{"dim":"t","len', "null", "\0\0\0\0", '{"dim":1}']) {
    const store = new Map();
    await saveOld(store);
    store.set(MARK, encodeJson(text));
    await appendNew(store);
    assert.deepEqual(await stateOf(store), NEW);

    store.set(MARK, encodeJson(text));
    store.set("/a/zarr.json", encodeJson({ ...decodeJson(store.get("/a/zarr.json")), shape: [6] }));
    await refuses(appendNew(store), "INVALID_METADATA", /\.zarr-wasm\.append is damaged/);
  }
});

test("over HTTP, appends, sets of the edge and attribute edits keep each other", async (t) => {
  const { url, files } = await serveDuring(t);
  await saveOld(url);
  // Without addresses, stores share no lock in memory, just as separate programs share none.
  const ownStore = () => Object.assign(new zarr.FetchStore(url), { locate: undefined });
  const a = await openAt(ownStore(), "a");
  const b = await openAt(ownStore(), "b");
  const repeat = async (step) => {
    for (let round = 1; round <= 6; round++) await step(round);
  };
  await Promise.all([
    repeat((round) => steps([round + 2]).save(ownStore(), { appendDim: "t" })),
    repeat((round) => a.set([zarr.slice(0, 3)], -round)),
    repeat((round) => b.updateAttrs({ [`round${round}`]: true })),
  ]);
  const wanted = expected([0, 1, 2, 3, 4, 5, 6, 7, 8], OLD.fixed);
  wanted.a.fill(-6, 0, 3);
  assert.deepEqual(await stateOf(files), wanted);
  const { attrs } = (await zarr.openDataset(url)).variable("b");
  assert.equal(Object.keys(attrs).filter((name) => name.startsWith("round")).length, 6);
});

test("over HTTP, a copy that stalls and is replaced by another writes nothing more", async (t) => {
  const { url } = await serveDuring(t);
  const ownStore = () => Object.assign(new zarr.FetchStore(url), { locate: undefined });
  const filledWith = async (value, store) => {
    const array = await zarr.createArray(store, { shape: [4], chunks: [2], dtype: "int8" });
    await array.set(null, value);
    return array;
  };
  const source = spyStore();
  const stalled = await filledWith(1, source);
  const realNow = performance.now.bind(performance);
  let overtaking;
  const overtake = async () => {
    await zarr.copy(await filledWith(2, new Map()), ownStore(), { overwrite: true });
    t.mock.method(performance, "now", () => realNow() + 60_000);
  };
  source.before = ({ key }) => {
    if (key.startsWith("/c/")) overtaking ??= overtake();
    return overtaking;
  };
  await refuses(zarr.copy(stalled, ownStore()), "STORE_FAILED", /taken over/);
  assert.deepEqual(await values(await zarr.openArray(url)), [2, 2, 2, 2]);
});

test("the locks of a stalled append expire together, not one after another", async (t) => {
  const code = `
    import { readSync } from "node:fs";
    import * as zarr from "zarr-wasm";
    const column = { dims: ["t"], data: [99] };
    const stall = () => {
      console.log("stalled");
      readSync(0, Buffer.alloc(1));
    };
    const dataset = zarr.dataset({ variables: { a: column, b: column }, coords: { t: [99] } });
    await dataset.save(process.argv[1], { appendDim: "t", onProgress: stall });`;
  for (const target of [tempFolder(), (await serveDuring(t)).url]) {
    await saveOld(target);
    const holder = spawn(process.execPath, ["--input-type=module", "-e", code, target]);
    t.after(() => holder.kill("SIGKILL"));
    await once(holder.stdout, "data");
    // The clock runs only until the first lock has been taken over, and then stands still.
    const store = new (target.startsWith("http") ? zarr.FetchStore : zarr.FileSystemStore)(target);
    const get = store.get.bind(store);
    let isRunning = true;
    let clockMs = performance.now();
    store.get = (key, options) => {
      if (key === MARK) isRunning = false;
      return get(key, options);
    };
    const clock = t.mock.method(performance, "now", () => {
      if (isRunning) clockMs += 1000;
      return clockMs;
    });
    await appendNew(store, { signal: AbortSignal.timeout(60_000) });
    clock.mock.restore();
    assert.deepEqual(await values((await zarr.openDataset(target)).variable("a")), NEW.a);
  }
});

/** Replaces one of Node's file functions until the test ends. */
function intercept(t, name, replacement) {
  const original = fs.promises[name];
  t.mock.method(fs.promises, name, (...args) => replacement(original, ...args));
}

test("a lock that is lost between the check and the rename stops the write", async (t) => {
  const folder = tempFolder();
  const array = await zarr.createArray(folder, { shape: [0], chunks: [2], dtype: "int8" });
  intercept(t, "rename", (rename, from, to) => {
    // The array's lock is taken over, and that of the chunk is not.
    fs.rmSync(join(folder, ".zarr.json.zarr-wasm-lock"), { recursive: true, force: true });
    return rename(from, to);
  });
  await refuses(array.append([1, 2]), "STORE_FAILED", /taken over/);
  assert.ok(!fs.existsSync(join(folder, "c/0")));
});

test("taking a lock survives a folder that vanishes while it is being made", async (t) => {
  const array = await zarr.createArray(tempFolder(), { shape: [2], dtype: "int8" });
  let calls = 0;
  intercept(t, "mkdir", async (mkdir, ...args) => {
    calls++;
    if (calls % 3 !== 1) return mkdir(...args);
    throw Object.assign(new Error("not a directory"), { code: "ENOTDIR" });
  });
  await array.set([0], 1);
  assert.deepEqual(await values(array), [1, 0]);
  assert.ok(calls > 1);
});
