// Prints results as Markdown.
import { geometricMean } from "./measure.mjs";

/** @param {(string | number)[][]} rows The first is the heading. */
export function printTable([heading, ...rows]) {
  for (const row of [heading, heading.map((_, at) => (at ? "--:" : "---")), ...rows])
    console.log(`| ${row.join(" | ")} |`);
  console.log();
}

/** @param {number} ms */
const time = (ms) => `${ms.toFixed(ms < 10 ? 1 : 0)} ms`;

/**
 * How many times faster than the first contestant each is, as a geometric mean for each group.
 * @param {import("./measure.mjs").Row[]} rows
 */
export function speedUps(rows) {
  const [base, ...others] = Object.keys(rows[0].ms);
  return [...new Set(rows.map(({ group }) => group))].map((group) => {
    const members = rows.filter((row) => row.group === group);
    return {
      group,
      ratios: Object.fromEntries(
        others.map((name) => [
          name,
          geometricMean(
            members.filter(({ ms }) => name in ms).map(({ ms }) => ms[base] / ms[name]),
          ),
        ]),
      ),
    };
  });
}

/**
 * @param {string} title
 * @param {import("./measure.mjs").Row[]} rows
 */
export function printRace(title, rows) {
  const [base, ...others] = Object.keys(rows[0].ms);
  const writers = rows[0].bytes ? ["zarr-wasm", "zarrita"] : [];
  const sizes = (/** @type {Record<string, number>} */ bytes = {}) =>
    writers.map((name) => (bytes[name] / bytes["zarr-python"]).toFixed(2));
  console.log(`### ${title}\n`);
  printTable([
    ["", base, ...others, ...writers.map((name) => `size, ${name} / zarr-python`)],
    ...rows.map(({ name, ms, bytes }) => [
      name,
      time(ms[base]),
      ...others.map((other) =>
        other in ms ? `${time(ms[other])} (${(ms[base] / ms[other]).toFixed(2)}x)` : "fails",
      ),
      ...sizes(bytes),
    ]),
    ...speedUps(rows).map(({ group, ratios }) => [
      `**${group}**`,
      "",
      ...others.map((name) => `**${ratios[name].toFixed(2)}x**`),
      ...writers.map(() => ""),
    ]),
  ]);
}

/** @param {number} bytes */
export const megabytes = (bytes) => `${(bytes / 1e6).toFixed(0)} MB`;
