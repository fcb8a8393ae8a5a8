import { hasCode, withContext } from "../base/errors.js";
import { replayWithCustomCodecs } from "../core/codec-host.js";
import { lacksDeflate } from "../core/plugins.js";
import type { Location } from "../storage/location.js";
import type { OutputConsumer, Task } from "./task.js";

/** What the thread that runs a task provides it with. */
export interface TaskHost {
  signal: AbortSignal;
  emit: OutputConsumer;
  /** Runs a stretch of computing. The calling thread may first let its other work have a turn. */
  compute(step: () => void): void | Promise<void>;
  /** A worker cannot download, so it lacks this. Its task fails, and `schedule` sends it again. */
  loadDeflate?(): Promise<void>;
  /** For a whole task: its folder, as this thread reaches it. */
  location?: Location;
  /** For a task that computes: the folder of each source that it fetches from itself. */
  sourceLocations?: (Location | undefined)[];
  /**
   * For a whole task: sets a key, or with null deletes it. The bytes may lie in wasm memory, so
   * they must be stored or copied before this returns.
   */
  put?(key: string, bytes: Uint8Array | null): Promise<void> | undefined;
}

/** Calls `step`, which works on one chunk in the core, with each index below `count`. */
export async function computeEach(
  { array }: Task,
  host: TaskHost,
  count: number,
  step: (index: number) => void,
): Promise<void> {
  let index = 0;
  const computeRest = async (): Promise<void> => {
    if (!array.hasCustomCodecs) {
      return host.compute(() => {
        for (; index < count; index++) step(index);
      });
    }
    const { pluginCodecs, codecModules } = array;
    const options = { pluginNames: pluginCodecs, codecModules, schedule: host.compute };
    for (; index < count; index++) await replayWithCustomCodecs(() => step(index), options);
  };
  try {
    await computeRest();
  } catch (error) {
    if (!lacksDeflate(error) || !host.loadDeflate) throw error;
    // The earlier chunks have given their outputs, so this goes on from the one that failed.
    await host.loadDeflate();
    await computeRest();
  }
}

/** Names the key in an error about its content. A store's own errors name it already. */
export function aboutKey(location: Location, key: string, error: unknown): unknown {
  if (hasCode(error, "STORE_FAILED", "READ_ONLY")) return error;
  return withContext(location.label(key), error);
}

/** For a read, in which a value that cannot be converted is no fault of the chunk it came from. */
export function aboutReadKey(location: Location, key: string, error: unknown): unknown {
  return hasCode(error, "INVALID_VALUE") ? error : aboutKey(location, key, error);
}
