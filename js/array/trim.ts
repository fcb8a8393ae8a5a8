// Removes what is stored outside a shape.

import { ZarrError } from "../base/errors.js";
import { forEachInLanes } from "../engine/lanes.js";
import { parseTask, type Task } from "../engine/tasks.js";
import { trimObject, type Writer } from "./rewrite.js";

/** Up to this many keys are simply tried. Beyond it, listing what is stored is likely to be cheaper. */
const FEW_KEYS = 64;
/** The most that are tried on a store that cannot list. */
const MOST_KEYS = 1_000_000;

/** Finds the keys that may hold cells within the shape `within` but outside `keep`, before anything changes. */
export async function planTrim(
  writer: Writer,
  keep: readonly number[],
  within: readonly number[],
  signal?: AbortSignal,
  most = MOST_KEYS,
): Promise<Iterable<Task>> {
  const { core, folder, form } = writer;
  const [inner, outer] = [Float64Array.from(keep), Float64Array.from(within)];
  const count = core.withArray(form.recipe, (array) => array.trimCandidates(inner, outer));
  const listed = count > FEW_KEYS ? await folder.list({ signal }) : undefined;
  if (!listed && count > most) {
    const why = `its store cannot list keys, and ${count} would have to be tried`;
    throw new ZarrError(
      "UNSUPPORTED",
      `cannot clear cells of ${folder.label()}: ${why}; a resize can skip this with { clear: false }`,
    );
  }
  return (function* () {
    for (let at = 0; at < (listed?.length ?? count); at++) {
      const task = core.withArray(form.recipe, (array) =>
        array.trimTask(
          inner,
          outer,
          listed?.[at] ?? (array.trimCandidate(inner, outer, at) as string),
        ),
      );
      if (task) yield parseTask(task);
    }
  })();
}

/** A `dry` run encodes everything and stores nothing. */
export function trim(
  writer: Writer,
  tasks: Iterable<Task>,
  signal?: AbortSignal,
  dry = false,
): Promise<void> {
  const weigh = (task: Task): number => (task.parts.length > 0 ? writer.form.objectBytes : 0);
  return forEachInLanes(tasks, { signal, weigh }, (task, lane) =>
    trimObject(writer, task, lane, dry),
  );
}
