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

/**
 * Like `watchWorkers`, but gives the tasks that workers have answered, as `{ task, reply }`.
 * `whole(operation)` gives those that fetched or stored their objects themselves.
 */
export function watchTasks(test) {
  const answered = [];
  const { postMessage } = Worker.prototype;
  Worker.prototype.postMessage = function (request, ...rest) {
    const listener = (reply) => {
      if (reply.id !== request.id) return;
      this.off("message", listener);
      answered.push({ task: request.task, reply });
    };
    if (request.kind === "task") this.setMaxListeners(0).prependListener("message", listener);
    return postMessage.call(this, request, ...rest);
  };
  zarr.configure({ workers: 2 });
  test.after(() => {
    Worker.prototype.postMessage = postMessage;
    zarr.configure({ workers: undefined });
  });
  const whole = (operation) =>
    answered.filter(({ task }) => task.operation === operation && task.location);
  return { answered, whole };
}
