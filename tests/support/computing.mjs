// Compares computed values with those of NumPy and xarray, from `exact_json` in computing.py.
import assert from "node:assert/strict";

/** How far a value may be from the reference's, relative to its size or to 1. */
const TOLERANCES = { float16: 4e-3, float32: 2e-5, float64: 1e-11 };
const SPECIAL_FLOATS = { nan: Number.NaN, inf: Infinity, "-inf": -Infinity };

function isClose(actual, text, tolerance) {
  const expected = SPECIAL_FLOATS[text] ?? Number(text);
  if (!Number.isFinite(expected)) return Object.is(actual, expected);
  return Math.abs(actual - expected) <= tolerance * Math.max(Math.abs(expected), 1);
}

/** `expected` has a `dtype`, a `shape`, and `values` as text. Integers must be equal. */
export async function assertSameValues(lazy, expected, message) {
  assert.deepEqual([lazy.dtype.name, lazy.shape], [expected.dtype, expected.shape], message);
  const { data } = await lazy.get(["..."]);
  const tolerance = expected.tolerance ?? TOLERANCES[expected.dtype];
  const isRight = (value, index) =>
    tolerance === undefined
      ? String(value) === expected.values[index]
      : isClose(value, expected.values[index], tolerance);
  const wrong = Array.from(data).findIndex((value, index) => !isRight(value, index));
  const found = `element ${wrong} is ${data[wrong]}, not ${expected.values[wrong]}`;
  assert.ok(wrong < 0, `${message}: ${found}`);
}
