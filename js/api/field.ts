// One field of records, for views and variables alike.
import { type DataType, type Field, findField } from "../model/dtype.js";
import { type Expression, newAxis } from "../model/expression.js";
import { derivedExpression } from "../ops/remembered.js";
import { loadReading } from "./lazy.js";

/** `namesAxes` gives the axes of a sub-array field the names `<field>_dim_0` and so on. */
export function selectField(
  records: { expression: Expression; dtype: DataType },
  name: string,
  { namesAxes }: { namesAxes: boolean },
): { expression: Expression; field: Field } {
  const field = findField(records.dtype, name);
  const ownAxes = field.shape.map((length, axis) =>
    newAxis(length, length, namesAxes ? `${name}_dim_${axis}` : null),
  );
  const axes = [...records.expression.axes, ...ownAxes];
  const expression = derivedExpression(axes, records.expression, async (from, signal) => {
    const { fieldArray } = await loadReading();
    return fieldArray(from, field, signal);
  });
  return { expression, field };
}
