// Set, resize and append: what each must lock, and in which order its steps are safe.

import { hasCode, show, ZarrError } from "../base/errors.js";
import { loadCore } from "../engine/builds.js";
import type { Entry } from "../engine/core-types.js";
import { localLock } from "../engine/gate.js";
import { withLease } from "../engine/lease.js";
import { Plan } from "../engine/tasks.js";
import { editNode, NODE_LOCK, previewEdit, withNodeLock } from "../hierarchy/edit.js";
import { isOutdated, type Snapshot } from "../hierarchy/probe.js";
import type { Folder } from "../stores/folder.js";
import { product } from "./dtype.js";
import { type Fields, formOf, rereadArray } from "./form.js";
import { checkWritable, type Writer } from "./rewrite.js";
import { toEntries } from "./selection.js";
import { planTrim, trim } from "./trim.js";
import { type Encoded, encodeValue } from "./value.js";
import { type SetOptions, write } from "./write.js";

/** What an array's handle knows. */
export interface Target {
  folder: Folder;
  snapshot: Snapshot;
  writeEmptyChunks: boolean;
}

export async function writerFor(
  { folder, snapshot, writeEmptyChunks }: Target,
  fields?: Fields,
): Promise<Writer> {
  const form = formOf(folder, snapshot.info, fields, false);
  checkWritable({ folder, form });
  return {
    core: await loadCore("write"),
    folder,
    form,
    keepEmpty: writeEmptyChunks || !folder.store.delete,
  };
}

async function current(target: Target, signal?: AbortSignal): Promise<Target> {
  return { ...target, snapshot: await rereadArray(target.folder, target.snapshot, signal) };
}

async function writeThrough(
  writer: Writer,
  entries: Entry[],
  shape: number[],
  value: Encoded,
  held: boolean,
  options: SetOptions,
): Promise<void> {
  const plan = new Plan(writer.core, writer.form.recipe, entries, shape);
  await write(writer, plan, value, held, options).finally(() => plan.close());
}

/**
 * An edge chunk that is overwritten as far as the array goes need not be read, unless someone has
 * appended into the rest of it. So such a write holds the shape still, and checks it, while it runs.
 */
export async function set(
  target: Target,
  selection: unknown,
  given: unknown,
  options: SetOptions,
): Promise<void> {
  const { folder, snapshot } = target;
  const { signal, fields } = options;
  const writer = await writerFor(target, fields);
  const { shape, dimensionNames, recipe } = writer.form;
  const entries = toEntries(selection, shape.length, dimensionNames);
  const plan = new Plan(writer.core, recipe, entries, shape);
  try {
    const value = encodeValue(
      { core: writer.core, extraFields: fields !== undefined },
      writer.form,
      given,
    );
    // A lease is too slow to take for every write, so with conditional writes edge chunks are read.
    const canHold = folder.store.lock !== undefined || !folder.store.setIf;
    await localLock(folder.id(NODE_LOCK), true, signal, () => {
      const hold = plan.coversEdge && canHold;
      // A store with locks is near at hand and shared, so there a check is cheap and worth it.
      if (!hold && !folder.store.lock && !isOutdated(folder, snapshot))
        return write(writer, plan, value, false, options);
      const checked = async (): Promise<void> => {
        const fresh = await writerFor(await current(target, signal), fields);
        if (fresh.form.recipe === recipe) return write(writer, plan, value, hold, options);
        return writeThrough(fresh, entries, shape, value, hold, options);
      };
      return hold ? folder.lock(NODE_LOCK, { shared: true, signal }, checked) : checked();
    });
  } finally {
    plan.close();
  }
}

/** Runs `change` on the array as it is now, with every other change of shape locked out. */
function withShape<T>(
  target: Target,
  signal: AbortSignal | undefined,
  change: (now: Target) => Promise<T>,
): Promise<T> {
  const { folder } = target;
  const run = async (held: Folder): Promise<T> =>
    change(await current({ ...target, folder: held }, signal));
  return withNodeLock(folder, signal, () =>
    folder.store.setIf && !folder.store.lock ? withLease(folder, signal, run) : run(folder),
  );
}

/**
 * Cells are cleared before a larger shape shows them, and after a smaller one has hidden them. Wherever
 * this is interrupted, then, the array is wholly the old one or wholly the new.
 */
export async function resize(
  target: Target,
  shape: readonly number[],
  clear: boolean,
  signal?: AbortSignal,
): Promise<Snapshot> {
  await writerFor(target);
  return withShape(target, signal, async (now) => {
    const writer = await writerFor(now);
    const old = writer.form.shape;
    const resized = await writerFor({
      ...now,
      snapshot: await previewEdit(now.snapshot, { shape }),
    });
    const wanted = resized.form.shape;
    const exposed = clear ? await planTrim(writer, old, wanted, signal) : [];
    // Asking for the shape that it has finishes a shrink that was interrupted, where keys can be listed.
    const same = wanted.every((length, axis) => length === old[axis]);
    const hidden = await planTrim(
      resized,
      wanted,
      same && clear ? old.map(() => Number.MAX_SAFE_INTEGER) : old,
      signal,
    ).catch((error) => {
      if (!hasCode(error, "UNSUPPORTED") || (clear && !same)) throw error;
      return [];
    });
    const shrinks = clear && wanted.some((length, axis) => length < old[axis]);
    if (shrinks && !now.folder.store.delete) {
      throw new ZarrError(
        "UNSUPPORTED",
        `cannot shrink ${now.folder.label()}: the store has no delete method; pass { clear: false }`,
      );
    }
    // A filter that refuses the trimmed chunks must do so before the shape changes.
    if (shrinks && resized.form.refusesValues)
      await trim(resized, await planTrim(resized, wanted, old, signal), signal, true);
    await trim(writer, exposed, signal);
    const snapshot = await editNode(now.folder, now.snapshot, { shape: wanted }, signal);
    await trim(
      resized,
      clear
        ? hidden
        : filter(hidden, (task) => task.parts.length === 0 && !!now.folder.store.delete),
      signal,
    );
    return snapshot;
  });
}

function* filter<T>(items: Iterable<T>, keep: (item: T) => boolean): Iterable<T> {
  for (const item of items) if (keep(item)) yield item;
}

function appendedShape(value: Encoded, shape: number[], axis: number): number[] {
  const others = shape.filter((_, at) => at !== axis);
  const withLength = (length: number): number[] => shape.with(axis, length);
  const stated = value.shape ?? withLength(value.count / (product(others) || 1));
  // One row may leave out the axis that it is appended along.
  const full = stated.length === others.length ? stated.toSpliced(axis, 0, 1) : stated;
  if (
    Number.isInteger(full[axis]) &&
    String(full) === String(withLength(full[axis])) &&
    product(full) === value.count
  )
    return full;
  const what = value.shape ? `a value of shape ${show(value.shape)}` : `${value.count} elements`;
  throw new ZarrError(
    "INVALID_VALUE",
    `cannot append ${what} along axis ${axis} of shape ${show(shape)}: the other axes must match`,
  );
}

/** The data is stored first, so that no reader sees the new shape without it. */
export async function append(
  target: Target,
  given: unknown,
  along: number | string,
  options: SetOptions,
): Promise<Snapshot> {
  const { core, form } = await writerFor(target);
  const rank = form.shape.length;
  const axis =
    typeof along === "string"
      ? (form.dimensionNames?.indexOf(along) ?? -1)
      : along < 0
        ? along + rank
        : along;
  if (!Number.isInteger(axis) || axis < 0 || axis >= rank) {
    throw new ZarrError(
      "INVALID_VALUE",
      `there is no axis ${show(along)} to append along in an array of shape ${show(form.shape)}`,
    );
  }
  const value = encodeValue({ core, extraFields: false }, form, given);
  return withShape(target, options.signal, async (now) => {
    const { signal } = options;
    const old = formOf(now.folder, now.snapshot.info, undefined, false).shape;
    const added = appendedShape(value, old, axis);
    const shape = old.with(axis, old[axis] + added[axis]);
    const writer = await writerFor({
      ...now,
      snapshot: await previewEdit(now.snapshot, { shape }),
    });
    const entries = toEntries(
      old.map((length, at) => (at === axis ? { start: length } : null)),
      rank,
      null,
    );
    await writeThrough(writer, entries, shape, { ...value, shape: added }, true, options);
    return editNode(now.folder, now.snapshot, { shape }, signal);
  });
}
