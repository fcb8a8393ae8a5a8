import { decodesInWorker } from "./codec-module.js";
import { exercise } from "./exercise.js";

const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
const inWorker = new Promise((resolve, reject) => {
  worker.onmessage = (event) => resolve(event.data);
  worker.onerror = (event) => reject(new Error(`the worker failed: ${event.message}`));
});
// The codec comes afterwards, because `exercise` counts the tasks that workers are sent.
globalThis.outcome = Promise.all([exercise(Worker), inWorker]).then(async (outcomes) => [
  ...outcomes,
  await decodesInWorker(),
]);
