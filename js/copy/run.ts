// A whole copy, in this program.
import { loadCore } from "../engine/builds.js";
import { exclusive } from "../engine/locks.js";
import { type CreateGroupOptions, checkNames, RECORD } from "../hierarchy/create.js";
import type { Snapshot } from "../hierarchy/probe.js";
import type { Folder } from "../stores/folder.js";
import { toFolder } from "../stores/source.js";
import { type Blueprint, targetForm } from "./blueprint.js";
import type { RunOptions } from "./options.js";
import { checkApart } from "./overlap.js";
import { type Planned, planArrays } from "./plan.js";
import { removeRecord } from "./record.js";
import { arenaFor, presence, Route } from "./route.js";
import type { Sink } from "./stage.js";
import { type Opened, openTarget, publish, published, publishMember, sourcesOf } from "./target.js";
import { checkTemp, sweep, tempFor } from "./temp.js";

export type CopyRun = RunOptions & Pick<CreateGroupOptions, "overwrite" | "writeEmptyChunks">;

const writesOf = (arrays: Planned[]): number =>
  arrays.flatMap(({ stages }) => stages).reduce((sum, { writes }) => sum + writes, 0);

/** Counts objects over all the arrays' stages. */
export function progressOf(arrays: Planned[], { onProgress }: RunOptions): (count: number) => void {
  const total = writesOf(arrays);
  let done = 0;
  return (count) => {
    done += count;
    if (count > 0) onProgress?.({ done, total });
  };
}

export async function sinkFor(
  folder: Folder,
  { node, origin }: Planned,
  holds: Opened["holds"],
  { writeEmptyChunks, signal }: CopyRun,
): Promise<Sink> {
  return {
    writer: {
      core: await loadCore("write"),
      folder,
      form: targetForm(node),
      keepEmpty: writeEmptyChunks ?? false,
    },
    origin,
    has: holds === "earlier" ? await presence(folder, signal) : undefined,
  };
}

/** Everything that can be refused without touching the target. `sources` are folders besides the arrays'. */
export async function checkCopy(
  folder: Folder,
  blueprint: Blueprint,
  { temp }: RunOptions,
  sources: Folder[],
): Promise<void> {
  folder.checkWritable();
  checkNames([...folder.segments, ...blueprint.arrays.flatMap(({ path }) => path.split("/"))]);
  const all = [...sources, ...sourcesOf(blueprint)];
  await checkApart(folder, all);
  if (temp === undefined) return;
  checkTemp(toFolder(temp));
  await checkApart(toFolder(temp, "zarr-wasm-temp"), all);
}

export async function runCopy(
  folder: Folder,
  blueprint: Blueprint,
  options: CopyRun,
  sources: Folder[],
): Promise<Snapshot> {
  const { signal, keepTemp = options.resume } = options;
  signal?.throwIfAborted();
  await checkCopy(folder, blueprint, options, sources);
  const arrays = await planArrays(blueprint.arrays, options.maxMem);
  const [arena, advance] = [arenaFor(arrays), progressOf(arrays, options)];
  await exclusive(folder, RECORD, signal, async () => {
    const { record, holds, replaced } = await openTarget(folder, blueprint, options);
    if (holds === "all") return advance(writesOf(arrays));
    if (replaced) await tempFor(options.temp, replaced.id).discard();
    const temp = tempFor(options.temp, record.id);
    let route: Route | undefined;
    try {
      for (const array of arrays) {
        const place = folder.child(array.path);
        if (
          holds === "earlier" &&
          (await place.get(array.node.info.file, { signal, fresh: true }))
        ) {
          advance(writesOf([array]));
          continue;
        }
        route = new Route(array, await sinkFor(place, array, holds, options), temp, arena, advance);
        await route.run(holds === "earlier", signal);
        if (!array.path) break;
        await publishMember(place, array.node, signal);
        await route.discard();
      }
      await publish(folder, blueprint, signal);
      await route?.discard();
    } catch (error) {
      // The cause matters more than a failure to clean up after it.
      if (!keepTemp)
        await route
          ?.discard()
          .catch(() => {})
          .then(temp.discard)
          .catch(() => {});
      throw error;
    }
    await temp.discard();
    if (holds === "earlier" || replaced) await sweep(folder);
    await removeRecord(folder);
  });
  return published(folder, blueprint);
}
