// Prints results as Markdown.
import { geometricMean } from "./measure.mjs";

/** @import { Duel, Row } from "./measure.mjs" */

/**
 * A time as text, with a decimal if it is short.
 * @param {number} ms
 */
export const milliseconds = (ms) => `${ms.toFixed(ms < 10 ? 1 : 0)} ms`;

/**
 * A size as text.
 * @param {number} bytes
 */
export const megabytes = (bytes) => `${(bytes / 1e6).toFixed(0)} MB`;

/**
 * Prints a table under a title. All columns but the first are aligned to the right.
 * @param {string} title
 * @param {string[]} heading
 * @param {(string | number)[][]} rows
 */
export function printTable(title, heading, rows) {
  const alignments = heading.map((_, column) => (column === 0 ? "---" : "--:"));
  console.log(`### ${title}\n`);
  for (const cells of [heading, alignments, ...rows]) console.log(`| ${cells.join(" | ")} |`);
  console.log();
}

/**
 * How many times faster than the first contestant each is, as a geometric mean for each group.
 * @param {Row[]} rows
 */
export function speedUps(rows) {
  const [baseline, ...others] = Object.keys(rows[0].ms);
  const groups = new Set(rows.map(({ group }) => group));
  return [...groups].map((group) => {
    /** @type {Record<string, number>} */
    const ratios = {};
    for (const name of others) {
      const completed = rows.filter((row) => row.group === group && name in row.ms);
      ratios[name] = geometricMean(completed.map(({ ms }) => ms[baseline] / ms[name]));
    }
    return { group, ratios };
  });
}

/**
 * Prints each contestant's times and its speed relative to the first, and then each group's mean.
 * Writes also get their stored sizes relative to zarr-python's.
 * @param {string} title
 * @param {Row[]} rows
 */
export function printRace(title, rows) {
  const [baseline, ...others] = Object.keys(rows[0].ms);
  const writers = rows[0].bytes ? ["zarr-wasm", "zarrita"] : [];
  const sizeHeadings = writers.map((writer) => `size, ${writer} / zarr-python`);

  const results = rows.map(({ name, ms, bytes = {} }) => {
    const times = others.map((other) => {
      if (!(other in ms)) return "fails";
      return `${milliseconds(ms[other])} (${(ms[baseline] / ms[other]).toFixed(2)}x)`;
    });
    const sizes = writers.map((writer) => (bytes[writer] / bytes["zarr-python"]).toFixed(2));
    return [name, milliseconds(ms[baseline]), ...times, ...sizes];
  });
  const summaries = speedUps(rows).map(({ group, ratios }) => [
    `**${group}**`,
    "",
    ...others.map((name) => `**${ratios[name].toFixed(2)}x**`),
    ...writers.map(() => ""),
  ]);
  printTable(title, ["", baseline, ...others, ...sizeHeadings], [...results, ...summaries]);
}

/**
 * Prints the times of a peer and of zarr-wasm, and their ratio. Rows that write also get the ratio
 * of the stored sizes, since compressing less is a way to be faster.
 * @param {string} title
 * @param {string} peer
 * @param {Duel[]} rows
 */
export function printDuels(title, peer, rows) {
  if (rows.length === 0) {
    console.log(`### ${title}\n\nNo row matches --only.\n`);
    return;
  }
  const heading = ["", peer, "zarr-wasm", `times as fast as ${peer}`, `size, zarr-wasm / ${peer}`];
  const cells = rows.map(({ name, ms, bytes }) => [
    name,
    milliseconds(ms[peer]),
    milliseconds(ms["zarr-wasm"]),
    (ms[peer] / ms["zarr-wasm"]).toFixed(2),
    bytes ? (bytes["zarr-wasm"] / bytes[peer]).toFixed(2) : "",
  ]);
  printTable(title, heading, cells);
}
