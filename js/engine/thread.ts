// One worker, the same in Node and browsers.

import { builtin } from "../base/platform.js";
import type { Reply, Request } from "./messages.js";

export interface Thread {
  post(request: Request): void;
  /** A busy thread keeps Node alive; an idle one does not. */
  setBusy(busy: boolean): void;
  stop(): void;
}

let scriptUrl: string | undefined;

/** Throws, or calls `onDeath`, where workers are forbidden. */
export function startThread(
  source: string,
  onMessage: (message: Reply | "ready") => void,
  onDeath: () => void,
): Thread {
  const threads = builtin("worker_threads");
  if (threads) {
    // The program's own flags, such as loaders and `--input-type`, are not for this script.
    const worker = new threads.Worker(source, { eval: true, execArgv: [], name: "zarr-wasm" });
    worker
      .on("message", onMessage)
      .on("messageerror", onDeath)
      .on("error", onDeath)
      .on("exit", onDeath)
      .unref();
    return {
      post: (request) => worker.postMessage(request, request.buffers),
      setBusy: (busy) => (busy ? worker.ref() : worker.unref()),
      stop: () => void worker.terminate(),
    };
  }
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
    post: (request) => worker.postMessage(request, request.buffers),
    setBusy() {},
    stop: () => worker.terminate(),
  };
}
