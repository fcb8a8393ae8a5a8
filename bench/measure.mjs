// Timing that runs the same in Node and in a page.

/** @typedef {{ store: string, read: string, selection: (number | number[] | null)[], sha256: string }} Workload */
/** @typedef {{ name: string, group: string, ms: Record<string, number>, bytes?: Record<string, number> }} Row */
/** @typedef {{ run: () => Promise<any>, before?: () => unknown, check: (result: any) => unknown }} Contestant */

/** @param {number[]} values */
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** @param {number[]} values */
export const geometricMean = (values) =>
  Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

/**
 * @param {ArrayBufferView} data
 * @param {string} expected
 */
export async function checkHash(data, expected) {
  const digest = await crypto.subtle.digest(
    "SHA-256",
    /** @type {Uint8Array<ArrayBuffer>} */ (data),
  );
  const actual = Array.from(new Uint8Array(digest), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");
  if (actual !== expected) throw new Error(`wrong values: the hash is ${actual}, not ${expected}`);
}

/**
 * The median time of each contestant. They take turns, in an order that rotates, after one untimed
 * round; the first and the last result of each are checked.
 * @param {Record<string, Contestant>} contestants
 * @param {number} least The number of rounds.
 */
export async function race(contestants, least) {
  const names = Object.keys(contestants);
  /** @type {Record<string, number[]>} */
  const times = Object.fromEntries(names.map((name) => [name, []]));
  let rounds = least;
  for (let round = -1; round < rounds; round++) {
    // Short runs are noisier.
    if (round === 1 && median(times[names[0]]) < 10) rounds *= 3;
    for (const turn of names.keys()) {
      const name = names[(turn + round + 1) % names.length];
      await contestants[name].before?.();
      // Nobody pays for the garbage of the one before.
      globalThis.gc?.();
      await new Promise((resolve) => setTimeout(resolve, 10));
      const start = performance.now();
      const result = await contestants[name].run();
      if (round >= 0) times[name].push(performance.now() - start);
      if (round === -1 || round === rounds - 1) await contestants[name].check(result);
    }
  }
  return Object.fromEntries(names.map((name) => [name, median(times[name])]));
}
