// A mean over the 8.8 GB array of rechunk.mjs, whose chunks hold 88 MB each, within a small budget.
import { DAYS, rechunkSource, valueAt } from "./rechunk.mjs";
import { megabytes, printTable } from "./report.mjs";
import { measureAlone } from "./resident.mjs";

const MAX_MEM = 256e6;
/** What the process may grow by: a quarter more than `maxMem`, and 64 MB. */
const MOST_GROWTH = 1.25 * MAX_MEM + 64e6;
/** Checking every mean would take longer than finding them. */
const CHECKED_STEP = 97;

/**
 * The work that is measured in a fresh process: the mean over the days, at each place.
 * @param {import("./measure.mjs").Library} library
 * @param {string} source
 */
export async function meanOfDays(library, source) {
  const array = await library.openArray(source);
  const [rows, columns, days] = array.shape;
  const { data } = await array.mean(2, { maxMem: MAX_MEM }).get();
  for (let place = 0; place < rows * columns; place += CHECKED_STEP) {
    let sum = 0;
    for (let day = 0; day < days; day++) {
      sum += valueAt(Math.floor(place / columns), place % columns, day);
    }
    if (data[place] !== Math.fround(sum / days)) throw new Error(`wrong mean at ${place}`);
  }
}

export async function largeMeanSection() {
  const args = [await rechunkSource(DAYS)];
  const { seconds, growth } = measureAlone({ module: import.meta.url, name: "meanOfDays", args });
  const row = [
    megabytes(MAX_MEM),
    `${seconds.toFixed(1)} s`,
    ...[growth, MOST_GROWTH].map(megabytes),
  ];
  printTable("The mean of 8.8 GB", ["maxMem", "time", "resident growth", "allowed"], [row]);
}
