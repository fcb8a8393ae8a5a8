// What the commands that write a target are asked to do, apart from doing it.
import { withoutQuery } from "../../sources/open-store.js";
import type { Subset } from "../../sources/subset.js";
import { type CommandOption, type OptionLists, type OptionValues, UsageError } from "../command.js";
import { type Layout, parseLayout, parseSize } from "../layout-options.js";
import { parseSubset } from "../subset-options.js";

/** It is plain JSON, and holds no header or key. An address may still have a signed query. */
export interface WriteRequest {
  source: string;
  target: string;
  /** Whether the target is to be a zip. */
  isZip: boolean;
  subset: Subset;
  layout: Layout;
  run: { maxMem?: string; temp?: string; resume: boolean; overwrite: boolean };
}

/** The options that say how a write runs. */
export const WRITE_OPTIONS: Record<string, CommandOption> = {
  "max-mem": { valueName: "SIZE", help: "The memory budget; 512MB by default" },
  temp: {
    valueName: "FOLDER",
    help: "Where intermediate arrays go; the temporary folder, or with --redis the target",
  },
  resume: { help: "Go on with a run that was interrupted" },
  overwrite: { help: "Replace what is at TARGET" },
  quiet: { help: "Show no progress" },
};

/** Parses the operands and the options that `copy`, `rechunk` and `pyramid` have in common. */
export function parseWriteRequest(
  [source, target]: string[],
  options: OptionValues,
  lists: OptionLists,
): WriteRequest {
  if (options.redis !== undefined && options["missing-status"] !== undefined) {
    throw new UsageError("with --redis, give --missing-status to each worker instead");
  }
  return {
    source,
    target,
    isZip: /\.(zip|ozx)$/i.test(withoutQuery(target)),
    subset: parseSubset(options, lists),
    layout: parseLayout(options),
    run: {
      maxMem: parseSize("max-mem", options),
      temp: options.temp,
      resume: Boolean(options.resume),
      overwrite: Boolean(options.overwrite),
    },
  };
}
