// `zarr-wasm copy` copies an array or a group, or a part of one.
import { copy as copyNode, Dataset } from "../api/index.js";
import { saveOptionsFor } from "../sources/save-options.js";
import { parseAccess, TWO_ADDRESS_OPTIONS } from "./access.js";
import type { Command } from "./command.js";
import { LAYOUT_OPTIONS } from "./layout-options.js";
import { runOnQueue, SUBMIT_OPTIONS, usesQueue } from "./queue/submit.js";
import { SUBSET_OPTIONS } from "./subset-options.js";
import { parseWriteRequest, WRITE_OPTIONS, type WriteRequest } from "./writing/request.js";
import { type RunContext, runWrite } from "./writing/run.js";

/** Carries out a request of `copy` or `rechunk` on this machine, and returns the exit code. */
export function runCopy(request: WriteRequest, context: RunContext): Promise<number> {
  const { layout } = request;
  return runWrite(request, context, (node, part) => {
    if (!(part instanceof Dataset)) {
      return (target, options) => copyNode(part, target, { ...layout, ...options });
    }
    const zarrFormat = layout.zarrFormat ?? node.zarrFormat;
    const saveOptions = saveOptionsFor(part, { ...layout, zarrFormat });
    return (target, options) => part.save(target, { ...saveOptions, ...options });
  });
}

/** The `copy` command. */
export const copy: Command = {
  summary: "Copy an array or a group, or a part of one, also to a .zip",
  operands: ["SOURCE", "TARGET"],
  options: {
    ...SUBSET_OPTIONS,
    ...LAYOUT_OPTIONS,
    ...WRITE_OPTIONS,
    ...TWO_ADDRESS_OPTIONS,
    ...SUBMIT_OPTIONS,
  },
  run(operands, options, lists) {
    const request = parseWriteRequest(operands, options, lists);
    if (usesQueue(options, lists)) return runOnQueue(request, options);
    const access = parseAccess(operands, options, lists);
    return runCopy(request, { access, isQuiet: Boolean(options.quiet) });
  },
};
