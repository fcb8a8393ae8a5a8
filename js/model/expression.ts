// Everything that can be read is an expression. An array is the simplest one. Index maps say which
// of its elements go where, and value nodes what they stand for. Building one reads nothing.
import { ZarrError } from "../base/errors.js";
import type { Choice, ConversionSpec } from "../core/types.js";
import type { Attributes, StoredNode } from "../storage/node.js";
import { knownModelOf } from "./array-model.js";
import type { DataType } from "./dtype.js";

export interface Axis {
  length: number;
  /** The length of the chunks beneath, as seen along this axis. */
  chunk: number;
  name: string | null;
  /** Set if it runs over all of an array's axis in order, so that the array's attributes fit it. */
  isWhole?: boolean;
}

/**
 * Says how to convert the elements of one array beneath, given its data type and the CF attributes
 * by which it would be decoded. Undefined leaves them as they are stored.
 */
export type Recoding = (stored: DataType, encoding: Attributes) => ConversionSpec | undefined;

/** The index maps. `Op` in src/view/mod.rs says exactly what each does. */
type IndexMap =
  | { op: "select"; of: Expression; choices: Choice[] }
  | { op: "transpose"; of: Expression; order: number[] }
  | { op: "reshape"; of: Expression }
  | { op: "concat"; parts: Expression[]; axis: number }
  /** Several axes as one, a tile at a time. */
  | { op: "tiled"; of: Expression; axis: number; tile: number[]; phase: number[] }
  /** Puts listed points in their places. The others get the stored element `hole`, or the fill. */
  | { op: "spread"; of: Expression; axis: number; places: Float64Array; hole?: Uint8Array };

type ValueNode =
  /** Applies CF's masking, scaling and units of time, in place of any decoding beneath. */
  | { op: "decode"; of: Expression; encoding: Attributes }
  /** Converts from the stored numbers in one exact step, in place of the decoding beneath. */
  | { op: "recode"; of: Expression; recoding: Recoding };

/** Rejects if the elements beneath may not be used, such as where two files' coordinates differ. */
export type Check = (signal?: AbortSignal) => Promise<void>;

/** How a lazy expression follows from stored values, so that it can be made from newer ones. */
interface Derivation {
  from: Expression[];
  make(from: Expression[], signal?: AbortSignal): Promise<Expression>;
}

interface WholeArray {
  op: "array";
  node: StoredNode;
  /** The array whose units of time it is decoded by, if it has none of its own. */
  unitsFrom?: StoredNode;
}

/** Values that are computed with, and their type. */
export interface Operand {
  expression: Expression;
  dtype: DataType;
}

/**
 * A formula, or a part of one. Its operands all have its rank. Where one has length 1 along an axis
 * and the formula does not, it is repeated.
 */
export type Term =
  Operand | { text: string; operands: Map<string, Term> } | { cast: Term; dtype: DataType };

export type Expression = {
  axes: Axis[];
  /** Set if this formula gives the values, so that what uses them can compute them itself. */
  term?: Term;
} & (
  | WholeArray
  | IndexMap
  | ValueNode
  /** The same elements. The check runs before any of them is read. */
  | { op: "checked"; of: Expression; check: Check }
  /** Stands for what `load` gives, where finding that out takes a read or a download. */
  | { op: "lazy"; load(signal?: AbortSignal): Promise<Expression>; derived?: Derivation }
);

export function shapeOf({ axes }: Expression): number[] {
  return axes.map((axis) => axis.length);
}

export function chunksOf({ axes }: Expression): number[] {
  return axes.map((axis) => axis.chunk);
}

export function namesOf({ axes }: Expression): (string | null)[] {
  return axes.map((axis) => axis.name);
}

/** `chunk` is rounded up, and kept between 1 and the axis's length. */
export function newAxis(length: number, chunk: number, name: string | null = null): Axis {
  if (length > Number.MAX_SAFE_INTEGER) {
    throw new ZarrError("LIMIT_EXCEEDED", `an axis of ${length} is above 2^53 - 1`);
  }
  return { length, chunk: Math.max(Math.min(Math.ceil(chunk), length), 1), name };
}

/** A whole array, with the shape that it has now. */
export function arrayExpression(node: StoredNode): Expression {
  const { shape, chunks, dimensionNames } = knownModelOf(node);
  const axes = shape.map((length, axis) => ({
    ...newAxis(length, chunks[axis], dimensionNames?.[axis]),
    isWhole: true,
  }));
  return { op: "array", node, axes };
}

/** An expression that is worked out when it is first read, and again after a failure. */
export function lazyExpression(
  axes: Axis[],
  make: (signal?: AbortSignal) => Promise<Expression>,
): Expression {
  let made: Expression | undefined;
  const load = async (signal?: AbortSignal): Promise<Expression> => {
    made ??= await make(signal);
    return made;
  };
  return { op: "lazy", axes, load };
}

/** The values that the stored numbers stand for, by these CF attributes. */
export function decoded(of: Expression, encoding: Attributes): Expression {
  return { op: "decode", of, encoding, axes: of.axes };
}

export function recoded(of: Expression, recoding: Recoding): Expression {
  return { op: "recode", of, recoding, axes: of.axes };
}

export function checked(of: Expression, check: Check): Expression {
  return { op: "checked", of, check, axes: of.axes };
}

/** The same elements as they are stored, whatever decoding lies beneath. */
export function undecoded(of: Expression): Expression {
  return decoded(of, {});
}
