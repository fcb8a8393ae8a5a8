// Sorts the positions along a dimension into groups, by a coordinate's values or by the calendar.
import { show, withContext } from "../base/errors.js";
import { dateParts, type Key, periodsOf } from "../core/labels.js";
import { describeDtype } from "../core/metadata.js";
import { omitAttributes, PACKING_ATTRIBUTES, TIME_ATTRIBUTES } from "../model/cf-attributes.js";
import { newAxis } from "../model/expression.js";
import { takenAt } from "../model/index-maps.js";
import { refuseSelection } from "../model/selection.js";
import {
  type DatasetData,
  dimsOf,
  plainVariable,
  type VariableData,
  variableNamed,
} from "./dataset-data.js";
import { type Times, timesOf } from "./exact-values.js";
import { inMemory } from "./in-memory.js";
import { sortKeysOf } from "./label-index.js";
import { timesVariable } from "./save/times.js";

export interface Grouping {
  /** The dimension that is grouped. */
  dim: string;
  /** The dimension that the groups lie along. */
  groupDim: string;
  /** The group of each position, or -1 for one whose label is missing. */
  codes: Int32Array;
  /** The coordinate of `groupDim`. */
  labels: VariableData;
}

/** By the core's numbers. xarray sorts the groups by these names. */
const SEASONS = ["DJF", "MAM", "JJA", "SON"];

/** The distinct keys in ascending order, and the place among them of each key. */
function factorize<Item extends Key | string>(keys: (Item | undefined)[]) {
  const known = keys.filter((key): key is Item => key !== undefined && !Number.isNaN(key));
  const distinct = [...new Set(known)].sort((a, b) => (a < b ? -1 : 1));
  const places = new Map<Item | undefined, number>(distinct.map((key, place) => [key, place]));
  return { distinct, codes: Int32Array.from(keys, (key) => places.get(key) ?? -1) };
}

function oneDimensional(data: DatasetData, name: string): { variable: VariableData; dim: string } {
  const variable = variableNamed(data, name, "coordinate");
  const dims = dimsOf(variable);
  if (dims.length === 1) return { variable, dim: dims[0] };
  return refuseSelection(`${show(name)} has ${dims.length} dimensions, and grouping needs one`);
}

async function timesNamed(data: DatasetData, name: string, signal?: AbortSignal) {
  const { variable, dim } = oneDimensional(data, name);
  const times: Times =
    (await timesOf(variable, signal)) ?? refuseSelection(`${show(name)} does not hold dates`);
  const { keys, keysPerNanosecond } = times;
  const instants = keysPerNanosecond === 1n ? keys : keys.map((key) => key / keysPerNanosecond);
  return { dim, instants, calendar: times.calendar };
}

async function groupByValues(
  data: DatasetData,
  name: string,
  signal?: AbortSignal,
): Promise<Grouping> {
  const { variable, dim } = oneDimensional(data, name);
  const keys = await sortKeysOf(variable, signal).catch((error) => {
    throw withContext(`the coordinate ${show(name)}`, error);
  });
  const { distinct, codes } = factorize(keys);
  const positions = new Float64Array(distinct.length);
  for (const [position, code] of codes.entries()) {
    if (code >= 0) positions[code] = position;
  }
  const axis = newAxis(distinct.length, distinct.length, name);
  const labels = {
    ...variable,
    expression: takenAt(variable.expression, positions, axis),
    isCoord: true,
  };
  return { dim, groupDim: name, codes, labels };
}

/** `key` is the name of a variable, or that of some times and a part of them: `"time.month"`. */
export async function groupBy(
  data: DatasetData,
  key: string,
  signal?: AbortSignal,
): Promise<Grouping> {
  const [, name, part] = /^(.*)\.(\w+)$/s.exec(key) ?? [];
  if (part === undefined || data.variables.has(key)) return groupByValues(data, key, signal);
  const { dim, instants, calendar } = await timesNamed(data, name, signal);
  const parts = Array.from(dateParts(instants, calendar, part));
  const isSeason = part === "season";
  const { distinct, codes } = factorize<number | string>(
    isSeason ? parts.map((own) => SEASONS[own]) : parts,
  );
  const dtype = describeDtype(isSeason ? "string" : "int64", 3);
  const array = await inMemory(part, { shape: [distinct.length], dtype, data: distinct });
  const expression = { ...array, axes: [newAxis(distinct.length, distinct.length, part)] };
  const labels = { ...plainVariable({ expression, dtype }), isCoord: true, isComputed: true };
  return { dim, groupDim: part, codes, labels };
}

/** Each period is labelled by its start. Those that hold no time are groups too. */
export async function resample(
  data: DatasetData,
  { name, frequency }: { name: string; frequency: string },
  signal?: AbortSignal,
): Promise<Grouping> {
  const { dim, instants, calendar } = await timesNamed(data, name, signal);
  const { starts, codes } = periodsOf(instants, calendar, frequency);
  const axes = [newAxis(starts.length, starts.length, name)];
  const labels = await timesVariable(name, starts.toArray(), { calendar, axes });
  // The periods have units of their own, and the old bounds are not theirs.
  const outdated = [...PACKING_ATTRIBUTES, ...TIME_ATTRIBUTES, "bounds"];
  const attrs = { ...omitAttributes(variableNamed(data, name).attrs, outdated), ...labels.attrs };
  return { dim, groupDim: name, codes, labels: { ...labels, attrs, isCoord: true } };
}
