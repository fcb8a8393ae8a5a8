// One variable of several datasets, joined along a dimension. Each part keeps its own decoding.
import { refuse, show } from "../base/errors.js";
import { areSameTimeUnits } from "../core/cf.js";
import { describeDtype, promoteDtypes } from "../core/metadata.js";
import {
  calendarOf,
  EPOCH_MILLISECONDS,
  isDuration,
  isNumeric,
  kindOfTime,
  omitAttributes,
  PACKING_ATTRIBUTES,
  pickAttributes,
} from "../model/cf-attributes.js";
import { cfCodingOf, decodingOf } from "../model/cf-coding.js";
import { boolAsInteger, type DataType, isNarrowFloat, sameDtype } from "../model/dtype.js";
import { type Expression, type Recoding, recoded } from "../model/expression.js";
import { concatenated } from "../model/index-maps.js";
import { meaningDifferences } from "../model/joined-parts.js";
import { derivedExpression } from "../ops/remembered.js";
import type { Attributes } from "../storage/node.js";
import { conventionsOf } from "./conventions.js";
import type { VariableData } from "./dataset-data.js";
import type { LazySteps, StoredForm } from "./lazy-steps.js";

export interface JoinOptions {
  name: string;
  dim: string;
  steps: LazySteps;
}

function areStoredAlike(a: VariableData, b: VariableData): boolean {
  if (a.isMixed || b.isMixed) return false;
  if (!sameDtype(a.storedDtype, b.storedDtype) || !sameDtype(a.dtype, b.dtype)) return false;
  const attributesOf = (part: VariableData): Attributes => ({ ...part.attrs, ...part.encoding });
  return meaningDifferences(a.storedDtype, attributesOf(a), attributesOf(b)).length === 0;
}

function jointDtype(dtypes: DataType[]): DataType {
  return dtypes.reduce(
    (joint, dtype) =>
      (sameDtype(joint, dtype) ? joint : promoteDtypes(joint, dtype)) ??
      refuse(`holds ${describe(joint)} in one part, and ${describe(dtype)} in another`),
  );
}

function describe({ name, unit }: DataType): string {
  return unit ? `${name}[${unit}]` : name;
}

/** What kind of number the values are. Parts of different kinds cannot be joined. */
function kindOfValues(part: VariableData): string {
  if (part.encoding.units) return "dates";
  const { attrs } = part;
  if (kindOfTime(attrs)) return "times that read as their stored numbers";
  // Such units cannot be converted, so they must be spelled alike.
  if (/ since /i.test(String(attrs.units))) return `${attrs.units} (${attrs.calendar})`;
  return "plain values";
}

function checkCanJoin([first, ...others]: VariableData[]): void {
  const packingOf = ({ attrs }: VariableData) => pickAttributes(attrs, PACKING_ATTRIBUTES);
  const daysIn = ({ attrs }: VariableData) => ({
    units: "days since 2000-01-01",
    calendar: calendarOf(attrs),
  });
  for (const part of others) {
    if (kindOfValues(part) !== kindOfValues(first)) {
      refuse(`holds ${kindOfValues(first)} in one part, and ${kindOfValues(part)} in another`);
    }
    if (kindOfTime(first.attrs) && !areSameTimeUnits(daysIn(first), daysIn(part))) {
      refuse(`has the calendars ${show(first.attrs.calendar)} and ${show(part.attrs.calendar)}`);
    }
    const differences = meaningDifferences(first.storedDtype, packingOf(first), packingOf(part));
    if (differences.length > 0 && isNumeric(first.dtype)) {
      refuse(`is not decoded, and its parts have ${differences.join(", ")}; open them decoded`);
    }
  }
}

/** Decodes each array by its own attributes, and gives the values in one type. */
function decodingAs(dtype: DataType): Recoding {
  return (stored, encoding) => {
    const own = decodingOf(stored, encoding);
    if ((own ? JSON.parse(own.dtypeJson) : stored.name) === dtype.name) return own;
    const from = cfCodingOf(boolAsInteger(stored), encoding);
    const to = dtype.kind === "float" ? undefined : cfCodingOf(dtype, {});
    return { from, to, dtypeJson: JSON.stringify(dtype.name), subject: "joining" };
  };
}

/** Whether reading gives counts of some unit of time, which is not the same in all the parts. */
function countInDifferentUnits(parts: VariableData[]): boolean {
  const countsTime = ({ attrs }: VariableData): boolean =>
    kindOfTime(attrs) !== undefined || isDuration(attrs);
  const unitsOf = ({ attrs }: VariableData) => omitAttributes(attrs, PACKING_ATTRIBUTES);
  const counting = parts.filter(countsTime);
  const [first] = counting;
  const differs = (part: VariableData): boolean =>
    meaningDifferences(first.storedDtype, unitsOf(first), unitsOf(part)).length > 0;
  if (!counting.some(differs)) return false;
  const other = parts.find((part) => !countsTime(part));
  if (!other) return true;
  const itsUnits = other.attrs.units === undefined ? "no units" : show(other.attrs.units);
  return refuse(`counts time in different units, and has ${itsUnits} in one part`);
}

/** For what the core cannot convert as it decodes, each part is made to look stored in `form`. */
function joinedInOneForm(
  parts: VariableData[],
  form: StoredForm,
  { name, dim, steps }: JoinOptions,
): VariableData {
  const converted = (part: VariableData): Expression =>
    derivedExpression(part.expression.axes, part.expression, (expression, signal) =>
      steps.convertedArray(name, { ...part, expression }, { form, signal }),
    );
  const { dtype } = form;
  return {
    ...parts[0],
    expression: concatenated(parts.map(converted), dim),
    dtype,
    storedDtype: dtype,
    attrs: isNumeric(dtype) ? omitAttributes(parts[0].attrs, PACKING_ATTRIBUTES) : parts[0].attrs,
    encoding: {},
    isMixed: false,
  };
}

/** The parts have their dimensions in one order. Errors continue a sentence about the variable. */
export function joinVariables(parts: VariableData[], options: JoinOptions): VariableData {
  const [first] = parts;
  if (parts.length === 1) return first;
  const expressions = parts.map(({ expression }) => expression);
  if (parts.every((part) => areStoredAlike(first, part))) {
    return { ...first, expression: concatenated(expressions, options.dim) };
  }
  checkCanJoin(parts);
  const promoted = jointDtype(parts.map((part) => part.dtype));
  // Floats narrower than float32 are read as that, and nothing is decoded to them.
  const isNarrow = promoted.kind === "float" && isNarrowFloat(promoted);
  const dtype = isNarrow ? describeDtype("float32", 3) : promoted;
  if (countInDifferentUnits(parts)) {
    const conventions = omitAttributes(conventionsOf(first, first.storedDtype), PACKING_ATTRIBUTES);
    return joinedInOneForm(parts, { dtype: describeDtype("float64", 3), conventions }, options);
  }
  if (!isNumeric(dtype) && dtype.kind !== "bool") {
    if (parts.some((part) => part.dtype.kind !== dtype.kind)) {
      refuse(`holds ${dtype.name} in some parts, and real numbers in others`);
    }
    return joinedInOneForm(parts, { dtype, conventions: {} }, options);
  }
  // A save stores the decoded values. For times it looks for units in which all are whole numbers.
  const areDates = first.encoding.units !== undefined;
  return {
    ...first,
    expression: recoded(concatenated(expressions, options.dim), decodingAs(dtype)),
    dtype,
    storedDtype: areDates ? describeDtype("int64", 3) : dtype,
    encoding: areDates ? EPOCH_MILLISECONDS : {},
    isMixed: true,
  };
}
