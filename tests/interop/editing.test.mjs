// Seeded random chains of editing, joining and selecting, beside real xarray.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { describe, listed, runXarray } from "../support/datasets.mjs";
import { tempFolder } from "../support/kit.mjs";
import { seeded } from "../support/random.mjs";

const CHAIN_COUNT = 40;
const STEPS_PER_CHAIN = 5;
const FILE_COUNT = 3;
const folder = tempFolder();
const json = JSON.stringify;

const hasLabels = (ds, dim) => dim in ds.sizes && ds.coordNames.includes(dim);
const numericNames = (ds) => ds.variableNames.filter((name) => ds.variable(name).is("number"));

/** Each draws a step, and gives our result and xarray's code, or nothing if it does not apply. */
const STEPS = {
  rename(ds, random, newName) {
    const old = random.pick([...ds.variableNames, "lat", "rank"]);
    if (!ds.variableNames.includes(old) && !ds.coordNames.includes(old)) return undefined;
    return [ds.rename({ [old]: newName }), `ds.rename(${json({ [old]: newName })})`];
  },
  drop(ds, random) {
    if (ds.variableNames.length < 3) return undefined;
    const name = random.pick(ds.variableNames);
    return [ds.drop(name), `ds.drop_vars(${json(name)})`];
  },
  assignVariable(ds, random, newName) {
    const name = random.pick(ds.variableNames);
    const turned = ds.transpose().variable(name);
    return [
      ds.assign({ [newName]: turned }),
      `ds.assign(${newName}=ds.transpose()[${json(name)}])`,
    ];
  },
  assignValues(ds, random, newName) {
    const dim = random.pick(Object.keys(ds.sizes));
    const data = random.list(ds.sizes[dim], () => random.int(0, 3) + 0.5);
    const [ours, theirs] = random.pick([
      ["assign", "assign"],
      ["assignCoords", "assign_coords"],
    ]);
    const edited = ds[ours]({ [newName]: { dims: [dim], data } });
    return [edited, `ds.${theirs}(${newName}=(${json(dim)}, ${json(data)}))`];
  },
  expandDims: (ds, _, newName) => [ds.expandDims(newName), `ds.expand_dims(${json(newName)})`],
  async sortBy(ds, random) {
    const isList = (name) => ds.variable(name).dims.length === 1;
    const names = [...ds.coordNames, ...numericNames(ds)].filter(isList);
    const keys = [...new Set([random.pick(names), random.pick(names)])];
    const descending = random.chance(0.4);
    const code = `ds.sortby(${json(keys)}, ascending=${descending ? "False" : "True"})`;
    return [await ds.sortBy(keys, { descending }), code];
  },
  isel(ds, random) {
    const dim = random.pick(Object.keys(ds.sizes));
    if (ds.sizes[dim] < 3 || dim === "lon") return undefined;
    return [ds.isel({ [dim]: zarr.slice(1, null) }), `ds.isel(${dim}=slice(1, None))`];
  },
  async seam(ds, random) {
    if (!hasLabels(ds, "lon") || (await listed(ds, "lon")).join() !== "0,60,120,180,240,300") {
      return undefined;
    }
    const start = random.int(-400, 400);
    const stop = start + random.int(130, 350) - random.pick([0, 360]);
    const selected = await ds.sel({ lon: { start, stop } }, { period: { lon: 360 } });
    return [selected, `round_the_seam(ds, "lon", ${start}, ${stop})`];
  },
  async selPoints(ds, random, newName) {
    const dims = ["lat", "lon"].filter((dim) => hasLabels(ds, dim) && random.chance(0.8));
    if (dims.length === 0) return undefined;
    const labels = {};
    for (const dim of dims) {
      const all = await listed(ds, dim);
      labels[dim] = random.list(4, () => random.pick(all));
    }
    const indexers = dims.map(
      (dim) => `${dim}=xr.DataArray(${json(labels[dim])}, dims="${newName}")`,
    );
    return [await ds.selPoints(labels, { dim: newName }), `ds.sel(${indexers})`];
  },
};

await runXarray(
  `
  from yearly_files import write_files
  for seed in range(${CHAIN_COUNT}):
      write_files(seed, ${FILE_COUNT}, path)`,
  folder,
);

async function randomChain(seed) {
  const random = seeded(seed);
  const files = random.list(FILE_COUNT, (index) =>
    zarr.openDataset(join(folder, `${seed}-${index}`)),
  );
  let ds = zarr.concat(await Promise.all(files), "time");
  const code = [];
  while (code.length < STEPS_PER_CHAIN) {
    const step = await random.pick(Object.values(STEPS))(ds, random, `new${code.length}`);
    if (!step) continue;
    ds = step[0];
    code.push(step[1]);
  }
  for (const zarrFormat of [2, 3]) {
    await ds.save(join(folder, `${seed}-v${zarrFormat}`), { zarrFormat });
  }
  return { ds, code };
}

const chains = [];
for (let seed = 0; seed < CHAIN_COUNT; seed++) chains.push(await randomChain(seed));

const expected = await runXarray(
  `
  from yearly_files import round_the_seam
  results = []
  for seed, steps in enumerate(${json(chains.map(({ code }) => code))}):
      paths = [f"{path}/{seed}-{index}" for index in range(${FILE_COUNT})]
      files = [xr.open_zarr(one, chunks=None) for one in paths]
      ds = xr.concat(files, "time", data_vars="all", coords="different", compat="equals")
      for step in steps:
          ds = eval(step)
      saved = [xr.open_zarr(f"{path}/{seed}-v{version}", chunks=None) for version in (2, 3)]
      results.append({
          "values": describe(ds),
          "coords": sorted(ds.coords),
          "saved": [[describe(one), sorted(one.coords)] for one in saved],
      })
  print(json.dumps(results))`,
  folder,
);

for (const [seed, { ds, code }] of chains.entries()) {
  test(`chain ${seed} agrees with xarray, also once it is saved: ${code.join("; ")}`, async () => {
    const { values, coords, saved } = expected[seed];
    assert.deepEqual([await describe(ds), ds.coordNames.toSorted()], [values, coords]);
    assert.deepEqual(saved, [
      [values, coords],
      [values, coords],
    ]);
    for (const zarrFormat of [2, 3]) {
      const reopened = await zarr.openDataset(join(folder, `${seed}-v${zarrFormat}`));
      assert.deepEqual([await describe(reopened), reopened.coordNames], [values, coords]);
    }
  });
}

test("rows are those of xarray's data frame, however small the budget", async () => {
  const table = await runXarray(
    `
    ds = xr.open_zarr(f"{path}/0-0", chunks=None).transpose("time", "lat", "lon")
    frame = ds.to_dataframe(["time", "lat", "lon"]).reset_index()
    print(frame.to_json(orient="records", date_format="epoch", date_unit="ms"))`,
    folder,
  );
  const ds = (await zarr.openDataset(join(folder, "0-0"))).transpose(["time", "lat", "lon"]);
  for (const maxMem of [undefined, 4000, 700, 1]) {
    const rows = [];
    for await (const row of ds.rows({ maxMem })) rows.push(row);
    const asJson = (_, value) => (typeof value === "bigint" ? Number(value) : value);
    assert.deepEqual(JSON.parse(json(rows, asJson)), table);
  }
});

test("xarray reads a dataset that nightly jobs and an added variable have made", async () => {
  const files = await Promise.all(
    [0, 1, 2].map((index) => zarr.openDataset(join(folder, `1-${index}`))),
  );
  for (const zarrFormat of [2, 3]) {
    const target = join(folder, `nightly-v${zarrFormat}`);
    const encoding = { heat: { dtype: "float32" }, time: { units: "hours since 2020-01-01" } };
    for (const index of [0, 0, 1, 0, 2, 1]) {
      const night = files[index].pick("heat");
      await night.save(target, { appendDim: "time", ifExists: "skip", encoding, zarrFormat });
    }
    const storms = zarr.concat(files, "time").variable("storms");
    await (await zarr.openDataset(target)).assign({ storms }).save(target, { mode: "add" });
  }
  const [whole, ...saved] = await runXarray(
    `
    files = [xr.open_zarr(f"{path}/1-{index}", chunks=None) for index in range(3)]
    whole = xr.concat(files, "time", data_vars="all")[["heat", "storms"]]
    saved = [xr.open_zarr(f"{path}/nightly-v{version}", consolidated=True) for version in (2, 3)]
    print(json.dumps([describe(ds) for ds in [whole, *saved]]))`,
    folder,
  );
  assert.deepEqual(saved, [whole, whole]);
});
