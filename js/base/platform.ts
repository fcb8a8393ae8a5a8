// What differs between Node and browsers. Node's modules are fetched at run time, so that bundlers
// see no import of them.

interface Builtins {
  fs: typeof import("node:fs");
  os: typeof import("node:os");
  path: typeof import("node:path");
  url: typeof import("node:url");
  worker_threads: typeof import("node:worker_threads");
  zlib: typeof import("node:zlib");
}

/** One of Node's modules, or undefined in a browser. */
export function builtin<Name extends keyof Builtins>(name: Name): Builtins[Name] | undefined {
  return globalThis.process?.getBuiltinModule?.(name) as Builtins[Name] | undefined;
}

export function cores(): number {
  return builtin("os")?.availableParallelism() ?? globalThis.navigator?.hardwareConcurrency ?? 2;
}

/** Calls back after timers, input and messages have had their turn, without `setTimeout`'s delay. */
export function nextTurn(callback: () => void): void {
  if (builtin("os")) {
    setImmediate(callback);
    return;
  }
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => {
    port1.close();
    callback();
  };
  port2.postMessage(0);
}

export function fromBase64(text: string): Uint8Array<ArrayBuffer> {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}

/** Lets Node exit while the timer is pending. */
export function inBackground<Timer>(timer: Timer): Timer {
  (timer as { unref?(): void }).unref?.();
  return timer;
}

/** `crypto.randomUUID` exists only in secure contexts. */
export function uniqueName(): string {
  return Array.from(crypto.getRandomValues(new Uint32Array(3)), (word) => word.toString(36)).join(
    "",
  );
}
