// netCDF stores strings as arrays of single characters, whose last dimension runs along the string.
import { describeDtype } from "../core/metadata.js";
import { compile } from "../model/compile.js";
import type { DataType } from "../model/dtype.js";
import { type Axis, type Expression, shapeOf } from "../model/expression.js";
import { computedArray, inputOptions, readBytes } from "../ops/compute/computed-array.js";
import { derivedExpression } from "../ops/remembered.js";
import { dimsOf, type VariableData, type Variables } from "./dataset-data.js";

/** NumPy's `S`, of this length. */
export function byteStringType(length: number): DataType {
  return describeDtype(`|S${length}`, 3);
}

export function holdsCharacters({ name, size }: DataType): boolean {
  return name === "null_terminated_bytes" && size === 1;
}

/** The two forms have the same bytes, so only the last axis of each box has to be added. */
async function joinedArray(characters: Expression, signal?: AbortSignal): Promise<Expression> {
  const input = await compile(characters, { signal });
  const shape = shapeOf(characters);
  const length = shape.at(-1) as number;
  const { lengths, phase } = input.view.grain();
  return computedArray({
    name: "joined characters",
    inputs: [input],
    shape: shape.slice(0, -1),
    dtype: byteStringType(length),
    grain: { lengths: lengths.slice(0, -1), phase: phase.slice(0, -1) },
    read: (box, options) =>
      readBytes(
        input,
        { offset: [...box.offset, 0], shape: [...box.shape, length] },
        inputOptions(options),
      ),
  });
}

/**
 * Splits byte strings into single characters along a new last axis, which is as long as they are.
 */
export async function splitArray(
  strings: Expression,
  axis: Axis,
  signal?: AbortSignal,
): Promise<Expression> {
  const input = await compile(strings, { signal });
  const { lengths, phase } = input.view.grain();
  return computedArray({
    name: "split characters",
    inputs: [input],
    shape: [...shapeOf(strings), axis.length],
    dtype: byteStringType(1),
    grain: { lengths: [...lengths, axis.length], phase: [...phase, 0] },
    wholeAxisCount: 1,
    read({ offset, shape }, options) {
      const box = { offset: offset.slice(0, -1), shape: shape.slice(0, -1) };
      return readBytes(input, box, inputOptions(options));
    },
  });
}

/**
 * The dimensions that run along the characters of strings. As in xarray, such a dimension has no
 * coordinate, is used only by byte strings, and is always their last.
 */
function characterDimensions(variables: Variables): Set<string> {
  const candidates = new Set<string>();
  const others = new Set(variables.keys());
  for (const variable of variables.values()) {
    const dims = dimsOf(variable);
    const last = variable.dtype.name === "null_terminated_bytes" ? dims.pop() : undefined;
    if (last !== undefined) candidates.add(last);
    for (const dim of dims) others.add(dim);
  }
  return new Set([...candidates].filter((dim) => !others.has(dim)));
}

function joined(variable: VariableData, length: number): VariableData {
  const axes = variable.expression.axes.slice(0, -1);
  const dtype = byteStringType(length);
  const expression = derivedExpression(axes, variable.expression, joinedArray);
  return { ...variable, expression, dtype, storedDtype: dtype };
}

/** The variables, with each array of characters as the strings that it spells. */
export function withCharactersJoined(variables: Variables): Variables {
  const dims = characterDimensions(variables);
  const result = new Map(variables);
  for (const [name, variable] of variables) {
    const last = variable.expression.axes.at(-1);
    const isAlongString = last !== undefined && last.length > 0 && dims.has(last.name as string);
    if (isAlongString && holdsCharacters(variable.dtype)) {
      result.set(name, joined(variable, last.length));
    }
  }
  return result;
}
