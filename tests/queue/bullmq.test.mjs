// `zarr-wasm/bullmq` on a real Redis, with its workers in this process.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Queue } from "bullmq";
import { Redis } from "ioredis";
import * as zarr from "zarr-wasm";
import { findJob, listJobs, startWorker, submit } from "zarr-wasm/bullmq";
import { count, counting, pause, refuses, spyStore, tempFolder, values } from "../support/kit.mjs";
import { REDIS_PASSWORD, startRedis } from "../support/redis.mjs";

const { url: redis } = await startRedis();
const LENGTH = 32;
const EXPECTED = Array.from(count(LENGTH));

let queueCount = 0;

/** A queue of its own, and a request to copy 16 chunks as 16 tasks. */
async function setUp() {
  const folder = tempFolder();
  const source = join(folder, "in.zarr");
  const target = join(folder, "out.zarr");
  await counting({ shape: [LENGTH], chunks: [2], dimensionNames: ["x"] }, source);
  const warnings = [];
  const where = { redis, queue: `q${queueCount++}`, onWarning: (text) => warnings.push(text) };
  const request = { command: "copy", source, target, options: { zarrFormat: 2, taskSize: 1 } };
  return { source, target, where, warnings, request };
}

async function workerDuring(t, options) {
  const worker = await startWorker(options);
  t.after(() => worker.close());
  return worker;
}

/** An `openStore` whose source holds back the read of one chunk until `release` is called. */
async function holdingSource(source, heldKey) {
  const store = spyStore();
  await zarr.copy(source, store);
  let release;
  let reach;
  const released = new Promise((resolve) => (release = resolve));
  const reached = new Promise((resolve) => (reach = resolve));
  store.before = ({ key }) => {
    if (key !== heldKey) return undefined;
    reach();
    return released;
  };
  return { store, release, reached, openStore: (path) => (path === source ? store : path) };
}

test("a job waits for a worker, and another program can follow it by its id", async (t) => {
  const { target, where, request } = await setUp();
  const { id } = await submit(request, where);
  const job = await findJob(id, where);
  assert.equal((await job.status()).state, "waiting");
  await workerDuring(t, where);
  await workerDuring(t, where);
  const progress = [];
  await job.wait({ onProgress: (step) => progress.push(step) });
  assert.deepEqual(progress.at(-1), { done: 16, total: 16 });
  assert.deepEqual(await values(await zarr.open(target)), EXPECTED);

  await (await findJob(id, where)).wait();
  await job.cancel();
  const listed = (await listJobs(where)).map((status) => [status.id, status.state, status.request]);
  assert.deepEqual(listed, [[id, "done", request]]);
  await refuses(findJob("job-0", where), "NOT_FOUND", /no job "job-0"/);
  await refuses(findJob(`${id}-start`, where), "NOT_FOUND");
});

test("the same request joins a job under way, and is a new job once that has ended", async (t) => {
  const { source, target, where, request } = await setUp();
  const nightly = { ...request, options: { overwrite: true } };
  const first = await submit(nightly, where);
  assert.equal((await submit(nightly, where)).id, first.id);
  await refuses(submit(request, where), "ALREADY_EXISTS", new RegExp(`${first.id} is writing`));
  await workerDuring(t, where);
  await first.wait();

  await (await zarr.open(source)).set([0], 99);
  await (await submit(nightly, where)).wait();
  assert.deepEqual(await values(await zarr.open(target)), EXPECTED.with(0, 99));
  await refuses((await submit(request, where)).wait(), "ALREADY_EXISTS", /already holds/);
});

test("a submitter that leaves in mid-run does not stop the job", async (t) => {
  const { source, target, where, request } = await setUp();
  const { openStore, reached, release } = await holdingSource(source, "/c/8");
  await workerDuring(t, { ...where, openStore });
  const job = await submit(request, where);
  await reached;
  const controller = new AbortController();
  const waiting = job.wait({
    signal: controller.signal,
    onProgress: () => controller.abort("bye"),
  });
  await assert.rejects(waiting, (reason) => reason === "bye");
  const { state, progress } = await job.status();
  assert.deepEqual([state, progress], ["running", { done: 8, total: 16 }]);
  release();
  await job.wait();
  assert.deepEqual(await values(await zarr.open(target)), EXPECTED);
});

test("a cancelled job leaves no target that opens, and can be resumed", async (t) => {
  const { source, target, where, request } = await setUp();
  const { store, openStore, reached, release } = await holdingSource(source, "/c/8");
  await workerDuring(t, { ...where, openStore });
  const job = await submit(request, where);
  await reached;
  await job.cancel();
  release();
  await assert.rejects(job.wait(), { name: "AbortError" });
  assert.equal((await job.status()).state, "cancelled");
  await refuses(zarr.open(target), "NOT_FOUND");

  store.log.length = 0;
  await (await submit({ ...request, options: { ...request.options, resume: true } }, where)).wait();
  assert.equal(store.calls("get").length, 7);
  assert.deepEqual(await values(await zarr.open(target)), EXPECTED);
});

test("a job that is cancelled before any worker has taken it writes nothing", async (t) => {
  const { target, where, request } = await setUp();
  const job = await submit(request, where);
  await job.cancel();
  assert.equal((await job.status()).state, "cancelling");
  await workerDuring(t, where);
  await assert.rejects(job.wait(), { name: "AbortError" });
  assert.equal(existsSync(target), false);
});

for (const kind of ["folder", "other store"]) {
  test(`a start that stalls and is taken over leaves the finished target alone: ${kind}`, async (t) => {
    const { source, target, where, request } = await setUp();
    const store = kind === "folder" ? target : new Map();
    const { openStore, reached, release } = await holdingSource(source, "/zarr.json");
    const withTarget = (open) => (path) => (path === target ? store : open(path));
    const settings = { ...where, stallSeconds: 1 };
    const stalled = await workerDuring(t, { ...settings, openStore: withTarget(openStore) });
    const job = await submit({ ...request, options: { overwrite: true } }, where);
    await reached;
    // This is what happens to the lock of a worker that is frozen.
    const admin = new Redis(redis);
    t.after(() => admin.disconnect());
    assert.equal(await admin.del(`bull:${where.queue}:${job.id}-start:lock`), 1);
    await workerDuring(t, { ...settings, openStore: withTarget((path) => path) });
    await job.wait();
    release();
    await stalled.close();
    assert.deepEqual(await values(await zarr.open(store)), EXPECTED);
    if (kind === "folder") assert.deepEqual(readdirSync(target).sort(), ["c", "zarr.json"]);
  });
}

test("a worker that is closing does not wait for a Redis that has gone", async (t) => {
  const { source, where: usual, request } = await setUp();
  const { url } = await startRedis();
  const where = { ...usual, redis: url };
  const { openStore, reached, release } = await holdingSource(source, "/c/8");
  const worker = await workerDuring(t, { ...where, openStore });
  await submit(request, where);
  await reached;
  const closing = worker.close();
  const admin = new Redis(url, { retryStrategy: () => null });
  await assert.rejects(admin.shutdown("NOSAVE"), /Connection is closed/);
  release();
  await closing;
});

test("a task that fails once is tried again", async (t) => {
  const { source, target, where, request, warnings } = await setUp();
  const { store, openStore } = await holdingSource(source);
  store.before = ({ key }) => {
    if (key === "/c/3" && warnings.length === 0) throw new Error("the disk hiccuped");
  };
  await workerDuring(t, { ...where, openStore });
  await (await submit(request, where)).wait();
  assert.match(warnings.join(), /the disk hiccuped.*task 3 of step 0/);
  assert.deepEqual(await values(await zarr.open(target)), EXPECTED);
});

test("a task that keeps failing fails the job with its cause, and no target opens", async (t) => {
  const { source, target, where, request } = await setUp();
  const chunk = join(source, "c", "5");
  const intact = readFileSync(chunk);
  writeFileSync(chunk, "not zstd");
  const options = { compressor: "gzip", taskSize: 1 };
  await workerDuring(t, where);
  const job = await submit({ ...request, options }, where);
  await refuses(job.wait(), "CORRUPT_CHUNK", /c\/5.*in task 5 of step 0, on /);
  await refuses(zarr.open(target), "NOT_FOUND");
  const [{ state, error }] = await listJobs(where);
  assert.deepEqual([state, error.code], ["failed", "CORRUPT_CHUNK"]);

  writeFileSync(chunk, intact);
  await (await submit({ ...request, options: { ...options, resume: true } }, where)).wait();
  assert.deepEqual(await values(await zarr.open(target)), EXPECTED);
  assert.deepEqual(readdirSync(target).sort(), ["c", "zarr.json"]);
});

test("a failure withdraws the tasks that have not begun", async (t) => {
  const { source, target, where, request } = await setUp();
  await (await zarr.open(source)).set([0], 1000);
  const tasks = [];
  await workerDuring(t, { ...where, onTask: (message) => tasks.push(message) });
  const filters = [{ id: "fixedscaleoffset", scale: 1, offset: 0, dtype: "<i4", astype: "|i1" }];
  const job = await submit({ ...request, options: { ...request.options, filters } }, where);
  await refuses(job.wait(), "INVALID_VALUE", /task 0 of step 0/);
  assert.deepEqual(tasks, [`${job.id}: the start`, `${job.id}: task 0 of step 0`]);
  await refuses(zarr.open(target), "NOT_FOUND");
});

test("workers and a submitter go on after their connections are cut", async (t) => {
  const { source, target, where, request } = await setUp();
  const { openStore, reached, release } = await holdingSource(source, "/c/8");
  await workerDuring(t, { ...where, openStore });
  const job = await submit(request, where);
  let waiting;
  await new Promise((onProgress) => (waiting = job.wait({ onProgress })));
  await reached;
  const admin = new Redis(redis);
  t.after(() => admin.disconnect());
  assert.ok((await admin.client("KILL", "TYPE", "normal")) >= 2);
  release();
  await waiting;
  assert.deepEqual(await values(await zarr.open(target)), EXPECTED);
});

test("a million blocks put no more than 10,000 tasks into the queue", async (t) => {
  const { source, where, request } = await setUp();
  const huge = { shape: [1000, 1000], chunks: [1, 1], dtype: "int8", overwrite: true };
  await zarr.createArray(source, huge);
  const admin = new Redis(redis);
  const queue = new Queue(where.queue, { connection: admin });
  t.after(() => queue.close().then(() => admin.disconnect()));
  await workerDuring(t, where);
  const job = await submit(request, where);
  while (!(await job.status()).progress) await pause(20);
  const queued = await queue.getPrioritizedCount();
  assert.ok(queued > 5000 && queued <= 10_000, `${queued} tasks`);
  await job.cancel();
  await assert.rejects(job.wait(), { name: "AbortError" });
  assert.equal(await queue.getPrioritizedCount(), 0);
});

test("the submitter is given the warnings of a job, once", async (t) => {
  const { where, request, warnings } = await setUp();
  await workerDuring(t, where);
  await (await submit({ ...request, command: "rechunk", options: { shards: [5] } }, where)).wait();
  assert.equal(warnings.length, 1);
  assert.match(warnings[0], /chunks/);
});

test("what cannot go through a queue, or may be a secret, is refused", async () => {
  const { where, request } = await setUp();
  const cases = [
    [{ options: { fillValue: Number.NaN } }, /request.options.fillValue cannot go through/],
    [{ options: { attrs: { big: [1n] } } }, /attrs.big\[0\]/],
    [{ options: { onProgress() {} } }, /onProgress/],
    [{ options: { headers: { Authorization: "hunter2" } } }, /no option "headers"$/],
    [{ source: new Map() }, /the source must be a path or a URL/],
    [{ source: "https://me:hunter2@127.0.0.1/a.zarr" }, /^the source has a user name(?!.*hunter2)/],
    [{ target: "https://127.0.0.1/a.zarr?sig=hunter2" }, /^the target has(?!.*hunter2)/],
    [{ options: { temp: "https://127.0.0.1/t?sig=hunter2" } }, /^the temporary store has/],
    [{ target: "out.zip" }, /one zip/],
    [{ command: "rechunk" }, /needs chunks or shards/],
    [{ command: "move" }, /command must be/],
    [{ chunks: [4] }, /no field "chunks"/],
  ];
  for (const [change, message] of cases) {
    await refuses(submit({ ...request, ...change }, where), "INVALID_VALUE", message);
  }
  assert.deepEqual(await listJobs(where), []);
});

test("a Redis that cannot be used is named, without its password", async () => {
  const wrongPassword = redis.replace(REDIS_PASSWORD, "hunter2");
  const named = /^cannot use Redis at 127.0.0.1:\d+: WRONGPASS(?!.*hunter2)/;
  await refuses(startWorker({ redis: wrongPassword }), "STORE_FAILED", named);
  await refuses(listJobs({ redis: "localhost" }), "INVALID_VALUE", /redis:\/\/host/);
  await refuses(listJobs({ redis, queue: "a:b" }), "INVALID_VALUE", /queue's name/);
  await refuses(startWorker({ redis, stallSeconds: 0 }), "INVALID_VALUE", /stallSeconds/);
});
