// Three processes change and read one dataset, and are killed or stopped in the middle of writes.
//
// All of them append to it. Each also has its own variable, its own attribute and its own cell of
// the array `log`, whose length the first keeps changing. So they share chunks and metadata files,
// and yet a model can say what every cell may hold. An operation that failed or was killed may or
// may not have taken effect. One that succeeded must have.
//
// The seed decides the format, the operations and the faults, but not how the processes interleave.
// It runs two in a row, which is one for each format. To start at another, set ZARR_WASM_SEED.
import assert from "node:assert/strict";
import { fork } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { tempFolder, values } from "../support/kit.mjs";
import { seeded } from "../support/random.mjs";

const FIRST_SEED = Number(process.env.ZARR_WASM_SEED ?? 1);
const WRITER = new URL("../support/mixed-writer.mjs", import.meta.url);
const VARIABLES = ["v0", "v1", "v2"];
const FIRST_LABELS = [1, 2, 3];
const STEPS = 20;
const MOST_STEPS = 100;
/** Some kinds are listed more than once, so that they are drawn more often. */
const KINDS = [
  ...["append", "append", "setToEnd", "setToEnd", "set", "region", "updateAttrs", "log", "log"],
  ...["readDataset", "readArray", "readCopy"],
];
const CHUNK_LENGTH = 8;
/** No run makes the dataset longer than this. */
const MOST_ROWS = 1000;
/** An append renames 4 chunks or more, its mark, 4 shapes, the group's file and 4 shapes again. */
const APPEND_RENAMES = 14;

class Model {
  /** Each append's labels, and whether it reported success. */
  appends = [{ labels: FIRST_LABELS, hasLanded: true }];
  /** The dataset is known to be at least this long. */
  leastLength = FIRST_LABELS.length;
  /** Every list of labels, and every length, that a reader has seen. */
  seenLabels = [];
  seenLengths = [];
  /** What `log` may hold after the cells that the processes have for themselves. */
  logTails = [[]];
  /** What each cell or attribute may hold. Undefined stands for what it held at first. */
  #possible = new Map();

  possible(place) {
    return this.#possible.get(place) ?? [undefined];
  }

  write(place, value, hasLanded) {
    this.#possible.set(place, hasLanded ? [value] : [...this.possible(place), value]);
  }

  changeLog(change, hasLanded) {
    const changed = this.logTails.map(change);
    this.logTails = hasLanded ? changed : [...this.logTails, ...changed];
  }

  check(place, found, initial) {
    const possible = this.possible(place).map((value) => value ?? initial);
    assert.ok(possible.includes(found), `${place} is ${found}, and should be among ${possible}`);
  }

  /** An append gives each variable its labels for values. */
  checkColumn(name, column, labels) {
    for (const [index, found] of column.entries()) {
      this.check(`${name}[${index}]`, found, labels[index]);
    }
  }
}

/** One of the processes, which is started again after it has been killed. */
class Writer {
  #child;
  #endStall = () => {};
  finishedCount = 0;
  isDone = false;
  isStopped = false;
  hasSeenStall = false;
  stallCount = 0;

  constructor(folder, { all = [], onStall } = {}) {
    this.onStall = onStall;
    this.folder = folder;
    this.all = all;
  }

  #start() {
    this.#child = fork(WRITER, [this.folder], { stdio: ["ignore", "pipe", "inherit", "ipc"] });
    this.#child.stdout.on("data", (text) => {
      if (text.includes("SIGSTOP")) this.#stall();
    });
    this.#tellClock();
  }

  #tellClock() {
    const isClockFast = this.all.some((writer) => writer.isStopped);
    this.hasSeenStall ||= isClockFast;
    // A process that has just been killed cannot be told, and need not be.
    this.#child?.send({ isClockFast }, () => {});
  }

  /** It stays stopped until the others have got past its locks, and done some more. */
  #stall() {
    this.isStopped = true;
    this.stallCount++;
    this.onStall?.();
    for (const writer of this.all) writer.#tellClock();
    const goals = this.all.map((writer) => writer.finishedCount + 3);
    const hasGoneOn = (writer, index) =>
      writer.isStopped || writer.isDone || writer.finishedCount >= goals[index];
    const child = this.#child;
    const timer = setInterval(() => {
      if (!this.all.every(hasGoneOn)) return;
      // It says that it stops before it does, so the signal is repeated until it answers.
      child.kill("SIGCONT");
      if (!this.isStopped) return;
      this.isStopped = false;
      for (const writer of this.all) writer.#tellClock();
    }, 20);
    timer.unref();
    this.#endStall = () => clearInterval(timer);
  }

  /** Gives `{ result }`, `{ error }` or `{ exitCode, exitSignal }`. */
  async run(operation) {
    this.hasSeenStall = this.all.some((writer) => writer.isStopped);
    if (!this.#child) this.#start();
    const child = this.#child;
    const outcome = await new Promise((resolve) => {
      child.once("message", resolve);
      child.once("exit", (exitCode, exitSignal) => resolve({ exitCode, exitSignal }));
      child.send({ operation });
    });
    child.removeAllListeners("exit");
    this.#endStall();
    if ("exitSignal" in outcome) this.#child = undefined;
    this.finishedCount++;
    return outcome;
  }

  end() {
    this.isDone = true;
    this.#child?.kill("SIGKILL");
    this.#child = undefined;
  }
}

/** The next operation of process `own`, and `apply`, which tells the model how it went. */
function draw(kind, { own, value, random, model }) {
  const name = VARIABLES[own];
  if (kind === "append") {
    const append = { labels: random.list(random.int(1, 3), (index) => value + index) };
    model.appends.push(append);
    const apply = (hasLanded) => {
      append.hasLanded = hasLanded;
      const landed = model.appends.filter((other) => other.hasLanded);
      model.leastLength = Math.max(
        model.leastLength,
        landed.flatMap(({ labels }) => labels).length,
      );
    };
    return { kind, labels: append.labels, apply };
  }
  if (kind === "setToEnd") {
    // It covers all that the array has of its last chunk, which is therefore not read first.
    const start = model.leastLength - (model.leastLength % CHUNK_LENGTH);
    const apply = (hasLanded, stop = MOST_ROWS) => {
      for (let index = start; index < stop; index++) {
        model.write(`${name}[${index}]`, -value, hasLanded);
      }
    };
    return { kind, name, start, value: -value, apply };
  }
  if (kind === "set" || kind === "region") {
    // These are the last cells, in the chunk that an append fills.
    const stop = model.leastLength;
    const start = Math.max(stop - random.int(1, 8), 0);
    const apply = (hasLanded) => {
      for (let index = start; index < stop; index++) {
        model.write(`${name}[${index}]`, -value, hasLanded);
      }
    };
    return { kind, name, start, stop, value: -value, apply };
  }
  if (kind === "updateAttrs") {
    const node = random.pick(["", "t", "log", ...VARIABLES]);
    const apply = (hasLanded) => model.write(`${node}@${name}`, value, hasLanded);
    return { kind, name: node, key: name, value, apply };
  }
  if (kind === "log") return drawForLog({ own, value, random, model });
  return { kind, name: random.pick(["t", ...VARIABLES]), consolidated: random.chance(0.5) };
}

function drawForLog({ own, value, random, model }) {
  if (own > 0 || random.chance(0.2)) {
    const apply = (hasLanded) => model.write(`log[${own}]`, value, hasLanded);
    return { kind: "set", name: "log", start: own, stop: own + 1, value, apply };
  }
  if (random.chance(0.5)) {
    const apply = (hasLanded) => model.changeLog((tail) => [...tail, value, value], hasLanded);
    return { kind: "appendToLog", value, apply };
  }
  const tailLength = random.int(0, 6);
  const resized = (tail) => Array.from({ length: tailLength }, (_, index) => tail[index] ?? 0);
  const apply = (hasLanded) => model.changeLog(resized, hasLanded);
  return { kind: "resize", length: VARIABLES.length + tailLength, apply };
}

function checkRead(columns, { own, leastLength, model }) {
  for (const column of Object.values(columns)) {
    assert.ok(column.length >= leastLength, `a reader saw ${column.length} of ${leastLength} rows`);
    model.seenLengths.push(column.length);
    model.leastLength = Math.max(model.leastLength, column.length);
  }
  if (!columns.t) return;
  model.seenLabels.push(columns.t);
  // Only its own variable is sure not to change while it reads.
  model.checkColumn(VARIABLES[own], columns[VARIABLES[own]] ?? [], columns.t);
}

/** Each process is killed in an append, stopped in another, and meets either in a third write. */
function faultsByStep(random, own) {
  const inAppend = (signal) => ({
    kind: "append",
    fault: { signal, renamesLeft: random.int(0, APPEND_RENAMES - 1) },
  });
  // Some arrays then have their new shape, and the append has not committed.
  const amongShapes = {
    kind: "append",
    fault: { signal: "SIGSTOP", awaitsMark: true, renamesLeft: random.int(2, 5) },
  };
  const inOtherWrite = {
    kind: random.pick(["set", "region", "updateAttrs", "log"]),
    fault: { signal: random.pick(["SIGKILL", "SIGSTOP", "SIGSTOP"]), renamesLeft: 0 },
  };
  return new Map([
    [random.int(1, 6), own === 0 ? amongShapes : inAppend("SIGSTOP")],
    [random.int(7, 12), inAppend("SIGKILL")],
    [random.int(13, 18), inOtherWrite],
  ]);
}

async function work(writer, { own, model, seed }) {
  const random = seeded(seed * VARIABLES.length + own);
  const faults = faultsByStep(random, own);
  // A write may lose its lock before it gets as far as its fault, which then stays due.
  const dueFaults = [];
  for (let step = 0; (step < STEPS || dueFaults.length > 0) && !writer.isDone; step++) {
    assert.ok(
      step < MOST_STEPS,
      "a fault was never reached; does each write still end in a rename?",
    );
    if (faults.has(step)) dueFaults.push(faults.get(step));
    const { kind = random.pick(KINDS), fault } = dueFaults[0] ?? {};
    const { stallCount } = writer;
    const value = 10_000 * (own + 1) + 10 * step;
    const { apply, ...operation } = draw(kind, { own, value, random, model });
    const { leastLength } = model;
    const outcome = await writer.run({ ...operation, fault });
    const { result, error } = outcome;
    const isKilled = "exitSignal" in outcome;
    const death = `a process died by itself: ${JSON.stringify({ ...outcome, kind, fault })}`;
    assert.ok(!isKilled || outcome.exitSignal === fault?.signal, death);
    if (isKilled || writer.stallCount > stallCount) dueFaults.shift();
    // Only a lost lock may fail a write. With a fast clock, those that run lose theirs too.
    const hasLostLock =
      error?.code === "STORE_FAILED" && (writer.hasSeenStall || /taken over/.test(error.message));
    // A copy cannot tell an attribute edit together with an append from a replacement, in v2.
    const isCopyRefused = kind === "readCopy" && /while it was being copied/.test(error?.message);
    assert.ok(!error || hasLostLock || isCopyRefused, `${operation.kind}: ${error?.stack}`);
    if (apply) apply(!error && !isKilled, result);
    else if (!error) checkRead(result, { own, leastLength, model });
  }
  writer.end();
}

function checkLabels(labels, model) {
  const ends = [0];
  const missing = new Set(model.appends.filter(({ hasLanded }) => hasLanded));
  while (ends.at(-1) < labels.length) {
    const start = ends.at(-1);
    const append = model.appends.find((candidate) => candidate.labels[0] === labels[start]);
    assert.ok(append, `no append starts with the label ${labels[start]}`);
    ends.push(start + append.labels.length);
    assert.deepEqual(labels.slice(start, ends.at(-1)), append.labels);
    missing.delete(append);
  }
  assert.deepEqual([...missing], [], "appends were lost");
  assert.equal(new Set(labels).size, labels.length, "an append landed twice");
  for (const seen of model.seenLabels) assert.deepEqual(seen, labels.slice(0, seen.length));
  for (const length of model.seenLengths) assert.ok(ends.includes(length), `${length} was seen`);
}

async function checkEnd(folder, model) {
  const dataset = await zarr.openDataset(folder);
  const labels = await values(dataset.variable("t"));
  checkLabels(labels, model);
  for (const name of VARIABLES) {
    const column = await values(dataset.variable(name));
    model.checkColumn(name, column, labels);
    assert.deepEqual(await values(await zarr.openArray(join(folder, name))), column);
  }

  const log = await values(await zarr.openArray(join(folder, "log")));
  for (const own of VARIABLES.keys()) model.check(`log[${own}]`, log[own], 0);
  const tail = log.slice(VARIABLES.length).join();
  assert.ok(model.logTails.map(String).includes(tail), `the log ends in ${tail}`);

  const group = await zarr.openGroup(folder);
  for (const name of ["", "t", "log", ...VARIABLES]) {
    const own = await zarr.open(join(folder, name));
    const consolidated = name === "" ? group : await group.open(name);
    for (const key of VARIABLES) {
      for (const { attrs } of [own, consolidated]) model.check(`${name}@${key}`, attrs[key]);
    }
  }
}

async function runWriters(t, { seed, zarrFormat }) {
  const folder = tempFolder();
  const column = { dims: ["t"], data: FIRST_LABELS };
  const variables = Object.fromEntries(VARIABLES.map((name) => [name, column]));
  const first = zarr.dataset({ variables, coords: { t: FIRST_LABELS } });
  const group = await first.save(folder, { zarrFormat, chunks: { t: CHUNK_LENGTH } });
  const logLayout = { shape: [VARIABLES.length], chunks: [4], dimensionNames: ["entry"] };
  await group.createArray("log", { ...logLayout, dtype: "int32" });

  const model = new Model();
  const writers = [];
  // This process reads one array by its own path, just when a writer has stopped.
  const readings = [];
  const onStall = () => readings.push(zarr.openArray(join(folder, "t")).then(values));
  for (const _ of VARIABLES) writers.push(new Writer(folder, { all: writers, onStall }));
  t.after(() => {
    for (const writer of writers) writer.end();
  });
  await Promise.all(writers.map((writer, own) => work(writer, { own, model, seed })));
  model.seenLabels.push(...(await Promise.all(readings)));
  await checkEnd(folder, model);

  // Whatever has been left behind, one more append lands.
  const last = new Writer(folder);
  t.after(() => last.end());
  const { apply, ...append } = draw("append", { value: 90_000, random: seeded(seed), model });
  assert.deepEqual(await last.run(append), {});
  apply(true);
  await checkEnd(folder, model);
}

for (const seed of [FIRST_SEED, FIRST_SEED + 1]) {
  const zarrFormat = 2 + (seed % 2);
  test(`killed and stopped writers lose no data (v${zarrFormat}, seed ${seed})`, (t) =>
    runWriters(t, { seed, zarrFormat }));
}
