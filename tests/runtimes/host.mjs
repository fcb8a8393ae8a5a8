// The test's side of a runtime: starts it, and sends commands to guest/main.mjs inside it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { after } from "node:test";
import { QUIET_ENV } from "../../scripts/runtimes.mjs";
import { root } from "../../scripts/shell.mjs";
import { corpus } from "../corpus/corpus.mjs";
import { tempFolder } from "../support/kit.mjs";
import { onDisk, serve } from "../support/server.mjs";

export const CORPORA = {
  "/corpus/": await corpus("make_corpus.py"),
  "/combinations/": await corpus("make_combinations.py"),
};

/** The oldest browsers that docs/support.md names lack these, so the page does without them. */
const NEWER_FEATURES = [
  "AbortSignal.any",
  "Array.fromAsync",
  "ArrayBuffer.prototype.transfer",
  "Blob.prototype.bytes",
  "Promise.withResolvers",
  "ReadableStream.prototype[Symbol.asyncIterator]",
  "Response.prototype.bytes",
  "String.prototype.isWellFormed",
  "URL.canParse",
  "URL.parse",
  "URLSearchParams.prototype.size",
];
const PAGE = `<!doctype html><body>
  <script>${NEWER_FEATURES.map((feature) => `delete ${feature};`).join("")}</script>
  <script type="importmap">{ "imports": { "zarr-wasm": "/dist/index.js" } }</script>
  <script type="module" src="/tests/runtimes/guest/main.mjs"></script>`;
/** A waiting guest is answered this often, since runtimes give up on a silent server. */
const POLL_MS = 20_000;
/** Only a guest that hangs takes this long. */
const DEADLINE_MS = 180_000;

const running = new Set();
// The programs are in groups of their own, which a signal to the tests does not reach.
process.on("exit", () => {
  for (const child of running) process.kill(-child.pid, "SIGTERM");
});
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

/**
 * Starts a program in a home of its own. `stop` ends it and its children. `whileAlive(promise)`
 * fails with the program's output if the program ends first, or the promise never settles.
 */
export function startProgram(program, args, { env = {}, cwd = root } = {}) {
  const home = tempFolder();
  const child = spawn(program, args, {
    cwd,
    env: { ...QUIET_ENV, HOME: home, XDG_CACHE_HOME: home, XDG_RUNTIME_DIR: home, ...env },
    stdio: ["ignore", "pipe", "pipe", "pipe"],
    detached: true,
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (piece) => {
      output += piece;
    });
  }
  running.add(child);
  const exited = once(child, "exit").finally(() => running.delete(child));

  async function whileAlive(promise) {
    const timedOut = once(AbortSignal.timeout(DEADLINE_MS), "abort");
    const lost = Promise.race([exited.then(() => "ended"), timedOut.then(() => "hangs")]);
    const outcome = await Promise.race([promise.then((value) => ({ value })), lost]);
    if (typeof outcome === "string") throw new Error(`${program} ${outcome}:\n${output}`);
    return outcome.value;
  }

  async function stop(signal = "SIGKILL") {
    if (running.has(child)) process.kill(-child.pid, signal);
    await exited;
  }

  return { whileAlive, stop, control: child.stdio[3] };
}

/** The result in a guest's answer. A failure is thrown, with the guest's own stack. */
export function resultOf({ result, failure }) {
  if (failure) throw new Error(failure);
  return result;
}

/** A page or a program that runs guest/main.mjs. It takes one command at a time. */
class Guest {
  #command;
  #onCommand;
  #onAnswer;

  /** Takes the answer that a request carries, and responds with the next command. */
  async exchange(answer) {
    if (!this.#command) this.#onAnswer?.(answer);
    if (!this.#command) {
      await new Promise((resolve) => {
        this.#onCommand = resolve;
        setTimeout(resolve, POLL_MS).unref();
      });
    }
    const command = this.#command;
    this.#command = undefined;
    return command ? { status: 200, body: JSON.stringify(command) } : { status: 204 };
  }

  send(command) {
    this.#command = command;
    this.#onCommand?.();
    return new Promise((resolve) => {
      this.#onAnswer = resolve;
    });
  }
}

/** Serves the repository, the corpora and the guests' page, until the file's tests are over. */
export async function serveRepository(quirk) {
  const corpora = Object.entries(CORPORA).map(([mount, { folder }]) => [mount, folder]);
  const server = await serve(onDisk({ ...Object.fromEntries(corpora), "/": root }), quirk);
  after(server.close);
  return server;
}

/**
 * Starts a runtime by `launch(url)`, which gives the programs that it has started, and waits for
 * two guests. Returns the server's `url`, and for each guest a function `(scenario, ...args)`.
 */
export async function startGuests(launch) {
  const guests = new Map();
  let onBothReady;
  const bothReady = new Promise((resolve) => {
    onBothReady = resolve;
  });
  const server = await serveRepository(({ key, url, body }) => {
    if (key === "/") return { status: 200, headers: { "content-type": "text/html" }, body: PAGE };
    if (key !== "/commands") return undefined;
    const name = url.searchParams.get("guest");
    if (!guests.has(name)) guests.set(name, new Guest());
    if (guests.size === 2) onBothReady();
    return guests.get(name).exchange(JSON.parse(body));
  });
  const programs = await launch(server.url);
  after(() => Promise.all(programs.map((program) => program.stop())));
  const whileAlive = (promise) => Promise.race(programs.map((own) => own.whileAlive(promise)));
  await whileAlive(bothReady);

  const [run, runInOther] = Array.from(guests.values(), (guest) => {
    return async (scenario, ...args) => resultOf(await whileAlive(guest.send({ scenario, args })));
  });
  return { url: server.url, run, runInOther };
}
