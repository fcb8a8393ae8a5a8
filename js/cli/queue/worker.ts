// `zarr-wasm worker` runs the tasks of a queue until it is told to stop.
import { once } from "node:events";
import { type OpenStoreOptions, openStore } from "../../sources/open-store.js";
import { HEADER_OPTIONS, parseAccess } from "../access.js";
import { type Command, EXIT, type OptionLists, type OptionValues, UsageError } from "../command.js";
import { abortOnInterrupt } from "../interrupts.js";
import { warn } from "../text.js";
import { loadQueue, parseQueueOptions, QUEUE_OPTIONS } from "./connection.js";

/** Jobs choose their addresses, so without an origin any of them could be sent the headers. */
function parseWorkerAccess(options: OptionValues, lists: OptionLists): OpenStoreOptions {
  if (lists.header && options["header-origin"] === undefined) {
    throw new UsageError("a worker's --header needs --header-origin, the server that it is for");
  }
  return parseAccess([], options, lists).source;
}

function parseStallSeconds(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (/^[1-9]\d{0,3}$/.test(text)) return Number(text);
  throw new UsageError(`--stall-seconds takes a whole number from 1 to 9999, not "${text}"`);
}

/** The `worker` command. */
export const worker: Command = {
  summary: "Run the tasks of the jobs that are given to a queue with --redis",
  operands: [],
  options: {
    ...QUEUE_OPTIONS,
    "stall-seconds": {
      valueName: "SECONDS",
      help: "A worker that is silent for this long counts as dead; 30 by default",
    },
    quiet: { help: "Print no line for each task" },
    ...HEADER_OPTIONS,
    "header-origin": { valueName: "URL", help: "The server that --header is for" },
  },
  notes: "Start one on each machine. Ctrl-C or SIGTERM lets it complete its task first.",
  async run(_operands, options, lists) {
    const queueOptions = parseQueueOptions(options);
    const access = parseWorkerAccess(options, lists);
    const stallSeconds = parseStallSeconds(options["stall-seconds"]);
    const { startWorker } = await loadQueue();
    const running = await startWorker({
      ...queueOptions,
      stallSeconds,
      openStore: (address) => openStore(address, access),
      onTask: options.quiet ? undefined : console.log,
    });
    const signal = abortOnInterrupt();
    console.log("waiting for jobs");
    await once(signal, "abort");
    warn("stopping after the task under way, if there is one");
    await running.close();
    return EXIT.success;
  },
};
