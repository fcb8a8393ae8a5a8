// `zarr-wasm get` prints values as a table, as CSV or as JSON.
import { fstatSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import { open } from "../api/index.js";
import { HEADER_OPTIONS, openSource } from "./access.js";
import { type Command, EXIT } from "./command.js";
import { exitOnInterrupt } from "./interrupts.js";
import { ProgressBar } from "./progress-bar.js";
import { openPart } from "./reading/open-part.js";
import { sourcePositions } from "./reading/positions.js";
import { checkOneFormat, chooseFormat, FORMAT_OPTIONS } from "./reading/row-formats.js";
import { Table } from "./reading/table.js";
import { PROGRESS_DELAY_MS, READ_OPTIONS } from "./reading/value-reader.js";
import { parseSubset, SUBSET_OPTIONS } from "./subset-options.js";

/** Waits until the reader has taken the text. If stdout fails, `main` ends the process. */
async function print(text: string): Promise<void> {
  await new Promise((resolve) => process.stdout.write(text, resolve));
  // A file takes the text at once, which would leave no turn for an interrupt.
  await setImmediate();
}

/** The `get` command. */
export const get: Command = {
  summary: "Print values with their coordinates, as a table, CSV or JSON",
  operands: ["SOURCE"],
  options: {
    ...SUBSET_OPTIONS,
    ...FORMAT_OPTIONS,
    ...READ_OPTIONS,
    ...HEADER_OPTIONS,
  },
  async run([source], options, lists) {
    checkOneFormat(options);
    const subset = parseSubset(options, lists);
    exitOnInterrupt();
    const node = await open(await openSource(source, options, lists));
    const part = await openPart(node, subset, { isRaw: Boolean(options.raw) });
    const table = new Table(part, await sourcePositions(part, subset));
    const format = chooseFormat(table.headings, options);
    // In a terminal or a pager, a bar would get between the rows.
    const showsProgress = !options.quiet && fstatSync(process.stdout.fd).isFile();
    const progressBar = showsProgress ? new ProgressBar({ delayMs: PROGRESS_DELAY_MS }) : undefined;
    const total = table.rowCount;
    let done = 0;
    try {
      for await (const { columns, rowCount } of table.batches(format)) {
        await print(format.format(columns, rowCount));
        done += rowCount;
        progressBar?.update({ done, total });
      }
    } finally {
      progressBar?.close();
    }
    await print(format.end());
    return EXIT.success;
  },
};
