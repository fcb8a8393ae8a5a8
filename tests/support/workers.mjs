// Observes the library's real workers in Node.
import { Worker } from "node:worker_threads";
import * as zarr from "zarr-wasm";

/**
 * Gives the library two workers until the test ends, whatever the machine's number of cores, and
 * counts the messages that are posted to any worker, whether it is already running or not.
 */
export function watchWorkers(test) {
  const watcher = { messages: 0 };
  const { postMessage } = Worker.prototype;
  Worker.prototype.postMessage = function (...args) {
    watcher.messages++;
    return postMessage.apply(this, args);
  };
  zarr.configure({ workers: 2 });
  test.after(() => {
    Worker.prototype.postMessage = postMessage;
    zarr.configure({ workers: undefined });
  });
  return watcher;
}
