// A stack's points count among its own levels. To go into a stored dataset, they must count among
// that one's.
import { show, ZarrError } from "../../base/errors.js";
import { product, sameItems, stridesOf } from "../../base/shape.js";
import { elementsAsStored, storedElements } from "../../copy/compare.js";
import { describeDtype } from "../../core/metadata.js";
import { modelOf } from "../../model/array-model.js";
import { lazyExpression } from "../../model/expression.js";
import type { StoredNode } from "../../storage/node.js";
import type { DatasetData, VariableData, Variables } from "../dataset-data.js";
import { namesIn } from "../gathering.js";
import { inMemory } from "../in-memory.js";
import { levelLengths, placesOf } from "../stack-points.js";
import { sourceFor, type TargetContext } from "./target-dataset.js";

/** The stored position of each of a level's labels. */
async function storedPositions(
  name: string,
  level: VariableData,
  context: TargetContext,
): Promise<number[]> {
  const { signal } = context;
  const { source, array } = await sourceFor(name, level, context);
  const stored = await storedElements(array, { signal });
  const positions = new Map(Array.from(stored, (label, position) => [String(label), position]));
  const labels = await elementsAsStored(source, modelOf(array).dtype, signal);
  return Array.from(labels, (label, index) => {
    const position = positions.get(String(label));
    if (position !== undefined) return position;
    throw new ZarrError(
      "INVALID_VALUE",
      `the label at ${index} of the level ${show(name)} is not in the stored level, ` +
        "which cannot change",
    );
  });
}

/**
 * The place of each of the stack's points among the stored levels, whose names are in that order.
 */
async function storedPlaces(
  {
    points,
    levels,
    storedNames,
  }: { points: VariableData; levels: Variables; storedNames: string[] },
  context: TargetContext,
): Promise<Float64Array> {
  const lengths = levelLengths(levels);
  const strides = stridesOf(lengths);
  const positionsByLevel: number[][] = [];
  for (const [name, level] of levels) {
    positionsByLevel.push(await storedPositions(name, level, context));
  }
  const storedStrides = stridesOf(
    storedNames.map((name) => modelOf(context.target.arrays.get(name) as StoredNode).shape[0]),
  );
  const steps = Array.from(levels.keys(), (name) => storedStrides[storedNames.indexOf(name)]);
  const places = await placesOf(points, product(lengths), context.signal);
  return places.map((place) => {
    let storedPlace = 0;
    for (const [level, positions] of positionsByLevel.entries()) {
      storedPlace += positions[Math.floor(place / strides[level]) % lengths[level]] * steps[level];
    }
    return storedPlace;
  });
}

/** The variables without the stacks' levels, and with the stacks' points renumbered. */
export async function renumberedVariables(
  data: DatasetData,
  context: TargetContext,
): Promise<Variables> {
  const variables = new Map(data.variables);
  for (const [dim, { levels }] of data.stacks) {
    const compress = context.target.variables.get(dim)?.attrs.compress;
    const names = [...levels.keys()];
    const storedNames = namesIn(compress);
    if (!sameItems(names.toSorted(), storedNames.toSorted())) {
      const stored = compress ? `stacks ${show(storedNames)}` : "does not";
      throw new ZarrError(
        "INVALID_VALUE",
        `${show(dim)} stacks ${show(names)}, but the stored one ${stored}`,
      );
    }
    const points = variables.get(dim) as VariableData;
    const places = await storedPlaces({ points, levels, storedNames }, context);
    const values = { shape: [places.length], dtype: "float64", data: places };
    const expression = lazyExpression(points.expression.axes, () => inMemory(dim, values));
    for (const name of names) variables.delete(name);
    const storedDtype = describeDtype(values.dtype, 3);
    variables.set(dim, { ...points, expression, storedDtype, encoding: {}, attrs: { compress } });
  }
  return variables;
}
