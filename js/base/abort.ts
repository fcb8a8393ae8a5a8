// Ways of waiting that an AbortSignal can end.
import { IS_WORKERD } from "./workerd.js";

/** How long an aborted change waits for its writes to end, if the store ignores the signal. */
const WRITE_GRACE_MS = 1000;

const callbacksBySignal = new WeakMap<AbortSignal, Set<() => void>>();

/** A signal gets one real listener, because Node warns of a leak at more than ten. */
function callbacksOf(signal: AbortSignal): Set<() => void> {
  const known = callbacksBySignal.get(signal);
  if (known) return known;
  const callbacks = new Set<() => void>();
  callbacksBySignal.set(signal, callbacks);
  signal.addEventListener("abort", () => {
    for (const callback of callbacks) callback();
  });
  return callbacks;
}

/**
 * Calls back when the signal aborts, or at once if it has. Returns a function that unsubscribes.
 */
export function onAbort(signal: AbortSignal | undefined, callback: () => void): () => void {
  if (!signal) return () => {};
  if (signal.aborted) callback();
  const callbacks = callbacksOf(signal);
  callbacks.add(callback);
  return () => callbacks.delete(callback);
}

/** Settles as `promise` does, or rejects with the signal's reason `graceMs` after an abort. */
export function abortable<T>(
  promise: Promise<T>,
  signal: AbortSignal | undefined,
  { graceMs = 0 }: { graceMs?: number } = {},
): Promise<T> {
  if (!signal || signal === idleSignal) return promise;
  return new Promise((resolve, reject) => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const settled = promise.then(resolve, reject);
    const unsubscribe = onAbort(signal, () => {
      if (graceMs > 0) timer = setTimeout(reject, graceMs, signal.reason);
      else reject(signal.reason);
    });
    settled.finally(() => {
      unsubscribe();
      clearTimeout(timer);
    });
  });
}

/** Like `abortable`, but gives the writes that are under way a moment to land first. */
export function abortableWrite<T>(change: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return abortable(change, signal, { graceMs: WRITE_GRACE_MS });
}

export function sleep(milliseconds: number, signal?: AbortSignal): Promise<void> {
  let timer: ReturnType<typeof setTimeout>;
  const slept = new Promise<void>((resolve) => {
    timer = setTimeout(resolve, milliseconds);
  });
  return abortable(slept, signal).finally(() => clearTimeout(timer));
}

export interface BackOffOptions {
  /** The longest wait before the second attempt. It doubles with each further one. */
  firstMs: number;
  mostMs: number;
  signal?: AbortSignal;
}

/**
 * Waits before another attempt, for a time that is partly random so that rivals fall out of step.
 */
export function backOff(attempt: number, options: BackOffOptions): Promise<void> {
  const longest = Math.min(options.firstMs * 2 ** attempt, options.mostMs);
  return sleep(longest * (0.5 + Math.random() / 2), options.signal);
}

/** A controller that also aborts when `signal` does, and the function that unlinks the two. */
export function linkedController(signal: AbortSignal | undefined): {
  controller: AbortController;
  unlink: () => void;
} {
  const controller = new AbortController();
  const unlink = onAbort(signal, () => controller.abort(signal?.reason));
  return { controller, unlink };
}

let idleSignal: AbortSignal | undefined;

/** For steps that need a signal, in a call that was given none. */
export function neverAborted(): AbortSignal {
  if (IS_WORKERD) return new AbortController().signal;
  idleSignal ??= new AbortController().signal;
  return idleSignal;
}
