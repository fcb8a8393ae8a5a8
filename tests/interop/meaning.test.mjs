// Whatever xarray writes, it reads every copy of as identical, in either format.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { runPython, tempFolder } from "../support/kit.mjs";

const SEEDS = 4;
const FORMATS = [2, 3];
const IMPORTS = "sys.path.insert(0, 'tests/interop'); import random_datasets";

/** Builds the dataset again from its parts, each of which `partOf` gives. */
async function rebuilt(source, partOf) {
  const { variableNames, coordNames, attrs } = await zarr.openDataset(source);
  const partsOf = async (names) =>
    Object.fromEntries(await Promise.all(names.map(async (name) => [name, await partOf(name)])));
  const variables = await partsOf(variableNames);
  return zarr.dataset({ variables, coords: await partsOf(coordNames), attrs });
}

const WAYS = {
  copy: (source, target, options) => zarr.copy(source, target, options),
  save: async (source, target, options) => (await zarr.openDataset(source)).save(target, options),
  async roundTrip(source, target, options) {
    const between = new Map();
    const otherFormat = options.zarrFormat === 2 ? 3 : 2;
    await zarr.rechunk(source, between, { chunks: { time: 2 }, zarrFormat: otherFormat });
    await zarr.copy(between, target, options);
  },
  async fromVariables(source, target, options) {
    const dataset = await zarr.openDataset(source);
    await (await rebuilt(source, (name) => dataset.variable(name))).save(target, options);
  },
  async fromArrays(source, target, options) {
    const group = await zarr.openGroup(source);
    await (await rebuilt(source, (name) => group.openArray(name))).save(target, options);
  },
};

/** Every source is copied and saved. The other ways take turns. */
function waysFor(seed) {
  const [copy, save, ...others] = Object.keys(WAYS);
  return [copy, save, others[seed % others.length]];
}

test("xarray reads copies and saves of random datasets as identical, in both formats", async () => {
  const folder = tempFolder();
  await runPython(
    `
    ${IMPORTS}
    for seed in range(${SEEDS}):
        for version in (2, 3):
            random_datasets.write(seed, f"{path}/{seed}-v{version}", version)`,
    folder,
  );

  const comparisons = [];
  for (let seed = 0; seed < SEEDS; seed++) {
    for (const sourceFormat of FORMATS) {
      const source = join(folder, `${seed}-v${sourceFormat}`);
      const copies = [];
      for (const way of waysFor(seed)) {
        for (const zarrFormat of FORMATS) {
          const target = `${source}-${way}-v${zarrFormat}`;
          await WAYS[way](source, target, { zarrFormat, onWarning: assert.fail });
          copies.push(target);
        }
      }
      comparisons.push([source, copies, seed % 2]);
    }
  }

  const differences = await runPython(`
    ${IMPORTS}
    found = []
    for source, copies, consolidated in ${JSON.stringify(comparisons)}:
        found += random_datasets.differences(source, copies, consolidated=bool(consolidated))
    print(json.dumps(found))`);
  assert.deepEqual(differences, []);
});
