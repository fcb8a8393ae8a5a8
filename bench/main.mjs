// npm run bench -- [SECTION...] [--only PATTERN] [--rounds N] [--chart]
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { root } from "../scripts/shell.mjs";
import { inChromium } from "./browser.mjs";
import { chart } from "./chart.mjs";
import { median } from "./measure.mjs";
import { besideTensorStore } from "./native.mjs";
import { besideRechunker, rechunkFull } from "./rechunk.mjs";
import { megabytes, printRace, printTable, speedUps } from "./report.mjs";
import { scaleSection } from "./scale.mjs";
import { stackSection } from "./stack.mjs";
import { reads, writes } from "./suites.mjs";
import { folder, listWorkloads, load } from "./workloads.mjs";

const { values, positionals } = parseArgs({
  options: {
    only: { type: "string", default: "" },
    rounds: { type: "string", default: "5" },
    chart: { type: "boolean" },
  },
  allowPositionals: true,
});
const workloads = listWorkloads().filter(({ store, read }) =>
  new RegExp(values.only).test(`${store} ${read}`),
);
const rounds = Number(values.rounds);

/** @type {Parameters<typeof chart>[0]} */
const charted = [];

/**
 * @param {string} runtime
 * @param {string} what
 * @param {import("./measure.mjs").Row[]} rows
 */
function report(runtime, what, rows) {
  printRace(`${what} in ${runtime}`, rows);
  for (const { group, ratios } of speedUps(rows).filter(
    (summary) => summary.group !== "uncompressed",
  )) {
    charted.push({
      label: `${runtime}, ${what === "Reads" ? `${group} reads` : group.replace("write", "writes")}`,
      ratios,
    });
  }
}

/** @param {string[]} args */
function fresh(...[what, store, argument = ""]) {
  const args = [
    "--expose-gc",
    join(root, "bench/fresh-process.mjs"),
    what,
    join(folder, `${store}.zarr`),
    argument,
  ];
  return JSON.parse(execFileSync(process.execPath, args, { encoding: "utf8" }));
}

/** @type {Record<string, () => unknown>} */
const sections = {
  reads: async () => report("Node", "Reads", await reads({ workloads, load, rounds })),
  writes: async () => report("Node", "Writes", await writes({ workloads, load, rounds })),
  "chromium-reads": async () =>
    report("Chromium", "Reads", await inChromium("reads", workloads, rounds)),
  "chromium-writes": async () =>
    report("Chromium", "Writes", await inChromium("writes", workloads, rounds)),
  latency: async () =>
    report("Chromium", "HTTP with 20 ms added", await inChromium("latency", workloads, rounds)),
  tensorstore: async () =>
    printRace("Reads from disk beside TensorStore", await besideTensorStore(workloads, rounds)),
  async blocking() {
    console.log("### Longest main-thread task of a whole read in Chromium\n");
    printTable([
      ["", "zarr-wasm", "zarrita"],
      ...(await inChromium("blocking", workloads, rounds)),
    ]);
  },
  "rechunk-full": rechunkFull,
  stack: stackSection,
  scale: scaleSection,
  rechunker: () => besideRechunker(Math.min(rounds, 3)),
  async "chromium-rechunk"() {
    console.log("### A staged rechunk from HTTP into IndexedDB in Chromium\n");
    printTable([
      ["chunks", "maxMem", "planned", "time"],
      await inChromium("rechunk", workloads, rounds),
    ]);
  },
  memory() {
    const stores = ["field-zstd", "image-blosc-zstd", "labels-sharded-zstd"];
    console.log("### Peak memory beyond the result\n");
    printTable([
      ["", "66 MB read", "660 MB read"],
      ...stores.map((store) => [
        store,
        ...["1", "10"].map((times) => megabytes(fresh("peak", store, times))),
      ]),
    ]);
    console.log("### Memory after small reads\n");
    printTable([
      ["reads", "2,500", "5,000", "7,500", "10,000"],
      ["labels-sharded-zstd", ...fresh("repeated", "labels-sharded-zstd")],
    ]);
  },
  start() {
    const libraries = ["zarrita", "zarr-wasm"];
    const times = Array.from({ length: rounds }, () =>
      libraries.map((library) => fresh("start", "image-blosc-zstd", library)),
    );
    console.log("### From import to first value in Node\n");
    printTable([
      ["", ...libraries],
      [
        "image-blosc-zstd",
        ...libraries.map((_, at) => `${median(times.map((round) => round[at])).toFixed(0)} ms`),
      ],
    ]);
  },
};

for (const name of positionals.length > 0 ? positionals : Object.keys(sections)) {
  if (!sections[name])
    throw new Error(
      `There is no section ${name}. The sections are: ${Object.keys(sections).join(", ")}`,
    );
  await sections[name]();
}
if (values.chart) writeFileSync(join(root, "docs", "performance.svg"), chart(charted));
