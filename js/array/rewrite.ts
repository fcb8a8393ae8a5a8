// Changes one stored object, a chunk or a shard, without losing what other writers put in it.

import { ZarrError } from "../base/errors.js";
import type { Core } from "../engine/core.js";
import { batches, type Execute, execute, isSmallCall } from "../engine/execute.js";
import type { Input } from "../engine/jobs.js";
import { allFinished } from "../engine/lanes.js";
import { type Change, exclusive, modify } from "../engine/locks.js";
import { Cover, chunkElements, type Part, type Task } from "../engine/tasks.js";
import type { Folder } from "../stores/folder.js";
import type { Form } from "./form.js";
import { aboutKey } from "./read.js";
import { ShardFormat } from "./shard.js";

export interface Writer {
  core: Core;
  folder: Folder;
  form: Form;
  keepEmpty: boolean;
  /** In place of the shared pool. */
  execute?: Execute;
}

export function checkWritable({ folder, form }: Pick<Writer, "folder" | "form">): void {
  folder.checkWritable();
  const why = form.rare
    ? `the codec ${form.rare}`
    : form.regular
      ? undefined
      : "a rectilinear chunk grid";
  if (why)
    throw new ZarrError(
      "UNSUPPORTED",
      `${folder.label()} is read-only: ${why} can be read but not written`,
    );
}

interface Edit {
  part: Part;
  chunk?: Uint8Array;
  values?: Input;
}

async function encode(
  writer: Writer,
  action: "write" | "trim",
  edits: Edit[],
  alone: boolean,
  signal: AbortSignal,
): Promise<Map<number, Change>> {
  const { core, form, keepEmpty } = writer;
  const changes = new Map<number, Change>();
  const bytesOf = (some: Edit[]): number =>
    chunkElements(some.map(({ part }) => part)) * form.storedSize;
  const local = form.plain || (alone && isSmallCall(bytesOf(edits)));
  const run = (batch: Edit[]): Promise<void> => {
    const job = {
      action,
      recipe: form.recipe,
      keepEmpty,
      items: batch.map((edit) => ({ ...edit, part: edit.part.words })),
    };
    const consume = (output: Change, at: number): unknown =>
      changes.set(batch[at].part.slot, output === null ? null : output?.slice());
    return (writer.execute ?? execute)(
      { core, job, consume, bytes: bytesOf(batch), outputBytes: 0, signal },
      { custom: form.custom, local },
    );
  };
  await allFinished(batches(edits, form.storedSize).map(run));
  return changes;
}

function shardOf({ core, form }: Writer, task: Task): ShardFormat | undefined {
  return form.sharded ? new ShardFormat(core, form.recipe, task.shape) : undefined;
}

export interface Write {
  values(part: Part): Input;
  /** The least cover at which what is stored need not be read. */
  replacesFrom: number;
  alone: boolean;
}

/** The object's bytes once the task's values are in it. */
export async function written(
  writer: Writer,
  task: Task,
  write: Write,
  before: Uint8Array | undefined,
  signal: AbortSignal,
): Promise<Change> {
  const shard = shardOf(writer, task);
  const chunks = shard ? shard.split(before) : [before];
  const edits = task.parts.map((part) => ({
    part,
    values: write.values(part),
    chunk: part.cover >= write.replacesFrom ? undefined : chunks[part.slot],
  }));
  for (const [slot, change] of await encode(writer, "write", edits, write.alone, signal))
    chunks[slot] = change ?? undefined;
  return shard ? shard.join(chunks) : (chunks[0] ?? null);
}

/** Runs a change to the task's key under its lock, and names the key if it fails. */
async function locked(
  { folder }: Writer,
  task: Task,
  signal: AbortSignal,
  change: () => Promise<void>,
): Promise<void> {
  try {
    await exclusive(folder, task.key, signal, change);
  } catch (error) {
    throw signal.aborted ? error : aboutKey(folder, task.key, error);
  }
}

/** Even an object that is replaced whole takes the lock, or a slower partial write would undo it. */
export function writeObject(
  writer: Writer,
  task: Task,
  write: Write,
  signal: AbortSignal,
): Promise<void> {
  const { folder } = writer;
  return locked(writer, task, signal, async () => {
    if (task.cover < write.replacesFrom)
      return modify(folder, task.key, signal, (before) =>
        written(writer, task, write, before, signal),
      );
    await folder.put(
      task.key,
      (await written(writer, task, write, undefined, signal)) ?? null,
      signal,
    );
  });
}

/** Resets everything in the object but the task's parts to the fill value. */
export function trimObject(
  writer: Writer,
  task: Task,
  signal: AbortSignal,
  dry: boolean,
): Promise<void> {
  const { folder } = writer;
  const trimmed = async (before: Uint8Array | undefined): Promise<Change> => {
    if (!before) return undefined;
    const shard = shardOf(writer, task);
    const old = shard ? shard.split(before) : [before];
    const chunks: typeof old = old.map(() => undefined);
    for (const { slot } of task.parts) chunks[slot] = old[slot];
    const edits = task.parts
      .filter((part) => part.cover !== Cover.whole && old[part.slot])
      .map((part) => ({ part, chunk: old[part.slot] }));
    for (const [slot, change] of await encode(writer, "trim", edits, false, signal)) {
      if (change !== undefined) chunks[slot] = change ?? undefined;
    }
    if (dry || chunks.every((chunk, slot) => chunk === old[slot])) return undefined;
    return shard ? shard.join(chunks) : (chunks[0] ?? null);
  };
  const blindly = !dry && task.parts.length === 0 && folder.store.delete;
  return locked(writer, task, signal, () =>
    blindly ? folder.put(task.key, null, signal) : modify(folder, task.key, signal, trimmed),
  );
}
