import { ZarrError } from "../base/errors.js";
import { forEachInLanes, type Progress } from "../engine/lanes.js";
import { Cover, chunkElements, type Part, type Plan, type Task } from "../engine/tasks.js";
import type { Fields } from "./form.js";
import { aboutKey } from "./read.js";
import { type Writer, writeObject, written } from "./rewrite.js";
import { type Encoded, fitValue, packValue } from "./value.js";

export interface SetOptions {
  /** For records: write only these fields, and leave the others as they are. */
  fields?: Fields;
  /** Refuse, with UNSAFE_WRITE, to change part of a stored object. Such writes need no locks between programs. */
  aligned?: boolean;
  signal?: AbortSignal;
  /** Counts stored objects: chunks, or shards. */
  onProgress?: (progress: Progress) => void;
}

function checkAligned({ folder, form }: Writer, plan: Plan): void {
  for (const task of plan) {
    if (task.cover === Cover.partial || !form.allFields) {
      const advice = `write all fields of whole ${form.shards ? "shards" : "chunks"}, as partition gives them, or drop aligned`;
      throw new ZarrError(
        "UNSAFE_WRITE",
        `the write covers only part of ${folder.label(task.key)}; ${advice}`,
      );
    }
  }
  plan.close();
}

/**
 * Writes `value` through `plan`. Everything that can be refused is refused before the first byte is stored.
 * `shapeIsHeld` says that nobody can be appending, so that an edge chunk holds nothing beyond the shape.
 */
export async function write(
  writer: Writer,
  plan: Plan,
  given: Encoded,
  shapeIsHeld: boolean,
  options: SetOptions,
): Promise<void> {
  const { core, folder, form } = writer;
  const value = fitValue(given, form, plan.shape);
  plan.broadcast(value.shape);
  if (options.aligned) checkAligned(writer, plan);
  const job = {
    values: (part: Part) => packValue(core, value, form.size, part),
    replacesFrom: !form.allFields
      ? Number.POSITIVE_INFINITY
      : shapeIsHeld
        ? Cover.inBounds
        : Cover.whole,
    alone: plan.total === 1,
  };
  // The old bytes of a shard are held as well as the new.
  const weigh = (task: Task): number =>
    (task.cover < job.replacesFrom ? form.objectBytes : 0) +
    chunkElements(task.parts) * form.storedSize;
  const { signal, onProgress } = options;
  if (form.refusesValues && plan.total > 1) {
    await forEachInLanes(plan, { signal, weigh }, async (task, lane) => {
      const before =
        task.cover < job.replacesFrom ? await folder.get(task.key, { signal: lane }) : undefined;
      await written(writer, task, job, before?.bytes, lane).catch((error) =>
        Promise.reject(aboutKey(folder, task.key, error)),
      );
    });
    plan.close();
  }
  await forEachInLanes(plan, { signal, onProgress, total: plan.total, weigh }, (task, lane) =>
    writeObject(writer, task, job, lane),
  );
}
