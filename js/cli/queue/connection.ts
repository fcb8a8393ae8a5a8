// What the commands that use a queue have in common.
import { ZarrError } from "../../api/index.js";
import type * as Bullmq from "../../bullmq/index.js";
import { type CommandOption, type OptionValues, UsageError } from "../command.js";
import { warn } from "../text.js";

/** The options that `parseQueueOptions` reads. */
export const QUEUE_OPTIONS: Record<string, CommandOption> = {
  redis: { valueName: "URL", help: "The queue's Redis, such as redis://host:6379" },
  queue: { valueName: "NAME", help: "The queue in that Redis; zarr-wasm by default" },
};

/** Where the queue is. */
export function parseQueueOptions({ redis, queue }: OptionValues): Bullmq.QueueOptions {
  if (!redis || !/^rediss?:\/\//.test(redis)) {
    throw new UsageError("--redis is needed, with a URL such as redis://host:6379");
  }
  return { redis, queue, onWarning: warn };
}

/** Loads the queue's code, which needs packages that most users do not have. */
export async function loadQueue(): Promise<typeof Bullmq> {
  try {
    return await import("../../bullmq/index.js");
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code !== "ERR_MODULE_NOT_FOUND") throw cause;
    const message = "--redis needs two more packages beside zarr-wasm: npm install bullmq ioredis";
    throw new ZarrError("UNSUPPORTED", message, { cause });
  }
}
