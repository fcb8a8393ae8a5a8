// The tasks that write: from packed values to the new bytes of stored objects.
import { type ByteInput, type Change, CoreArray } from "../core/core-array.js";
import { type ChunkProjection, type ObjectPlan, projectionsOf, runsOf } from "../core/packed.js";
import { gather } from "../core/runs.js";
import type { Location } from "../storage/location.js";
import { releaseBuffer } from "./buffer-releaser.js";
import { draftOf } from "./object-draft.js";
import type { EmptyObjects, Task, WriteSettings } from "./task.js";
import { aboutKey, computeEach, type TaskHost } from "./task-host.js";

/** A projection's share of some elements, which is packed only when it is written somewhere. */
export function packedShare(
  elements: Uint8Array,
  elementSize: number,
  projection: ChunkProjection,
): ByteInput {
  const runs = runsOf(projection);
  return {
    length: projection.selectedCount * elementSize,
    writeTo: (target) => gather(elements, runs, target, elementSize),
  };
}

/** What to do with the key of an object that holds only the fill value. */
export function changeForEmpty(emptyObjects: EmptyObjects): Change {
  if (emptyObjects === "mark") return new Uint8Array();
  return emptyObjects === "delete" ? null : undefined;
}

/** The chunk with this index among the task's, after the task's operation. */
function changeChunk(
  task: Task,
  chunk: { index: number; projection: ChunkProjection; stored: ByteInput | undefined },
): Change {
  const { index, projection, stored } = chunk;
  const array = new CoreArray(task.array.specJson);
  const { keepEmpty } = task.write as WriteSettings;
  if (task.operation === "trim") {
    return array.trim(projection, { stored: stored as ByteInput, keepEmpty });
  }
  const values = task.shared
    ? packedShare(task.shared, task.array.elementSize, projection)
    : (task.values as ByteInput[])[index];
  return array.write(projection, { values, stored, keepEmpty });
}

function writeServed(task: Task, host: TaskHost): Promise<void> {
  const projections = projectionsOf(task.objects);
  return computeEach(task, host, projections.length, (index) => {
    const projection = projections[index];
    const change = changeChunk(task, { index, projection, stored: task.stored?.[index] });
    if (change !== undefined) host.emit(index, change);
  });
}

/** Writes one object, whose first projection has the index `firstIndex` among the task's. */
async function writeObject(
  task: Task,
  host: TaskHost,
  { object, firstIndex }: { object: ObjectPlan; firstIndex: number },
): Promise<void> {
  const { replacesFrom, emptyObjects } = task.write as WriteSettings;
  const { key, projections } = object;
  const before =
    object.cover < replacesFrom
      ? await host.location?.get(key, { signal: host.signal, fresh: true })
      : undefined;
  const draft = draftOf(task.array, object.shape, before?.bytes);
  const { isSharded } = task.array;
  const put = (bytes: Uint8Array | null | undefined): Promise<void> | undefined => {
    const change = bytes ?? changeForEmpty(emptyObjects);
    return change === undefined ? undefined : host.put?.(key, change);
  };

  let storing: Promise<void> | undefined;
  await computeEach(task, host, projections.length, (position) => {
    const projection = projections[position];
    const old = projection.cover >= replacesFrom ? undefined : draft.get(projection.slot);
    const change = changeChunk(task, { index: firstIndex + position, projection, stored: old });
    // A lone chunk is stored straight from wasm memory.
    if (isSharded) draft.set(projection.slot, change);
    else storing = put(change);
  });
  if (isSharded) {
    const joined = draft.finish();
    await put(joined);
    if (joined) releaseBuffer(joined);
  }
  await storing;
}

async function writeWhole(task: Task, host: TaskHost): Promise<void> {
  let firstIndex = 0;
  for (const object of task.objects) {
    try {
      await writeObject(task, host, { object, firstIndex });
    } catch (error) {
      throw host.signal.aborted ? error : aboutKey(host.location as Location, object.key, error);
    }
    firstIndex += object.projections.length;
  }
}

/** Performs a task whose operation is `write` or `trim`. */
export function writeTask(task: Task, host: TaskHost): Promise<void> {
  return task.location ? writeWhole(task, host) : writeServed(task, host);
}
