// For an append with `ifExists`: which of the labels that it brings are stored already.
import { refuse, show, ZarrError } from "../../base/errors.js";
import { elementsAsStored, storedElements } from "../../copy/compare.js";
import { modelOf } from "../../model/array-model.js";
import { selected } from "../../model/index-maps.js";
import { type Selector, slice } from "../../model/selection.js";
import { readAll } from "../../ops/read.js";
import {
  dimsOf,
  liesAlong,
  mapVariables,
  type VariableData,
  type Variables,
} from "../dataset-data.js";
import { datesOf, timesOf } from "../exact-values.js";
import type { IfExists } from "./options.js";
import { sourceFor, type TargetContext } from "./target-dataset.js";

interface Context extends TargetContext {
  dim: string;
}

/** Steps that are stored side by side. */
export interface KnownRun {
  variables: Variables;
  /** Where the first of them is stored. */
  start: number;
}

export interface SplitByLabels {
  /** The steps that are not stored yet. Undefined if there are none. */
  fresh: Variables | undefined;
  known: KnownRun[];
}

/** The positions of each key. */
function positionsByKey(keys: ArrayLike<unknown>): Map<string, number[]> {
  const positions = new Map<string, number[]>();
  for (const [position, key] of Array.from(keys, String).entries()) {
    positions.set(key, [...(positions.get(key) ?? []), position]);
  }
  return positions;
}

/**
 * The keys by which labels are compared. Times go by their instants where both have some, since two
 * programs may round one instant to different floats.
 */
async function keysOf(labels: VariableData, context: Context) {
  const { dim, target, signal } = context;
  const { source, array } = await sourceFor(dim, labels, context);
  // This also refuses labels that the stored coordinate cannot hold.
  const elements = await elementsAsStored(source, modelOf(array).dtype, signal);
  const byElement = { given: elements, stored: await storedElements(array, { signal }) };
  const times = await timesOf(labels, signal);
  const storedTimes = await timesOf(target.variables.get(dim) as VariableData, signal);
  if (!times || !storedTimes) return [byElement];
  return [byElement, { given: times.keys.toArray(), stored: storedTimes.keys.toArray() }];
}

async function showLabel(labels: VariableData, position: number, signal?: AbortSignal) {
  const label = { ...labels, expression: selected(labels.expression, [position]) };
  const [text] = (await datesOf(label, signal)) ?? [];
  return text ?? show(((await readAll(label.expression, { signal })) as unknown[])[0]);
}

/** For each label, the places where it is stored. */
async function findStored(labels: VariableData, context: Context): Promise<number[][]> {
  const { dim, signal } = context;
  const comparisons = await keysOf(labels, context);
  const twice = [...positionsByKey(comparisons[0].given).values()].find(({ length }) => length > 1);
  if (twice) {
    refuse(`${show(dim)} has the label ${await showLabel(labels, twice[0], signal)} twice`);
  }
  const places = Array.from(comparisons[0].given, () => new Set<number>());
  for (const { given, stored } of comparisons) {
    const storedPositions = positionsByKey(stored);
    for (const [position, found] of places.entries()) {
      for (const place of storedPositions.get(String(given[position])) ?? []) found.add(place);
    }
  }
  return places.map((found) => [...found]);
}

function taken(variables: Variables, dim: string, selector: Selector): Variables {
  return mapVariables(variables, [dim], (variable) => {
    const selection = dimsOf(variable).map((own) => (own === dim ? selector : null));
    return selected(variable.expression, selection);
  });
}

/** Joins steps that are neighbours both among the given ones and in the store. */
function runsOf(places: number[][]): { from: number; start: number; count: number }[] {
  const runs: ReturnType<typeof runsOf> = [];
  for (const [position, found] of places.entries()) {
    for (const place of found) {
      const last = runs.at(-1);
      const continuesLast =
        last && last.from + last.count === position && last.start + last.count === place;
      if (continuesLast) last.count++;
      else runs.push({ from: position, start: place, count: 1 });
    }
  }
  return runs;
}

/** It must run under the lock of the dataset's appends. */
export async function splitByLabels(
  variables: Variables,
  context: Context & { ifExists: IfExists },
): Promise<SplitByLabels> {
  const { dim, target, ifExists, signal } = context;
  const labels = variables.get(dim);
  const stored = target.variables.get(dim);
  if (!labels || !stored || !liesAlong(labels, dim)) {
    refuse(`ifExists compares labels, so both datasets need a coordinate ${show(dim)}`);
  }
  const places = await findStored(labels, context);
  const firstKnown = places.findIndex((found) => found.length > 0);
  if (firstKnown < 0) return { fresh: variables, known: [] };
  if (ifExists === "error") {
    throw new ZarrError(
      "ALREADY_EXISTS",
      `${target.group.location.label()} already has the ${dim} ` +
        `${await showLabel(labels, firstKnown, signal)}; nothing was written`,
    );
  }
  const freshPositions = [...places.keys()].filter((position) => places[position].length === 0);
  const known = runsOf(places).map(({ from, start, count }) => {
    const run = taken(variables, dim, slice(from, from + count));
    // Their labels are the stored ones, and stay as those are.
    run.delete(dim);
    return { variables: run, start };
  });
  const fresh = freshPositions.length > 0 ? taken(variables, dim, freshPositions) : undefined;
  return { fresh, known };
}
