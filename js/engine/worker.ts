// The script of each worker. The build bundles it into a string.
import { ZarrError } from "../base/errors.js";
import { builtin } from "../base/platform.js";
import { Core } from "./core.js";
import type { Build } from "./core-types.js";
import { placementOf, runJob } from "./jobs.js";
import { padded, type Reply, type Request } from "./messages.js";
import { scatter } from "./placement.js";

const port = (builtin("worker_threads")?.parentPort ?? globalThis) as unknown as MessagePort;
const cores: Partial<Record<Build, Core>> = {};

function answer({ build, module, job, buffers, shared }: Request): void {
  if (module) cores[build] = new Core(build, module);
  const core = cores[build] as Core;
  const reply: Reply = { outputs: [], buffers };
  const transfer = [...buffers];
  let used = 0;
  try {
    const runs = job.items.map((item) => shared && placementOf(core, item.part));
    runJob(core, job, (output, index) => {
      if (output && shared)
        return scatter(output, runs[index] as Float64Array, shared.bytes, shared.size);
      if (!output) return void reply.outputs.push(output);
      const fits = used + output.length <= buffers[1].byteLength;
      const copy = fits
        ? new Uint8Array(buffers[1], used, output.length)
        : new Uint8Array(output.length);
      copy.set(output);
      if (fits) used += padded(output.length);
      else transfer.push(copy.buffer);
      reply.outputs.push(copy);
    });
  } catch (error) {
    // Anything else ends the worker, and the pool runs its jobs elsewhere.
    if (!(error instanceof ZarrError)) throw error;
    reply.error = [error.code, error.message];
  }
  port.postMessage(reply, transfer);
}

port.onmessage = (event) => answer(event.data);
port.postMessage("ready");
