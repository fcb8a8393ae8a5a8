// Divides a copy into steps, which wait for each other, and each step into tasks of about one size.
//
// All arrays go through their stages side by side, so that small ones keep many machines busy too.
import { product } from "../../base/shape.js";
import { modelOfMetadata } from "../../model/array-model.js";
import type { PlannedArray } from "../plan.js";

/**
 * One kind of work on one array, or on the side files. It is made of numbered units.
 *
 * - `write`: fills and writes the blocks of a stage.
 * - `delete`: deletes the intermediate chunks that those blocks wrote.
 * - `publish`: writes the metadata of an array below the target. It has one unit.
 * - `files`: copies the files that are not Zarr's.
 */
export type Work =
  | { action: "write" | "delete"; arrayIndex: number; stage: number }
  | { action: "publish"; arrayIndex: number }
  | { action: "files" };

/** The units of some work from `start` up to, but not including, `stop`. */
export interface Piece {
  work: Work;
  start: number;
  stop: number;
}

/** Its tasks can run in any order, once all those of the step before have. */
export interface Step {
  tasks: Piece[][];
  /** How many objects they write in all. */
  writes: number;
}

interface SizedWork {
  work: Work;
  unitCount: number;
  /** In bytes, or in bytes that take as long. */
  cost: number;
  writes: number;
}

/** A request to a store takes about as long as decoding and encoding this many bytes. */
const BYTES_PER_REQUEST = 64 << 10;
/** Tasks grow beyond the size asked for, so that a step has no more than about this many. */
const MOST_TASKS_IN_STEP = 10_000;

/** An array's work, in the order of the steps from its first on. */
function workByStep(array: PlannedArray, arrayIndex: number): SizedWork[][] {
  const { shape, footprint } = modelOfMetadata(array.metadata);
  const bytes = product(shape) * footprint.element;
  const steps: SizedWork[][] = Array.from({ length: array.stages.length + 1 }, () => []);
  for (const [stage, { tasks: unitCount, reads, writes }] of array.stages.entries()) {
    const cost = bytes + (reads + writes) * BYTES_PER_REQUEST;
    steps[stage].push({ work: { action: "write", arrayIndex, stage }, unitCount, cost, writes });
    if (stage === array.stages.length - 1) break;
    // The step after this one reads the intermediate array.
    const work = { action: "delete", arrayIndex, stage } as const;
    steps[stage + 2].push({ work, unitCount, cost: writes * BYTES_PER_REQUEST, writes: 0 });
  }
  // The target's own metadata is written last of all, when the job is finished.
  if (array.path === "") return steps;
  const work = { action: "publish", arrayIndex } as const;
  steps[array.stages.length].push({ work, unitCount: 1, cost: BYTES_PER_REQUEST, writes: 0 });
  return steps;
}

/** Fills one task after another. A unit is never split, and a task has at least one. */
function packIntoTasks(works: SizedWork[], leastTaskCost: number): Piece[][] {
  const totalCost = works.reduce((sum, { cost }) => sum + cost, 0);
  const taskCost = Math.max(leastTaskCost, totalCost / MOST_TASKS_IN_STEP);
  const tasks: Piece[][] = [];
  let room = 0;
  for (const { work, unitCount, cost } of works) {
    const unitCost = cost / unitCount;
    let start = 0;
    while (start < unitCount) {
      if (room <= 0) {
        tasks.push([]);
        room = taskCost;
      }
      const stop = Math.min(unitCount, start + Math.ceil(room / unitCost));
      tasks[tasks.length - 1].push({ work, start, stop });
      room -= (stop - start) * unitCost;
      start = stop;
    }
  }
  return tasks;
}

/** An array that is derived from another comes after it in `arrays`. */
export function divideIntoSteps(
  arrays: PlannedArray[],
  { sideFileCount, taskBytes }: { sideFileCount: number; taskBytes: number },
): Step[] {
  const sideFiles: SizedWork = {
    work: { action: "files" },
    unitCount: sideFileCount,
    cost: 2 * sideFileCount * BYTES_PER_REQUEST,
    writes: sideFileCount,
  };
  const worksByStep = [[sideFiles]];
  /** For each array, the first step in which it can be read from the target. */
  const readableFrom = new Map<string, number>();
  for (const [arrayIndex, array] of arrays.entries()) {
    let step = array.derivation ? (readableFrom.get(array.derivation.from) as number) : 0;
    for (const works of workByStep(array, arrayIndex)) {
      worksByStep[step] ??= [];
      worksByStep[step].push(...works);
      step++;
    }
    readableFrom.set(array.path, step);
  }
  const steps = worksByStep.map((works) => ({
    tasks: packIntoTasks(works, taskBytes),
    writes: works.reduce((sum, { writes }) => sum + writes, 0),
  }));
  return steps.filter(({ tasks }) => tasks.length > 0);
}
