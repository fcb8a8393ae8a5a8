// Selecting by label, along plain dimensions and by the levels of stacked ones.
import { product, stridesOf } from "../array/dtype.js";
import { refuse, type Selector } from "../array/selection.js";
import { show } from "../base/errors.js";
import { type Axis, type Expression, newAxis } from "../view/expression.js";
import { selected } from "../view/select.js";
import {
  type Column,
  type Contents,
  dimsOf,
  later,
  lookUp,
  mapColumns,
  positions,
  sizesOf,
} from "./column.js";
import { isel } from "./dataset.js";
import { valuesOf } from "./decode.js";
import { addStack, lengthsOf, placesOf } from "./gathering.js";
import { findLabels, type Labels, type SelOptions } from "./labels.js";
import { onAxes } from "./stacking.js";

const narrowed = (column: Column, selector: Selector): Column => ({
  ...column,
  expression: selected(column.expression, [selector]),
});

/**
 * Keeps the points whose levels are chosen, in the order that they have. As in xarray, a level with one label
 * leaves the stack, and a level that is left alone in it becomes the dimension.
 */
async function byLevels(
  contents: Contents,
  dim: string,
  chosen: Map<string, Selector>,
  signal?: AbortSignal,
): Promise<Contents> {
  const [{ levels }, points] = [
    lookUp(contents.stacks, dim, "stack"),
    contents.columns.get(dim) as Column,
  ];
  const [names, lengths] = [[...levels.keys()], lengthsOf(levels)];
  const [strides, kept, fixed] = [
    stridesOf(lengths),
    new Map<string, Column>(),
    new Map<string, Column>(),
  ];
  const renumbered: (Map<number, number> | undefined)[] = [];
  for (const [name, level] of levels) {
    const selector = chosen.get(name);
    const all =
      chosen.has(name) &&
      (await valuesOf(narrowed(positions(level.expression.axes[0]), selector), signal));
    const wanted =
      all && [...new Set(Array.from(all as BigInt64Array, Number))].sort((a, b) => a - b);
    renumbered.push(wanted ? new Map(wanted.map((old, at) => [old, at])) : undefined);
    if (typeof selector === "number") fixed.set(name, narrowed(level, selector));
    else kept.set(name, wanted ? narrowed(level, wanted) : level);
  }
  const [found, places]: number[][] = [[], []];
  for (const [position, old] of (await placesOf(points, product(lengths), signal)).entries()) {
    let place = 0;
    for (let at = 0; at < names.length; at++) {
      const [index, numbers] = [Math.floor(old / strides[at]) % lengths[at], renumbered[at]];
      place =
        place * (numbers?.size ?? lengths[at]) +
        (numbers ? (numbers.get(index) ?? Number.NaN) : index);
    }
    if (Number.isNaN(place)) continue;
    found.push(position);
    places.push(place);
  }
  if (found.length === 0 && fixed.size > 0)
    refuse(`no point of ${show(dim)} has these labels of ${[...chosen.keys()].join(" and ")}`);

  const isPoint = kept.size === 0 && found.length === 1;
  const next = isel(contents, Object.fromEntries([[dim, isPoint ? found[0] : found]]));
  for (const [name, level] of fixed) next.columns.set(name, { ...level, isCoord: true });
  next.stacks.delete(dim);
  next.columns.delete(dim);
  if (kept.size === 1 && fixed.size > 0) {
    const rename = (axis: Axis): Axis =>
      axis.name === dim ? { ...axis, name: [...kept.keys()][0] } : axis;
    return {
      ...next,
      columns: mapColumns(next.columns, [dim], ({ expression }) =>
        onAxes(expression, expression.axes.map(rename)),
      ),
    };
  }
  if (kept.size === 0) return next;
  const axes = [newAxis(places.length, places.length, dim)];
  const all = positions(newAxis(product(lengthsOf(kept)), Infinity));
  const choose = async (): Promise<Expression> => ({
    op: "select",
    of: all.expression,
    choices: [{ rank: 1, points: Float64Array.from(places) }],
    axes,
  });
  addStack(next, dim, { ...all, attrs: points.attrs, expression: later(axes, choose) }, kept);
  return next;
}

export async function sel(
  contents: Contents,
  given: Record<string, Labels>,
  options: SelOptions,
): Promise<Contents> {
  const { method = "exact", tolerance } = options;
  if (method !== "nearest" && (method !== "exact" || tolerance !== undefined))
    refuse(`method must be "exact" or "nearest", and only "nearest" has a tolerance`);
  const [{ columns, stacks }, sizes] = [contents, sizesOf(contents.columns)];
  const [plain, stacked] = [new Map<string, Selector>(), new Map<string, Map<string, Selector>>()];
  for (const [name, labels] of Object.entries(given)) {
    if (stacks.has(name))
      refuse(`${show(name)} is stacked: select by its levels, or by position with isel`);
    const [dim, stack] = [...stacks].find(([, { levels }]) => levels.has(name)) ?? [];
    // As in xarray, a dimension without a coordinate has its positions for labels.
    const bare =
      sizes.has(name) &&
      !columns.has(name) &&
      positions(newAxis(sizes.get(name) as number, Infinity, name));
    const column = stack?.levels.get(name) ?? (bare || lookUp(columns, name, "coordinate"));
    const [along, ...others] = dimsOf(column);
    if (along === undefined || others.length > 0)
      refuse(`${show(name)} has ${dimsOf(column).length} dimensions, and labels need one`);
    if (plain.has(along) || stacked.has(along) || (dim && plain.has(dim)))
      refuse(`${show(dim ?? along)} is selected by two coordinates at once`);
    const selector = await findLabels(name, column, labels, options);
    if (dim === undefined) plain.set(along, selector);
    else stacked.set(dim, (stacked.get(dim) ?? new Map()).set(name, selector));
  }
  let next = isel(contents, Object.fromEntries(plain));
  for (const [dim, chosen] of stacked) next = await byLevels(next, dim, chosen, options.signal);
  return next;
}
