// Loaded into a worker with --import. If the folder $DOOMED_TASKS has a file named after a task
// that the worker begins, it removes the file, and is killed in the middle of that task's writes.
import fs from "node:fs";
import { join } from "node:path";

const WRITES_BEFORE_DEATH = 3;
let writesLeft = Infinity;

function countWrite() {
  if (writesLeft-- === 0) process.kill(process.pid, "SIGKILL");
}

const { log } = console;
console.log = (line) => {
  log(line);
  const file = join(process.env.DOOMED_TASKS, line.split(": ").at(-1));
  if (!fs.existsSync(file)) return;
  fs.unlinkSync(file);
  writesLeft = WRITES_BEFORE_DEATH;
};

const { rename } = fs.promises;
fs.promises.rename = (...args) => {
  countWrite();
  return rename(...args);
};

const { fetch } = globalThis;
globalThis.fetch = (request, options) => {
  if ((options?.method ?? request.method) === "PUT") countWrite();
  return fetch(request, options);
};
