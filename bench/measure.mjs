// Timing that runs the same in Node and in a page.

/**
 * One read of one store, as make_workloads.py lists it.
 * @typedef {object} Workload
 * @property {string} store The name of the store's folder.
 * @property {string} read The name of the read, which is "all" for the whole array.
 * @property {(number | number[] | null)[]} selection Each axis has an index, a slice or null.
 * @property {string} sha256 The hash of the right result.
 */

/**
 * One line of a table of results.
 * @typedef {object} Row
 * @property {string} name
 * @property {string} group The rows of a group are summarised together.
 * @property {Record<string, number>} ms The median time of each contestant.
 * @property {Record<string, number>} [bytes] For a write, the bytes that each library stored.
 */

/**
 * One line of a table that sets zarr-wasm beside one peer.
 * @typedef {Omit<Row, "group">} Duel
 */

/**
 * @typedef {object} Contestant
 * @property {() => Promise<any>} run The work that is timed.
 * @property {() => unknown} [before] Untimed preparation for each run.
 * @property {(result: any) => unknown} check Throws if a run's result is wrong.
 */

/** @typedef {typeof import("zarr-wasm")} Library */

/** Work that takes seconds is run no more often than this. */
export const MAX_LONG_ROUNDS = 3;

/** Short runs are noisier, so they get this many times the rounds. */
export const SHORT_RUN_FACTOR = 3;
const SHORT_RUN_MS = 10;
const UNTIMED_ROUND = -1;

/**
 * The middle value, or the higher of the two in the middle.
 * @param {number[]} values
 */
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/**
 * The mean that suits ratios.
 * @param {number[]} values
 */
export const geometricMean = (values) =>
  Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

/**
 * An object with the same keys, and values that `transform` makes from the old ones.
 * @template From, To
 * @param {Record<string, From>} object
 * @param {(value: From) => To} transform
 * @returns {Record<string, To>}
 */
export const mapValues = (object, transform) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, transform(value)]));

/**
 * A store's name as tables show it.
 * @param {string} store
 */
export const storeLabel = (store) => store.replace(".zarr", "");

/**
 * The SHA-256 of some bytes, in hexadecimal.
 * @param {ArrayBufferView} data
 */
export async function sha256Of(data) {
  const bytes = /** @type {Uint8Array<ArrayBuffer>} */ (data);
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * Throws unless the bytes have this SHA-256.
 * @param {ArrayBufferView} data
 * @param {string} expected
 */
export async function checkHash(data, expected) {
  const actual = await sha256Of(data);
  if (actual !== expected) throw new Error(`wrong values: the hash is ${actual}, not ${expected}`);
}

/**
 * Collects garbage and then waits, so that a run does not pay for the one before it.
 * @param {number} ms
 */
export async function settle(ms) {
  globalThis.gc?.();
  await new Promise((resolve) => setTimeout(resolve, ms));
}

/**
 * The names in an order that starts `offset` places along.
 * @param {string[]} names
 * @param {number} offset
 */
const rotated = (names, offset) => names.map((_, turn) => names[(turn + offset) % names.length]);

/**
 * The median time of each contestant, in milliseconds. They take turns, in an order that rotates,
 * after one untimed round. The first and the last result of each are checked.
 * @param {Record<string, Contestant>} contestants
 * @param {number} minRounds
 */
export async function race(contestants, minRounds) {
  const names = Object.keys(contestants);
  const times = mapValues(contestants, () => /** @type {number[]} */ ([]));
  let rounds = minRounds;
  for (let round = UNTIMED_ROUND; round < rounds; round++) {
    if (round === 1 && median(times[names[0]]) < SHORT_RUN_MS) rounds *= SHORT_RUN_FACTOR;
    for (const name of rotated(names, round - UNTIMED_ROUND)) {
      const { before, run, check } = contestants[name];
      await before?.();
      await settle(10);
      const start = performance.now();
      const result = await run();
      if (round !== UNTIMED_ROUND) times[name].push(performance.now() - start);
      if (round === UNTIMED_ROUND || round === rounds - 1) await check(result);
    }
  }
  return mapValues(times, median);
}

/**
 * Like `race`, for work that measures itself, as in a fresh process. There is no untimed round.
 * Returns every measurement of each side.
 * @template Measurement
 * @param {Record<string, () => Measurement | Promise<Measurement>>} sides
 * @param {number} rounds
 */
export async function takeTurns(sides, rounds) {
  const measurements = mapValues(sides, () => /** @type {Measurement[]} */ ([]));
  for (let round = 0; round < rounds; round++) {
    for (const name of rotated(Object.keys(sides), round)) {
      measurements[name].push(await sides[name]());
    }
  }
  return measurements;
}
