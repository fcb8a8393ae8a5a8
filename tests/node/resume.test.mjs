// Copies that stop, and copies that several programs share.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import {
  count,
  counting,
  filesIn,
  refuses,
  runNode,
  runProgram,
  spyStore,
  tempFolder,
  values,
} from "../support/kit.mjs";

const SOURCE = { shape: [100, 100], chunks: [100, 1] };
const STAGED = { chunks: [1, 100], maxMem: 8000 };
const ALL = [...count(10_000)];
process.env.TMPDIR = tempFolder();
const temps = () =>
  readdirSync(process.env.TMPDIR).filter((name) => name.startsWith("zarr-wasm-temp"));

/** Runs a copy until it has come this share of the way. */
async function interrupt(source, target, options, share) {
  const controller = new AbortController();
  const reason = new Error("enough");
  const onProgress = ({ done, total }) => done >= share * total && controller.abort(reason);
  await assert.rejects(
    zarr.copy(source, target, { ...options, signal: controller.signal, onProgress }),
    reason,
  );
}

test("a cancelled copy does not open, leaves no temporary files, and can be run again", async () => {
  const { array } = await counting(SOURCE);
  const target = new Map();
  for (const share of [0.1, 0.95]) {
    await interrupt(array, target, STAGED, share);
    await refuses(zarr.open(target), "NOT_FOUND");
    assert.deepEqual(temps(), []);
  }
  await refuses(
    zarr.copy(array, target, { chunks: [2, 100], resume: true }),
    "ALREADY_EXISTS",
    /unfinished/,
  );
  await array.set([0], -1);
  assert.deepEqual(await values(await zarr.copy(array, target, STAGED)), await values(array));
});

test("a resumed copy writes nothing twice, in any stage, with or without a listing", async () => {
  for (const [share, lists] of [
    [0.1, true],
    [0.5, true],
    [0.95, true],
    [0.5, false],
    [0.95, false],
  ]) {
    const { array, store } = await counting(SOURCE);
    const target = spyStore();
    const temp = spyStore();
    if (!lists) target.list = temp.list = undefined;
    await interrupt(array, target, { ...STAGED, temp, resume: true }, share);
    const progress = [];
    store.log.length = 0;
    const copy = await zarr.copy(array, target, {
      ...STAGED,
      temp,
      resume: true,
      onProgress: (step) => progress.push(step),
    });
    const written = [...target.calls("set"), ...temp.calls("set")].map(({ key }) => key);
    assert.deepEqual(
      [await values(copy), temp.map.size, written.length],
      [ALL, 0, new Set(written).size],
    );
    assert.equal(progress.at(-1).done, progress.at(-1).total);
    if (share > 0.9) assert.deepEqual(store.calls("get"), []);
    target.log.length = 0;
    await zarr.copy(array, target, { ...STAGED, resume: true });
    assert.deepEqual(
      target.log.filter(({ kind }) => kind === "set"),
      [],
    );
  }
});

test("a copy resumes with another budget, or with its intermediate chunks gone", async () => {
  const { array } = await counting(SOURCE);
  for (const change of [
    () => ({ maxMem: 20_000 }),
    (temp) => void temp.delete([...temp.keys()].at(-1)),
  ]) {
    const target = new Map();
    const temp = new Map();
    await interrupt(array, target, { ...STAGED, temp, resume: true }, 0.9);
    assert.deepEqual(
      await values(
        await zarr.copy(array, target, { ...STAGED, temp, resume: true, ...change(temp) }),
      ),
      ALL,
    );
    assert.equal(temp.size, 0);
  }
});

test("an intermediate chunk that vanishes is an error, not fill values", async () => {
  const { array } = await counting(SOURCE);
  const temp = new Map();
  const onProgress = ({ done, total }) => done > 0.9 * total && temp.clear();
  await refuses(
    zarr.copy(array, new Map(), { ...STAGED, temp, onProgress }),
    "STORE_FAILED",
    /intermediate chunk/,
  );
});

test("an unfinished group does not open, and resumes after its finished arrays", async () => {
  const source = spyStore();
  const target = new Map();
  for (const path of ["a", "b/c"]) await counting({ ...SOURCE, path }, source);
  await interrupt(source, target, { chunks: [50, 2] }, 0.7);
  await refuses(zarr.open(target), "NOT_FOUND");
  source.log.length = 0;
  const copy = await zarr.copy(source, target, { chunks: [50, 2], resume: true });
  assert.ok(source.calls("get").every(({ key }) => key.startsWith("/b/")));
  for (const path of ["a", "b/c"]) assert.deepEqual(await values(await copy.openArray(path)), ALL);
});

test("nothing of an unfinished copy passes for another's, on any store", async () => {
  const { array } = await counting(SOURCE);
  const sparse = await zarr.createArray(new Map(), { ...SOURCE, dtype: "int32" });
  for (const lists of [true, false]) {
    const target = Object.assign(spyStore(), lists ? {} : { list: undefined });
    await interrupt(array, target, {}, 0.5);
    await refuses(
      zarr.createArray(target, { ...SOURCE, dtype: "int32" }),
      "ALREADY_EXISTS",
      /unfinished/,
    );
    assert.deepEqual(
      await values(await zarr.copy(sparse, target, { overwrite: true })),
      ALL.map(() => 0),
    );
    await interrupt(array, target, { overwrite: true }, 0.5);
    await zarr.createArray(target, { ...SOURCE, dtype: "int32", fillValue: -1, overwrite: true });
    await refuses(zarr.copy(array, target, { resume: true }), "ALREADY_EXISTS");
  }
});

test("starting a group's copy again deletes nothing that it did not write", async () => {
  const source = new Map();
  const target = new Map([["/a/notes.txt", Uint8Array.of(1)]]);
  await counting({ ...SOURCE, path: "a" }, source);
  await interrupt(source, target, {}, 0.5);
  await zarr.copy(source, target);
  assert.ok(target.has("/a/notes.txt"));
});

test("a copy that was killed resumes in another process", async () => {
  const source = join(tempFolder(), "source");
  const target = join(tempFolder(), "target");
  await counting(SOURCE, source);
  const script = `
    import * as zarr from "zarr-wasm";
    const onProgress = ({ done, total }) =>
      done > total - 50 && process.kill(process.pid, "SIGKILL");
    await zarr.rechunk(process.argv[1], process.argv[2],
      { ...${JSON.stringify(STAGED)}, onProgress });`;
  await assert.rejects(runNode(script, source, target));
  await refuses(zarr.open(target), "NOT_FOUND");
  assert.equal(temps().length, 1);
  const files = new zarr.FileSystemStore(source);
  const metadataOnly = {
    get: (key) =>
      key.startsWith("/c/") ? assert.fail("the source is read again") : files.get(key),
  };
  assert.deepEqual(
    await values(await zarr.rechunk(metadataOnly, target, { ...STAGED, resume: true })),
    ALL,
  );
  assert.deepEqual([temps(), filesIn(target).length], [[], 101]);
});

test("a plan's tasks run from its JSON, in any order and more than once, but not too early", async () => {
  const { array } = await counting(SOURCE);
  const target = new Map();
  const temp = new Map();
  const plan = JSON.parse(JSON.stringify(await zarr.planRechunk(array, STAGED)));
  const open = () => zarr.rechunkJob(plan, array.store, target, { temp });
  const leader = await open();
  const worker = await open();
  await refuses(zarr.rechunkJob(plan, array, target), "INVALID_VALUE", /temp/);
  await refuses(
    zarr.rechunkJob(plan, array.transpose(), target, { temp }),
    "INVALID_VALUE",
    /not the one/,
  );
  await refuses(worker.runTask(0, 0), "NOT_FOUND", /not been started/);
  await leader.start();
  await refuses(worker.runTask(1, 0), "STORE_FAILED", /stage 0 has not written it/);
  await refuses(worker.runTask(0, plan.stages[0].tasks), "INVALID_VALUE", /no task/);
  for (const [stage, { tasks }] of plan.stages.entries()) {
    await refuses(leader.finish(), "NOT_FOUND", /has not run/);
    await Promise.all(
      [...count(tasks).reverse(), 0].map((task, at) =>
        (at % 2 ? leader : worker).runTask(stage, task),
      ),
    );
  }
  assert.deepEqual(await values(await leader.finish()), ALL);
  assert.deepEqual([temp.size, target.size], [0, 101]);
});

test("the example runs one plan in several processes", async () => {
  const source = join(tempFolder(), "source");
  const target = join(tempFolder(), "target");
  await counting(SOURCE, source);
  const printed = await runProgram(process.execPath, [
    "examples/rechunk-in-processes.mjs",
    source,
    target,
    "1,100",
    "16KB",
  ]);
  assert.match(printed, /stage 1/);
  assert.deepEqual(await values(await zarr.openArray(target)), ALL);
});

test("a copy of a computed result resumes with the same formula, and with no other", async () => {
  const { array } = await counting({ shape: [40, 3], chunks: [4, 3] });
  const rowSums = (formula) => zarr.expr(formula, { a: array }).sum(1);
  const options = { chunks: [4], resume: true };
  const target = spyStore();
  target.before = ({ kind, key }) => {
    if (kind === "set" && key === "/c/6") throw new Error("the disk is full");
  };
  await refuses(zarr.copy(rowSums("a * 2"), target, options), "STORE_FAILED", /disk is full/);
  const keptCount = [...target.map.keys()].filter((key) => key.startsWith("/c/")).length;
  assert.ok(keptCount > 0);

  const resumed = spyStore(target.map);
  await refuses(zarr.copy(rowSums("a * 3"), resumed, options), "ALREADY_EXISTS", /another copy/);
  const copy = await zarr.copy(rowSums("a * 2"), resumed, options);
  const expected = Array.from({ length: 40 }, (_, row) => BigInt(2 * (9 * row + 3)));
  assert.deepEqual(await values(copy), expected);
  assert.equal(resumed.calls("set").length, 10 - keptCount);
});
