// Making or editing a dataset returns at once, and loads no code. What it puts off until the first
// read is passed in from js/api, which loads it then.
import type { DataType, DataTypeLike } from "../model/dtype.js";
import type { Expression } from "../model/expression.js";
import type { Attributes } from "../storage/node.js";
import type { VariableData } from "./dataset-data.js";

export interface MemoryValues {
  shape: number[];
  dtype: DataTypeLike;
  /** Without it, the array holds only its fill value. */
  data: unknown;
}

/** A stored type, and the CF attributes that say what its numbers mean. */
export interface StoredForm {
  dtype: DataType;
  conventions: Attributes;
}

/** `name` is that of the variable, for errors. */
export interface LazySteps {
  inMemory(name: string, values: MemoryValues): Promise<Expression>;
  /** The variable as an array that stores it in another form. */
  convertedArray(
    name: string,
    variable: VariableData,
    options: { form: StoredForm; signal?: AbortSignal },
  ): Promise<Expression>;
  /** Says how two variables of one shape differ, or gives undefined if they do not. */
  describeDifference(
    a: VariableData,
    b: VariableData,
    signal?: AbortSignal,
  ): Promise<string | undefined>;
}
