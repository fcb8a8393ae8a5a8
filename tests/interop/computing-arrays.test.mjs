// Seeded random formulas and reductions of arrays, beside real NumPy.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { assertSameValues } from "../support/computing.mjs";
import { runXarray } from "../support/datasets.mjs";
import { sizeOf, tempFolder, values } from "../support/kit.mjs";
import { randomAxisOrder, randomLayout, seeded } from "../support/random.mjs";

const CASE_COUNT = 600;
const INTEGERS = ["int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"];
const DTYPES = ["bool", ...INTEGERS, "float16", "float32", "float32", "float64", "float64"];
const CONSTANTS = ["0", "1", "2", "3", "-1", "100", "300", "0.5", "2.5", "-0.25", "nan", "True"];
const OPERATORS = ["+", "-", "*", "/", "//", "%", "&", "|", "^", "<", "<=", ">", ">=", "==", "!="];
/** These round alike everywhere, so they may stand beneath a comparison. */
const EXACT_FUNCTIONS = ["abs", "floor", "ceil", "trunc", "isnan", "isfinite", "isinf", "sqrt"];
const OTHER_FUNCTIONS = [
  "exp",
  "expm1",
  "log",
  "log2",
  "log10",
  "log1p",
  "cbrt",
  "sign",
  "degrees",
];
const ANGLE_FUNCTIONS = ["sin", "cos", "arcsin", "arccos", "arctan", "sinh", "cosh", "tanh"];
const json = JSON.stringify;

function randomValue(random, dtype) {
  if (dtype === "bool") return random.int(0, 1);
  if (dtype.startsWith("float")) return random.chance(0.15) ? Number.NaN : random.int(-40, 40) / 4;
  return random.int(dtype.startsWith("u") ? 0 : -9, random.pick([9, 127]));
}

/** Only part of it is written, so that some chunks are absent. */
async function randomArray(random, shape) {
  const dtype = random.pick(DTYPES);
  const layout = { ...randomLayout(random, shape.length), shape };
  const fill = randomValue(random, dtype);
  const fillValue = dtype === "bool" ? fill === 1 : fill;
  const array = await zarr.createArray(new Map(), { ...layout, dtype, fillValue });
  const written = shape.with(0, random.pick([shape[0], shape[0], random.int(0, shape[0])]));
  const data = random.list(sizeOf(written), () => randomValue(random, dtype));
  await array.set([zarr.slice(0, written[0])], { data, shape: written });
  const flat = (await values(array)).map((value) => String(value).toLowerCase());
  return { array, code: `np.array([${flat}], "${dtype}").reshape(${json(shape)})` };
}

function randomFormula(random, depth) {
  const part = () => randomFormula(random, depth - 1);
  const partOrConstant = () => (random.chance(0.4) ? random.pick(CONSTANTS) : part());
  if (depth === 0) return random.pick(["a", "b"]);
  return random.pick([
    () => `(${part()} ${random.pick(OPERATORS)} ${partOrConstant()})`,
    () => `(${partOrConstant()} ${random.pick(OPERATORS)} ${part()})`,
    // Without brackets, this tests precedence.
    () => `(a ${random.pick(OPERATORS.slice(0, 9))} b ${random.pick(OPERATORS)} ${part()})`,
    () => `${random.pick(["-", "~"])}${part()}`,
    () => `${random.pick(EXACT_FUNCTIONS)}(${part()})`,
    () => `${random.pick(["minimum", "maximum", "fmin", "fmax"])}(${part()}, ${partOrConstant()})`,
    () => `where(${part()}, ${part()}, ${random.pick([part(), "nan", "1"])})`,
    () => `clip(${part()}, ${random.pick(["1", "-2", "0.5"])}, ${random.pick(["5", "300"])})`,
  ])();
}

/** Its last step may round differently from NumPy's. */
function randomWholeFormula(random) {
  const inner = randomFormula(random, random.int(0, 3));
  return random.pick([
    () => inner,
    () => inner,
    () => `${random.pick([...OTHER_FUNCTIONS, ...ANGLE_FUNCTIONS])}(${inner} * 1)`,
    () => `${random.pick(["hypot", "arctan2"])}(${inner}, ${random.pick(["b", "2", "0.5"])})`,
    () => `-(a * 1) ** ${random.pick(["2", "3", "0.5", "-1", "b", "2 ** 2"])}`,
  ])();
}

/** Each draws a step, and gives what it does to a view, and NumPy's code for it. */
const STEPS = {
  reduce(random, { shape }, code) {
    const method = random.pick(["sum", "mean", "min", "max", "std", "count"]);
    const axes = randomAxisOrder(random, shape.length).slice(0, random.int(0, shape.length));
    const skipNaN = random.chance(0.7);
    const ddof = method === "std" ? random.int(0, 1) : undefined;
    const rest = `tuple(${json(axes)}), ${skipNaN ? "True" : "False"}, ${ddof ?? 0}`;
    return [(x) => x[method](axes, { skipNaN, ddof }), `reduce("${method}", ${code}, ${rest})`];
  },
  coarsen(random, { shape }, code) {
    const method = random.pick(["mean", "sum", "min", "max", "mode", "first"]);
    const widths = shape.map(() => random.int(1, 4));
    return [(x) => x.coarsen(widths, { method }), `coarsen("${method}", ${code}, ${json(widths)})`];
  },
  select(random, { shape }, code) {
    const choices = shape.map((length) =>
      random.pick([
        [null, ":"],
        [zarr.slice(null, null, -2), "::-2"],
        [zarr.slice(length >> 1, null), `${length >> 1}:`],
        [length - 1, `${length - 1}`],
      ]),
    );
    const index = [...choices.map(([, text]) => text), "..."];
    return [(x) => x.view(choices.map(([own]) => own)), `np.asarray(${code})[${index}]`];
  },
  transpose(random, { shape }, code) {
    const order = randomAxisOrder(random, shape.length);
    return [(x) => x.transpose(order), `np.transpose(${code}, ${json(order)})`];
  },
  flatten: (_, __, code) => [(x) => x.reshape([-1]), `np.ravel(${code})`],
  astype(random, { dtype }, code) {
    const name = random.pick(dtype.kind === "float" ? ["bool", "float32", "float64"] : DTYPES);
    return [(x) => x.astype(name), `${code}.astype("${name}")`];
  },
};

async function randomCase(seed) {
  const random = seeded(seed);
  const shape = random.list(random.int(1, 3), () => random.int(1, 7));
  const otherShape = shape
    .slice(random.int(0, shape.length - 1))
    .map((own) => random.pick([own, own, 1]));
  const a = await randomArray(random, shape);
  const b = await randomArray(random, otherShape);
  const stepCount = random.pick([0, 1, 2, 3]);
  // What is reduced must be exact, or its rounding could decide a mode or swamp a difference.
  let code = stepCount === 0 ? randomWholeFormula(random) : randomFormula(random, random.int(0, 1));
  const names = `dict(a=${a.code}, b=${b.code})`;
  try {
    let result = zarr.expr(code, { a: a.array, b: b.array });
    code = `np.asarray(${code})`;
    for (let left = stepCount; left > 0; left--) {
      const [apply, next] = random.pick([STEPS.reduce, ...Object.values(STEPS)])(
        random,
        result,
        code,
      );
      code = `np.asarray(${next})`;
      result = apply(result);
    }
    await result.get();
    return { names, code, result };
  } catch (error) {
    return { names, code, error };
  }
}

const cases = [];
for (let seed = 0; seed < CASE_COUNT; seed++) cases.push(await randomCase(seed));

const file = join(tempFolder(), "cases.json");
writeFileSync(file, json(cases.map(({ names, code }) => [names, code])));
const expected = await runXarray(
  `
  from computing import attempt, coarsen, reduce
  helpers = dict(np=np, coarsen=coarsen, reduce=reduce)
  cases = json.load(open(path))
  nan = np.nan
  print(json.dumps([attempt(code, eval(names) | helpers) for names, code in cases]))`,
  file,
);

for (const [seed, { code, result, error }] of cases.entries()) {
  test(`program ${seed} agrees with NumPy, or both refuse it`, async () => {
    if (expected[seed] === null) assert.equal(error?.code, "INVALID_VALUE", `${code}: ${error}`);
    else if (error) assert.fail(`${code}: ${error.stack}`);
    else await assertSameValues(result, expected[seed], code);
  });
}

test("most of the programs are not refused", () => {
  assert.ok(expected.filter(Boolean).length > 0.7 * CASE_COUNT);
});

test("histograms and quantiles are NumPy's, for every type", async () => {
  const shares = [0, 0.02, 0.3337, 0.5, 0.98, 1];
  const dtypes = [...INTEGERS, "float32", "float64"];
  const folder = tempFolder();
  const reference = await runXarray(
    `
    random = np.random.default_rng(0)
    results = []
    for dtype in ${json(dtypes)}:
        if dtype.startswith("float"):
            data = (random.normal(0, 1, (300, 700)) ** 5).astype(dtype)
            data[random.random(data.shape) < 0.1] = np.nan
        else:
            limits = np.iinfo(dtype)
            data = random.integers(limits.min // 2, limits.max // 2, (300, 700), dtype)
        data[:100] = 3
        zarr.create_array(f"{path}/{dtype}", data=data, chunks=(100, 333), fill_value=3)
        known = data[data == data]
        histograms = [np.histogram(known, 37), np.histogram(known, 10, (-0.1, 50.3))]
        results.append({
            "quantiles": np.nanquantile(data, ${json(shares)}).tolist(),
            "histograms": [[part.tolist() for part in one] for one in histograms],
        })
    print(json.dumps(results))`,
    folder,
  );
  for (const [index, dtype] of dtypes.entries()) {
    const array = await zarr.openArray(join(folder, dtype));
    const { quantiles, histograms } = reference[index];
    const tolerance = dtype.endsWith("int64") ? 1e-15 : 0;
    for (const [at, found] of (await array.quantile(shares)).entries()) {
      const difference = Math.abs(found - quantiles[at]);
      assert.ok(difference <= tolerance * Math.abs(found), `${dtype}: ${found}, ${quantiles[at]}`);
    }
    for (const [at, options] of [{ bins: 37 }, { bins: 10, range: [-0.1, 50.3] }].entries()) {
      const { counts, edges } = await array.histogram(options);
      assert.deepEqual([Array.from(counts), Array.from(edges)], histograms[at], dtype);
    }
  }
});
