// Seeded random programs that compute on datasets and variables, beside real xarray.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { assertSameValues } from "../support/computing.mjs";
import { runXarray } from "../support/datasets.mjs";
import { tempFolder, values } from "../support/kit.mjs";
import { seeded } from "../support/random.mjs";

const CALENDARS = ["standard", "noleap", "360_day", "proleptic_gregorian", "julian", "all_leap"];
const PROGRAM_COUNT = 90;
const METHODS = ["sum", "mean", "min", "max", "std", "count"];
const FREQUENCIES = { year: "YS", month: "MS", "1000h": "1000h", "30D": "30D" };
const GROUP_KEYS = ["year", "season", "month", "day", "dayofyear", "hour"].map(
  (part) => `time.${part}`,
);
/** xarray adds float32 in float32, and later steps carry that rounding into wider types. */
const TOLERANCE = 2e-4;
const folder = tempFolder();
const json = JSON.stringify;

const dimsOf = (x) => x.dims ?? Object.keys(x.sizes);
const sizeAlong = (x, dim) => (x.dims ? x.shape[x.dims.indexOf(dim)] : x.sizes[dim]);
const someOf = (random, items) => [...new Set([random.pick(items), random.pick(items)])];

/** Each draws a step, and gives our result and xarray's code, or nothing if it does not apply. */
const STEPS = {
  reduce(x, random) {
    const method = random.pick(METHODS);
    const dims = random.chance(0.2) ? undefined : someOf(random, dimsOf(x));
    const skipNaN = method === "count" || random.chance(0.7);
    const options = skipNaN ? "" : ", skipna=False";
    return [x[method](dims, { skipNaN }), `x.${method}(${dims ? json(dims) : "None"}${options})`];
  },
  weighted(x, random, ds) {
    if (!x.dims?.includes("lat") || sizeAlong(x, "lat") !== 5 || x.is("bool")) return undefined;
    const method = random.pick(["sum", "mean"]);
    const dims = someOf(random, x.dims);
    const weights = zarr.expr("cos(radians(lat))", { lat: ds.variable("lat") });
    const code = `x.weighted(np.cos(np.radians(ds.lat))).${method}(${json(dims)})`;
    return [x[method](dims, { weights }), code];
  },
  coarsen(x, random) {
    const dim = random.pick(["lat", "lon"]);
    const width = sizeAlong(x, dim);
    if (!dimsOf(x).includes(dim) || width < 2) return undefined;
    // xarray pads with NaN, and so makes floats of integers unless the windows fit.
    const method = dim === "lat" ? "mean" : random.pick(["mean", "sum", "min", "max"]);
    if (x.variableNames && method !== "max" && method !== "min") return undefined;
    const code = `x.coarsen(${dim}=2, boundary="pad").${method}()`;
    const isPadded = width % 2 === 1;
    if (isPadded && !x.is?.("float64")) return undefined;
    return [x.coarsen({ [dim]: 2 }, { method }), code];
  },
  async groupBy(x, random) {
    const key = random.pick([...GROUP_KEYS, "zone"]);
    const dim = key === "zone" ? "lat" : "time";
    if (!dimsOf(x).includes(dim) || !x.coordNames.includes(key.split(".")[0])) return undefined;
    const method = random.pick(METHODS);
    const code = `x.groupby(${json(key)}).${method}()`;
    const groupDim = key.split(".").at(-1);
    const result = (await x.groupBy(key))[method]();
    return [result, x.dims ? code : `${code}.transpose(${json(groupDim)}, ...)`];
  },
  async resample(x, random) {
    if (!dimsOf(x).includes("time")) return undefined;
    const [time, frequency] = random.pick(Object.entries(FREQUENCIES));
    const method = random.pick(METHODS);
    const code = `x.resample(time="${frequency}").${method}()`;
    const result = (await x.resample({ time }))[method]();
    return [result, x.dims ? code : `${code}.transpose("time", ...)`];
  },
  async anomaly(x, random) {
    if (!x.dims?.includes("time") || x.is("bool")) return undefined;
    const key = random.pick(["time.month", "time.season"]);
    if (x.coordNames.includes(key.slice(5))) return undefined;
    const groups = await x.groupBy(key);
    const anomaly = zarr.expr("x - usual", { x, usual: groups.expand(groups.mean()) });
    // xarray would repeat the scalar coordinates of the means along the time.
    return [anomaly, `x.groupby("${key}") - x.groupby("${key}").mean().reset_coords(drop=True)`];
  },
  formula(x, _, ds) {
    const fits = (dim) => !(dim in ds.sizes) || sizeAlong(x, dim) === ds.sizes[dim];
    if (!x.dims?.every(fits)) return undefined;
    const text = "hypot(x * 1.0, height) - 2 * (height > 400)";
    const code = "np.hypot(x * 1.0, ds.height) - 2 * (ds.height > 400)";
    return [zarr.expr(text, { x, height: ds.variable("height") }), code];
  },
  isel(x, random) {
    const dim = random.pick(dimsOf(x));
    if (!x.isel || sizeAlong(x, dim) < 3) return undefined;
    return [x.isel({ [dim]: zarr.slice(1, null) }), `x.isel(${dim}=slice(1, None))`];
  },
};

await runXarray(
  `
  from computing import write_climate
  for seed, calendar in enumerate(${json(CALENDARS)}):
      write_climate(seed, calendar, f"{path}/{seed}")`,
  folder,
);
const datasets = await Promise.all(
  CALENDARS.map((_, seed) => zarr.openDataset(join(folder, `${seed}`))),
);

async function randomProgram(seed) {
  const random = seeded(seed);
  const ds = datasets[seed % datasets.length];
  const name = random.chance(0.6) ? random.pick(ds.variableNames) : undefined;
  let x = name ? ds.variable(name) : ds;
  const code = [name ? `ds.${name}` : "ds"];
  for (let left = random.int(1, 2); left > 0 && dimsOf(x).length > 0; ) {
    const step = await random.pick(Object.values(STEPS))(x, random, ds);
    if (!step) continue;
    x = step[0];
    code.push(step[1]);
    left--;
  }
  const result = x.dims ? zarr.dataset().assign({ result: x }) : x;
  await result.save(join(folder, `result-${seed}`), { zarrFormat: random.pick([2, 3]) });
  return { result, code };
}

const programs = [];
for (let seed = 0; seed < PROGRAM_COUNT; seed++) programs.push(await randomProgram(seed));

const expected = await runXarray(
  `
  from computing import describe_result
  xr.set_options(use_flox=False)
  seeds = range(${CALENDARS.length})
  datasets = [xr.open_zarr(f"{path}/{seed}", chunks=None).load() for seed in seeds]
  results = []
  for seed, steps in enumerate(${json(programs.map(({ code }) => code))}):
      ds = datasets[seed % len(datasets)]
      for step in steps:
          x = eval(step)
      saved = xr.open_zarr(f"{path}/result-{seed}", chunks=None)
      results.append([describe_result(x), describe_result(saved)])
  print(json.dumps(results))`,
  folder,
);

async function assertSameDataset(ds, { variables, coords }) {
  assert.deepEqual(ds.coordNames.toSorted(), coords);
  assert.deepEqual([...ds.coordNames, ...ds.variableNames].sort(), Object.keys(variables).sort());
  for (const [name, wanted] of Object.entries(variables)) {
    const variable = ds.variable(name);
    assert.deepEqual(variable.dims, wanted.dims, name);
    if (wanted.dates) {
      const dates = (await variable.dates()).map((text) => `${text}T00:00:00`.slice(0, 19));
      assert.deepEqual(dates, wanted.dates, name);
    } else if (wanted.texts) {
      assert.deepEqual(await values(variable), wanted.texts, name);
    } else {
      const tolerance = wanted.dtype.startsWith("float") ? TOLERANCE : undefined;
      await assertSameValues(variable, { ...wanted, tolerance }, name);
    }
  }
}

for (const [seed, { result, code }] of programs.entries()) {
  test(`program ${seed} agrees with xarray, also once it is saved: ${code.join("; ")}`, async () => {
    for (const described of expected[seed]) await assertSameDataset(result, described);
  });
}
