// From the elements that a column has to those that an array stores.
import { storedToData, toBlob } from "../array/data.js";
import { bytesOf, type DataType, isNarrowFloat, type TypedArray } from "../array/dtype.js";
import { encodeBlob, encodeElements } from "../array/elements.js";
import { sameBytes } from "../base/bytes.js";
import { show, withContext, ZarrError } from "../base/errors.js";
import type { Convert } from "../copy/blueprint.js";
import { loadCore } from "../engine/builds.js";
import type { Attributes } from "../hierarchy/node.js";
import { loadViews, type Views } from "../view/views-core.js";
import {
  EPOCH_MILLISECONDS,
  inSlabs,
  isNumeric,
  isRealTime,
  type Recipe,
  recipeOf,
} from "./coding.js";

/** A stored type, and the CF attributes that say what its numbers mean. */
export interface Coded {
  dtype: DataType;
  cf: Attributes;
}

/** Whether every stored element of one means the same in the other. */
function agree({ missing, ...from }: Recipe, { missing: wanted, ...to }: Recipe): boolean {
  const [a, b] = [from, to].map((recipe) =>
    JSON.stringify({ ...recipe, calendar: recipe.units && recipe.calendar }),
  );
  return a === b && (sameBytes(missing, wanted) || (missing.length === 0 && from.kind !== "float"));
}

/** Durations in different units convert as the times since any one date do. Times that cannot be read do not convert. */
function withUnits(views: Views, pair: Coded[]): Coded[] {
  const [from, to] = pair.map(({ cf }) => cf.units);
  if (typeof from !== "string" || typeof to !== "string" || from === to) return pair;
  const timed = pair.map(({ dtype, cf }) => ({
    dtype,
    cf: { ...cf, units: `${cf.units} since 1970-01-01` },
  }));
  if (timed.every(({ cf }) => isRealTime(views, cf) !== undefined)) return timed;
  if (pair.some(({ cf }) => / since /i.test(`${cf.units}`) && isRealTime(views, cf) === undefined))
    throw new ZarrError(
      "INVALID_VALUE",
      `is in ${show(from)}, which cannot be turned into ${show(to)}`,
    );
  return pair;
}

async function converter(given: Coded, wanted: Coded): Promise<Convert | undefined> {
  const [views, encoder] = [
    await loadViews(),
    { core: await loadCore("write"), extraFields: false },
  ];
  const [from, to] = withUnits(views, [given, wanted]);
  const [source, target] = [from, to].map(
    ({ dtype }): DataType =>
      dtype.kind === "bool" ? { name: "int8", kind: "int", size: 1 } : dtype,
  );
  if (
    isNumeric(source) &&
    isNumeric(target) &&
    (to.dtype.kind !== "bool" || from.dtype.kind === "bool")
  ) {
    const written = recipeOf(views, target, to.cf);
    // Plain numbers for a variable of dates are what `get` would give for it.
    const isEpoch =
      isRealTime(views, from.cf) === undefined &&
      written.units &&
      isRealTime(views, { ...written });
    const read = recipeOf(views, source, isEpoch ? { ...from.cf, ...EPOCH_MILLISECONDS } : from.cf);
    if (read.units && !written.units)
      throw new ZarrError(
        "INVALID_VALUE",
        "holds times, but the stored variable has no units of time",
      );
    const isNarrow = isNarrowFloat(source) || isNarrowFloat(target);
    if (agree(read, written) && (!isNarrow || source.name === target.name)) return undefined;
    return (elements, into) =>
      inSlabs(elements as Uint8Array, source.size as number, into, (slab) => {
        const wide = isNarrowFloat(source)
          ? bytesOf(storedToData(source, slab) as TypedArray)
          : slab;
        const made = views.call((wasm) => wasm.recode(read, written, wide));
        return isNarrowFloat(target)
          ? encodeElements(encoder, target, new Float32Array(made.buffer))
          : made;
      });
  }
  if (JSON.stringify(from.dtype) === JSON.stringify(to.dtype)) return undefined;
  if (from.dtype.unit && to.dtype.unit)
    throw new ZarrError(
      "INVALID_VALUE",
      `is in ${from.dtype.unit}, and cannot be stored in ${to.dtype.unit}`,
    );
  if (from.dtype.kind !== to.dtype.kind && to.dtype.kind !== "bool")
    throw new ZarrError(
      "INVALID_VALUE",
      `holds ${from.dtype.name}, which cannot be stored as ${to.dtype.name}`,
    );
  return (elements, into) => {
    const values = Array.isArray(elements)
      ? elements.map((bytes) => toBlob(from.dtype, bytes))
      : storedToData(from.dtype, elements.slice());
    if (to.dtype.size === null)
      return Array.from(values as string[], (value) => encodeBlob(to.dtype, value));
    into.set(encodeElements(encoder, to.dtype, values));
    return into;
  };
}

/** Undefined if the elements can be stored as they are. Errors name the variable. */
export async function converterFor(
  name: string,
  from: Coded,
  to: Coded,
): Promise<Convert | undefined> {
  const blame = (error: unknown): never => {
    throw withContext(`the variable ${show(name)}`, error);
  };
  const convert = await converter(from, to).catch(blame);
  return (
    convert &&
    ((elements, into) => {
      try {
        return convert(elements, into);
      } catch (error) {
        return blame(error);
      }
    })
  );
}
