// Runs one program on the real zarrita and on ours.
import assert from "node:assert/strict";
import * as ours from "zarr-wasm/zarrita";
import * as v07 from "zarrita";
import * as v05 from "zarrita-0.5";
import * as v06 from "zarrita-0.6";

/** Each version of zarrita that we stand in for. */
export const VERSIONS = { 0.5: v05, 0.6: v06, 0.7: v07 };

/** A result as plain data, so that the two libraries' own classes compare by name and content. */
export function snapshot(value) {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(snapshot);
  if (Symbol.iterator in value) return { [value.constructor.name]: Array.from(value, snapshot) };
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, snapshot(item)]));
}

/** Asserts that `program(zarr)` gives the same on our entry as on these versions of zarrita. */
export async function agree(program, { versions = Object.keys(VERSIONS), label = "" } = {}) {
  const actual = snapshot(await program(ours));
  assert.notEqual(actual, undefined, "the program must give something to compare");
  for (const version of versions) {
    const expected = snapshot(await program(VERSIONS[version]));
    assert.deepEqual({ version, label, result: actual }, { version, label, result: expected });
  }
}

/** `agree`, for what only zarrita 0.7 has. */
export const agreeWithLatest = (program, label) => agree(program, { versions: ["0.7"], label });

/** `agree`, for what only zarrita 0.5 and 0.6 have. */
export const agreeWithOlder = (program) => agree(program, { versions: ["0.5", "0.6"] });

/** What an action throws or rejects with. It fails if the action succeeds. */
export async function failureOf(action) {
  try {
    await action();
  } catch (error) {
    return error;
  }
  assert.fail(`it did not fail: ${action}`);
}

/** `create`, with the options spelled for every version at once. */
export function createArray(zarr, place, options) {
  const { dtype, chunkShape, fillValue } = options;
  const older = { data_type: dtype, chunk_shape: chunkShape, fill_value: fillValue };
  return zarr.create(place, { ...older, ...options });
}

/** A codec's metadata. */
export const codec = (name, configuration = {}) => ({ name, configuration });

/** The plain serializer. */
export const BYTES = codec("bytes", { endian: "little" });

/** Elements in C order, as `set` takes them. */
export function chunkOf(data, shape) {
  return { data, shape, stride: v07._zarrita_internal_getStrides(shape, "C") };
}

/** An int16 array of shape (3, 4) that holds 0 to 11, in chunks of (2, 3). */
export async function smallArray(zarr, options = {}, place = new Map()) {
  const layout = { shape: [3, 4], chunkShape: [2, 3], dtype: "int16", fillValue: -1 };
  const array = await createArray(zarr, place, { ...layout, ...options });
  const data = Int16Array.from({ length: 12 }, (_, index) => index);
  await zarr.set(array, null, chunkOf(data, [3, 4]));
  return array;
}

/** A selection that is not empty, and that every version of zarrita takes. */
export function randomSelection(random, shape) {
  return shape.map((length) => {
    if (random.chance(0.2)) return null;
    if (random.chance(0.3)) return random.int(-length, length - 1);
    const start = random.int(0, length - 1);
    const stop = random.chance(0.3) ? null : random.int(start + 1, length + 2);
    return v07.slice(random.pick([start, start - length]), stop, random.pick([null, 1, 2, 3]));
  });
}
