// What differs between Node and browsers.

interface NodeModules {
  buffer: typeof import("node:buffer");
  fs: typeof import("node:fs");
  os: typeof import("node:os");
  path: typeof import("node:path");
  url: typeof import("node:url");
  worker_threads: typeof import("node:worker_threads");
  zlib: typeof import("node:zlib");
}

/**
 * One of Node's own modules, or undefined in a browser. It is looked up at run time, so that
 * bundlers see no import of it.
 */
export function builtin<Name extends keyof NodeModules>(name: Name): NodeModules[Name] | undefined {
  return globalThis.process?.getBuiltinModule?.(name) as NodeModules[Name] | undefined;
}

/** Whether the program needs permission to look at the system: in Deno, or `node --permission`. */
export function isSandboxed(): boolean {
  return "Deno" in globalThis || "permission" in process;
}

let knownCoreCount: number | undefined;

export function coreCount(): number {
  knownCoreCount ??=
    builtin("os")?.availableParallelism() ?? globalThis.navigator?.hardwareConcurrency ?? 2;
  return knownCoreCount;
}

/**
 * Calls back after timers, input and messages have had their turn, without `setTimeout`'s delay.
 */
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

/** Lets Node exit while the timer is pending. */
export function inBackground<Timer>(timer: Timer): Timer {
  (timer as { unref?(): void }).unref?.();
  return timer;
}

/** Random letters and digits. `crypto.randomUUID` would do, but exists only in secure contexts. */
export function uniqueName(): string {
  const randomWords = crypto.getRandomValues(new Uint32Array(3));
  return Array.from(randomWords, (word) => word.toString(36)).join("");
}

/** Whether the bytes lie in memory that other threads can write to. */
export function isShared(bytes: Uint8Array): boolean {
  return bytes.buffer[Symbol.toStringTag] === "SharedArrayBuffer";
}
