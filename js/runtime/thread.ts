// One worker, the same in Node and in browsers.
import { builtin } from "../base/platform.js";
import type { Reply, Request } from "./messages.js";

export interface Thread {
  /** Node says when a worker has died. A browser does not, if it killed the worker itself. */
  readonly reportsDeath: boolean;
  post(request: Request, transfer?: ArrayBuffer[]): void;
  /** A busy thread keeps Node alive, and an idle one does not. */
  setBusy(isBusy: boolean): void;
  stop(): void;
}

export interface ThreadListeners {
  onMessage(reply: Reply): void;
  onDeath(): void;
}

function startInNode(
  { Worker }: typeof import("node:worker_threads"),
  source: string,
  { onMessage, onDeath }: ThreadListeners,
): Thread {
  // The program's own flags, such as loaders and `--input-type`, are not for this script.
  const worker = new Worker(source, { eval: true, execArgv: [], name: "zarr-wasm" });
  worker.on("message", onMessage);
  for (const event of ["messageerror", "error", "exit"]) worker.on(event, onDeath);
  worker.unref();
  return {
    reportsDeath: true,
    post: (request, transfer) => worker.postMessage(request, transfer),
    setBusy: (isBusy) => (isBusy ? worker.ref() : worker.unref()),
    stop: () => void worker.terminate(),
  };
}

let scriptUrl: string | undefined;

function startInBrowser(source: string, { onMessage, onDeath }: ThreadListeners): Thread {
  // A Blob works from any origin and under any bundler, which a script's URL does not.
  scriptUrl ??= URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
  const worker = new Worker(scriptUrl, { name: "zarr-wasm" });
  worker.onmessage = (event) => onMessage(event.data);
  worker.onmessageerror = onDeath;
  worker.onerror = (event) => {
    event.preventDefault();
    onDeath();
  };
  return {
    reportsDeath: false,
    post: (request, transfer = []) => worker.postMessage(request, transfer),
    setBusy() {},
    stop: () => worker.terminate(),
  };
}

/** Where workers are forbidden, this throws or calls `onDeath`. */
export function startThread(source: string, listeners: ThreadListeners): Thread {
  const threads = builtin("worker_threads");
  return threads ? startInNode(threads, source, listeners) : startInBrowser(source, listeners);
}
