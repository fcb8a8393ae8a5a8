// Waiting that an AbortSignal can end.

/** How long an aborted change waits for the writes that it has started, if the store ignores the signal. */
export const ABORT_GRACE_MS = 1000;

const listeners = new WeakMap<AbortSignal, Set<() => void>>();

/** Calls back on abort, until the returned function is called. One real listener serves any number. */
export function onAbort(signal: AbortSignal | undefined, callback: () => void): () => void {
  if (!signal) return () => {};
  if (signal.aborted) callback();
  const callbacks = listeners.get(signal) ?? new Set();
  if (!listeners.has(signal)) {
    listeners.set(signal, callbacks);
    signal.addEventListener("abort", () => {
      for (const waiting of callbacks) waiting();
    });
  }
  callbacks.add(callback);
  return () => callbacks.delete(callback);
}

/** Rejects with the signal's reason `grace` milliseconds after an abort, if `promise` has not settled by then. */
export function abortable<T>(
  promise: Promise<T>,
  signal: AbortSignal | undefined,
  grace = 0,
): Promise<T> {
  if (!signal) return promise;
  return new Promise((resolve, reject) => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const settled = promise.then(resolve, reject);
    const stop = onAbort(signal, () => {
      if (grace > 0) timer = setTimeout(reject, grace, signal.reason);
      else reject(signal.reason);
    });
    settled.finally(() => {
      stop();
      clearTimeout(timer);
    });
  });
}

export function sleep(milliseconds: number, signal?: AbortSignal): Promise<void> {
  let timer: ReturnType<typeof setTimeout>;
  const slept = new Promise<void>((resolve) => (timer = setTimeout(resolve, milliseconds)));
  return abortable(slept, signal).finally(() => clearTimeout(timer));
}

/** Waits a random time that doubles with each `attempt`, from `first` up to `most` milliseconds. */
export function backOff(
  attempt: number,
  first: number,
  most: number,
  signal?: AbortSignal,
): Promise<void> {
  return sleep(Math.min(first * 2 ** attempt, most) * (0.5 + Math.random() / 2), signal);
}

/** A controller that also aborts when `signal` does, and the function that unlinks them. */
export function linkedController(signal: AbortSignal | undefined): [AbortController, () => void] {
  const controller = new AbortController();
  return [controller, onAbort(signal, () => controller.abort(signal?.reason))];
}
