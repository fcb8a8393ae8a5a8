// Selecting from a stacked dimension by the labels of its levels.
import { show } from "../base/errors.js";
import { product, stridesOf } from "../base/shape.js";
import { newAxis } from "../model/expression.js";
import { selected, takenAt } from "../model/index-maps.js";
import { refuseSelection, type Selector } from "../model/selection.js";
import { readAll } from "../ops/read.js";
import { isel } from "./arrange.js";
import {
  type DatasetData,
  lookUp,
  mapVariables,
  type VariableData,
  type Variables,
  withRenamedAxes,
} from "./dataset-data.js";
import { positionsAlong } from "./generated-array.js";
import { addStack, levelLengths, placesOf } from "./stack-points.js";

/**
 * The new position of each of a level's labels that stays, by its old one. Undefined if all stay.
 */
type Renumbering = Map<number, number> | undefined;

function narrowed(variable: VariableData, selector: Selector): VariableData {
  return { ...variable, expression: selected(variable.expression, [selector]) };
}

/** The positions that a selector takes from a level, each once and in ascending order. */
async function chosenPositions(level: VariableData, selector: Selector, signal?: AbortSignal) {
  const all = positionsAlong(level.expression.axes[0]);
  const chosen = await readAll(narrowed(all, selector).expression, { signal });
  return [...new Set(Array.from(chosen as BigInt64Array, Number))].sort((a, b) => a - b);
}

/** The points whose labels all stay, and the place of each among the levels that are left. */
function keptPoints(oldPlaces: Float64Array, lengths: number[], renumberings: Renumbering[]) {
  const strides = stridesOf(lengths);
  const positions: number[] = [];
  const places: number[] = [];
  for (const [position, oldPlace] of oldPlaces.entries()) {
    let place = 0;
    for (const [level, renumbering] of renumberings.entries()) {
      const oldIndex = Math.floor(oldPlace / strides[level]) % lengths[level];
      const index = renumbering ? (renumbering.get(oldIndex) ?? Number.NaN) : oldIndex;
      place = place * (renumbering?.size ?? lengths[level]) + index;
    }
    if (Number.isNaN(place)) continue;
    positions.push(position);
    places.push(place);
  }
  return { positions, places };
}

function withDimensionRenamed(data: DatasetData, oldName: string, name: string): DatasetData {
  const newNameOf = (dim: string): string => (dim === oldName ? name : dim);
  const variables = mapVariables(
    data.variables,
    [oldName],
    (variable) => withRenamedAxes(variable, newNameOf).expression,
  );
  return { ...data, variables };
}

/**
 * Keeps the points whose levels are chosen, in the order that they have. As in xarray, a level with
 * one label leaves the stack, and a level that is then left alone in it becomes the dimension.
 */
export async function selectByLevels(
  data: DatasetData,
  dim: string,
  { selectors, signal }: { selectors: Map<string, Selector>; signal?: AbortSignal },
): Promise<DatasetData> {
  const { levels } = lookUp(data.stacks, dim, "stack");
  const points = data.variables.get(dim) as VariableData;
  const keptLevels: Variables = new Map();
  const fixedLevels: Variables = new Map();
  const renumberings: Renumbering[] = [];
  for (const [name, level] of levels) {
    const selector = selectors.get(name);
    const chosen = selectors.has(name) ? await chosenPositions(level, selector, signal) : undefined;
    renumberings.push(chosen && new Map(chosen.map((old, position) => [old, position])));
    if (typeof selector === "number") fixedLevels.set(name, narrowed(level, selector));
    else keptLevels.set(name, chosen ? narrowed(level, chosen) : level);
  }

  const lengths = levelLengths(levels);
  const oldPlaces = await placesOf(points, product(lengths), signal);
  const { positions, places } = keptPoints(oldPlaces, lengths, renumberings);
  if (positions.length === 0 && fixedLevels.size > 0) {
    const names = [...selectors.keys()].join(" and ");
    refuseSelection(`no point of ${show(dim)} has these labels of ${names}`);
  }

  const isOnePoint = keptLevels.size === 0 && positions.length === 1;
  const result = isel(data, new Map([[dim, isOnePoint ? positions[0] : positions]]));
  for (const [name, level] of fixedLevels) result.variables.set(name, { ...level, isCoord: true });
  result.stacks.delete(dim);
  result.variables.delete(dim);
  if (keptLevels.size === 0) return result;
  if (keptLevels.size === 1 && fixedLevels.size > 0) {
    const [onlyLevel] = keptLevels.keys();
    return withDimensionRenamed(result, dim, onlyLevel);
  }
  const allPlaces = positionsAlong(newAxis(product(levelLengths(keptLevels)), Infinity));
  const axis = newAxis(places.length, places.length, dim);
  const expression = takenAt(allPlaces.expression, Float64Array.from(places), axis);
  addStack(result, dim, {
    points: { ...allPlaces, attrs: points.attrs, expression },
    levels: keptLevels,
  });
  return result;
}
