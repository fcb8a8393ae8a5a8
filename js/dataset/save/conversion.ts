// From the elements that a variable has to those that an array stores.
import { refuse, show, withContext } from "../../base/errors.js";
import { sameItems } from "../../base/shape.js";
import type { Cast } from "../../copy/source.js";
import type { CfCoding, ConversionSpec } from "../../core/types.js";
import {
  EPOCH_MILLISECONDS,
  isNumeric,
  isPacked,
  kindOfTime,
  TIME_ATTRIBUTES,
} from "../../model/cf-attributes.js";
import { cfCodingOf } from "../../model/cf-coding.js";
import { storedToData } from "../../model/data.js";
import { boolAsInteger, type DataType, isNarrowFloat, sameDtype } from "../../model/dtype.js";
import { encodeElements, encodeStringElement } from "../../model/encode-elements.js";
import { type Expression, recoded } from "../../model/expression.js";
import { decodeStringElement } from "../../model/strings.js";
import type { Attributes } from "../../storage/node.js";
import { conventionsOf } from "../conventions.js";
import type { VariableData } from "../dataset-data.js";
import type { StoredForm } from "../lazy-steps.js";

export interface ConvertedVariable {
  /** Gives the target's numbers. For other types it gives the source's elements, for `cast`. */
  expression: Expression;
  cast: Cast | undefined;
  /** Whether the elements can be stored as they are. */
  isUnchanged: boolean;
}

/** Whether every stored element of one means the same in the other. */
function codingsAgree(from: CfCoding, to: CfCoding): boolean {
  const meaningOf = ({ kind, size, scale, offset, units, calendar }: CfCoding): unknown[] => [
    kind,
    size,
    scale,
    offset,
    units,
    units && calendar,
  ];
  // Integers without a mask have nothing missing that the other's mask would have to stand for.
  const hasNothingMissing = from.missing.length === 0 && from.kind !== "float";
  const masksAgree = hasNothingMissing || sameItems(from.missing, to.missing);
  return masksAgree && sameItems(meaningOf(from), meaningOf(to));
}

/** Durations in different units convert as the times since any one date do. */
function withComparableUnits(from: Attributes, to: Attributes): [Attributes, Attributes] {
  const haveUnits = typeof from.units === "string" && typeof to.units === "string";
  if (!haveUnits) return [from, to];
  const isUnreadableTime = (attrs: Attributes): boolean =>
    / since /i.test(String(attrs.units)) && !kindOfTime(attrs);
  if (isUnreadableTime(from) || isUnreadableTime(to)) {
    const agree = (name: string): boolean => String(from[name]) === String(to[name]);
    if (TIME_ATTRIBUTES.every(agree)) return [from, to];
    const why = agree("units") ? " of another calendar" : "";
    refuse(`is in ${show(from.units)}, which cannot be turned into ${show(to.units)}${why}`);
  }
  if (from.units === to.units) return [from, to];
  const asTimes = (attrs: Attributes) => ({ ...attrs, units: `${attrs.units} since 1970-01-01` });
  if (kindOfTime(asTimes(from)) && kindOfTime(asTimes(to))) return [asTimes(from), asTimes(to)];
  return [from, to];
}

/** Whether the core converts between the two. A number is not cut down to a boolean there. */
function areNumbers(from: DataType, to: DataType): boolean {
  if (to.kind === "bool") return from.kind === "bool";
  return isNumeric(boolAsInteger(from)) && isNumeric(to);
}

/** Undefined if the numbers can be stored as they are. */
function recodingOf(from: StoredForm, to: StoredForm, subject: string): ConversionSpec | undefined {
  const [fromAttrs, toAttrs] = withComparableUnits(from.conventions, to.conventions);
  const written = cfCodingOf(boolAsInteger(to.dtype), toAttrs);
  // Plain numbers for a variable of dates are what `get` would give for it.
  const areEpochTimes = !kindOfTime(fromAttrs) && kindOfTime({ ...written }) === "real";
  const read = cfCodingOf(boolAsInteger(from.dtype), {
    ...fromAttrs,
    ...(areEpochTimes && EPOCH_MILLISECONDS),
  });
  if (read.units && !written.units) {
    refuse("holds times, but the stored variable has no units of time");
  }
  // A coding takes every narrow float as float32, and so cannot tell two of them apart.
  const isEitherNarrow = isNarrowFloat(from.dtype) || isNarrowFloat(to.dtype);
  const keepsType = !isEitherNarrow || from.dtype.name === to.dtype.name;
  if (keepsType && codingsAgree(read, written)) return undefined;
  return { from: read, to: written, dtypeJson: JSON.stringify(to.dtype), subject };
}

/** For the types that are not numbers. Undefined if they are the same. */
function castOf(from: DataType, to: DataType, subject: string): Cast | undefined {
  if (sameDtype(from, to)) return undefined;
  if (from.unit && to.unit) refuse(`is in ${from.unit}, and cannot be stored in ${to.unit}`);
  if (from.kind !== to.kind && to.kind !== "bool") {
    refuse(`holds ${from.name}, which cannot be stored as ${to.name}`);
  }
  return (elements, into) => {
    try {
      const values = Array.isArray(elements)
        ? elements.map((bytes) => decodeStringElement(from, bytes))
        : storedToData(from, elements.slice());
      if (to.size === null) {
        return Array.from(values as string[], (value) => encodeStringElement(to, value));
      }
      into.set(encodeElements(to, values));
      return into;
    } catch (error) {
      throw withContext(subject, error);
    }
  };
}

/** A variable as `target` stores it. Errors name it. */
export function convertVariable(
  name: string,
  variable: VariableData,
  target: StoredForm,
): ConvertedVariable {
  const { storedDtype: stored } = variable;
  const subject = `the variable ${show(name)}`;
  const isRecoded = areNumbers(stored, target.dtype);
  if (variable.isMixed && !isRecoded) {
    refuse(
      `${subject} holds ${variable.dtype.name}, which cannot be stored as ${target.dtype.name}`,
    );
  }
  const recoding = (dtype: DataType, encoding: Attributes): ConversionSpec | undefined => {
    if (!isRecoded) return undefined;
    const conventions = conventionsOf({ attrs: variable.attrs, encoding }, dtype);
    const spec = recodingOf({ dtype, conventions }, target, subject);
    // A label that was rounded would name another place, but packing is meant to round.
    const areLabels = variable.isCoord && !isPacked(target.conventions);
    return spec && areLabels ? { ...spec, areLabels } : spec;
  };
  try {
    const cast = isRecoded ? undefined : castOf(stored, target.dtype, subject);
    const isUnchanged = !cast && !recoding(stored, variable.encoding) && !variable.isMixed;
    return { expression: recoded(variable.expression, recoding), cast, isUnchanged };
  } catch (error) {
    throw withContext(subject, error);
  }
}
