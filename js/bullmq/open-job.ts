// From a request to the library's job, with the stores opened by this machine's credentials.
import {
  type CopyJob,
  copyJob,
  Dataset,
  type JobPlan,
  open,
  pyramidJob,
  type Source,
} from "../api/index.js";
import { usualConvention } from "../sources/convention.js";
import { partToWrite } from "../sources/part.js";
import { saveOptionsFor } from "../sources/save-options.js";
import type { JobRequest } from "./request.js";

export type OpenAddress = (address: string) => Source | Promise<Source>;

export interface OpenJobOptions {
  openAddress: OpenAddress;
  /** Without it, the job is planned. */
  plan?: JobPlan;
  onWarning(message: string): void;
}

export async function openJob(
  request: JobRequest,
  { openAddress, plan, onWarning }: OpenJobOptions,
): Promise<CopyJob> {
  const { subset = {}, options: { overwrite = false, temp: tempAddress } = {} } = request;
  const node = await open(await openAddress(request.source));
  const part = await partToWrite(node, subset, { overwrites: overwrite, warn: onWarning });
  const target = await openAddress(request.target);
  const temp = tempAddress === undefined ? undefined : await openAddress(tempAddress);
  const own = { temp, plan, onWarning };
  if (request.command === "pyramid") {
    const convention = request.options?.convention ?? usualConvention(node);
    return pyramidJob(part, target, { ...request.options, ...own, convention });
  }
  if (!(part instanceof Dataset)) return copyJob(part, target, { ...request.options, ...own });

  const { chunks, shards, compressor, zarrFormat, ...others } = request.options ?? {};
  const layout = { chunks, shards, compressor, zarrFormat: zarrFormat ?? node.zarrFormat };
  return copyJob(part, target, { ...others, ...saveOptionsFor(part, layout), ...own });
}
