// From a request to the library's job, with the stores opened by this machine's credentials.
import {
  type CopyJob,
  copyJob,
  type JobPlan,
  open,
  pyramidJob,
  type Source,
} from "../api/index.js";
import { applySubset, isWhole } from "../sources/subset.js";
import type { JobRequest } from "./request.js";

export type OpenAddress = (address: string) => Source | Promise<Source>;

export interface OpenJobOptions {
  openAddress: OpenAddress;
  /** Without it, the job is planned. */
  plan?: JobPlan;
  onWarning(message: string): void;
}

export async function openJob(request: JobRequest, options: OpenJobOptions): Promise<CopyJob> {
  const { openAddress, plan, onWarning } = options;
  const { subset = {} } = request;
  const node = await open(await openAddress(request.source));
  const source = isWhole(subset) ? node : await applySubset(node, subset);
  const target = await openAddress(request.target);
  const tempAddress = request.options?.temp;
  const temp = tempAddress === undefined ? undefined : await openAddress(tempAddress);
  const own = { temp, plan, onWarning };
  if (request.command === "pyramid") {
    return pyramidJob(source, target, { ...request.options, ...own });
  }
  return copyJob(source, target, { ...request.options, ...own } as never);
}
