// Reads a corpus through the public API, in Node or in a page, and returns what differs.
import * as zarr from "zarr-wasm";

/** An error with its stack and its causes. Only V8 puts the message in the stack. */
export function describeError(error) {
  const own = `${error}\n${error?.stack ?? ""}`;
  return error?.cause ? `${own}\ncaused by ${describeError(error.cause)}` : own;
}

function plainValue(value) {
  if (value instanceof Uint8Array)
    return Array.from(value, (byte) => byte.toString(16).padStart(2, "0")).join("");
  if (typeof value === "boolean") return Number(value);
  return typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value))
    ? String(value)
    : value;
}

function plain(data, like) {
  if (Array.isArray(like)) return Array.from(data, plainValue);
  return Object.fromEntries(
    Object.keys(like).map((field) => [field, plain(data.field(field), like[field])]),
  );
}

function expectSame(actual, expected, what) {
  const text = (value) => JSON.stringify(value, (_, item) => (Object.is(item, -0) ? "-0" : item));
  if (text(actual) !== text(expected))
    throw new Error(
      `wrong ${what}: ${text(actual).slice(0, 80)} for ${text(expected).slice(0, 80)}`,
    );
}

async function check(source, { reads, error }) {
  if (error) {
    const thrown = await zarr
      .openArray(source)
      .then((array) => array.get())
      .then(
        () => new Error("read without an error"),
        (cause) => cause,
      );
    if (thrown.code !== error.code || !thrown.message.includes(error.mentions))
      throw new Error(`${thrown.code}: ${thrown.message}`, { cause: thrown });
    return;
  }
  const array = await zarr.openArray(source);
  for (const { selection, shape, values } of reads) {
    const got = await array.get(
      selection?.map((entry) => (Array.isArray(entry) ? zarr.slice(...entry) : entry)),
    );
    if (shape.length > 0) expectSame(got.shape, shape, "shape");
    expectSame(
      plain(shape.length > 0 ? got.data : [got], values),
      values,
      `values of ${JSON.stringify(selection)}`,
    );
  }
}

/** `locate` gives the source of a case's store. */
export async function checkCorpus(cases, locate) {
  const failures = [];
  for (const one of cases)
    await check(locate(`${one.name}.zarr`), one).catch((error) =>
      failures.push(`${one.name}: ${describeError(error)}`),
    );
  return { checked: cases.length, failures };
}
