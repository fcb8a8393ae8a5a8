// Arrays that are not as xarray writes them: some are left out, and characters become strings.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { describe, listed } from "../support/datasets.mjs";
import { decodeJson, encodeJson, refuses, spyStore } from "../support/kit.mjs";

function pair(x = [10, 20]) {
  const variables = { good: { dims: ["x"], data: [1, 2] }, odd: { dims: ["x"], data: [3, 4] } };
  return zarr.dataset({ variables, coords: { x } });
}

/** Each changes a v2 array's files, by their names, and has the reason that is then given. */
const DAMAGES = {
  "an unknown codec": [(files) => (files[".zarray"].filters = [{ id: "in_house" }]), /in_house/],
  "an unknown data type": [(files) => (files[".zarray"].dtype = "<q7"), /<q7/],
  "a shape that is text": [(files) => (files[".zarray"].shape = "two"), /shape/],
  "a document that is a list": [(files) => (files[".zarray"] = [1]), /\.zarray/],
  "no dimension names": [(files) => (files[".zattrs"] = {}), /must name every axis/],
  "a missing value that is text": [(files) => (files[".zattrs"].missing_value = "n/a"), /n\/a/],
};

async function damaged(damage, { name = "odd", isConsolidated = true } = {}) {
  const map = new Map();
  await pair().save(map, { zarrFormat: 2 });
  const catalogue = decodeJson(map.get("/.zmetadata"));
  const files = Object.fromEntries(
    [".zarray", ".zattrs"].map((file) => [file, catalogue.metadata[`${name}/${file}`]]),
  );
  damage(files);
  for (const [file, document] of Object.entries(files)) {
    catalogue.metadata[`${name}/${file}`] = document;
    map.set(`/${name}/${file}`, encodeJson(document));
  }
  if (isConsolidated) map.set("/.zmetadata", encodeJson(catalogue));
  else map.delete("/.zmetadata");
  return map;
}

for (const [kind, [damage, reason]] of Object.entries(DAMAGES)) {
  for (const isConsolidated of [true, false]) {
    const where = isConsolidated ? "consolidated metadata" : "its own files";
    test(`a variable with ${kind} in ${where} is left out, and said to be`, async () => {
      const store = await damaged(damage, { isConsolidated });
      const ds = await zarr.openDataset(store);
      assert.deepEqual([ds.variableNames, await listed(ds, "good")], [["good"], [1, 2]]);
      assert.deepEqual(Object.keys(ds.omitted), ["odd"]);
      assert.match(ds.omitted.odd, reason);
      assert.match(String(ds), /Left out:\n {2}odd: /);
      assert.throws(() => ds.variable("odd"), reason);

      const target = new Map();
      await assert.rejects(ds.isel({ x: [0] }).save(target), /left out \["odd"\].*drop them/);
      assert.equal(target.size, 0);
      const opened = await zarr.openDataset(store, { drop: ["odd", "absent"] });
      for (const rest of [ds.drop("odd"), ds.pick("good"), opened]) {
        await rest.save(target, { overwrite: true });
        assert.deepEqual(
          await describe(await zarr.openDataset(target)),
          await describe(pair().drop("odd")),
        );
      }
    });
  }
}

test("a file that is not JSON stops no other variable, in either format", async () => {
  for (const [zarrFormat, key] of [
    [2, "/odd/.zattrs"],
    [3, "/odd/zarr.json"],
  ]) {
    const store = new Map();
    await pair().save(store, { zarrFormat });
    store.set(key, encodeJson('{"cut": '));
    const ds = await zarr.openDataset(store, { consolidated: false });
    assert.deepEqual([ds.variableNames, Object.keys(ds.omitted)], [["good"], ["odd"]]);
  }
});

test("a store's failure is no reason to leave a variable out", async () => {
  const store = spyStore();
  await pair().save(store);
  store.before = ({ key }) => assert.ok(!key.startsWith("/odd/"), "timed out");
  await refuses(zarr.openDataset(store, { consolidated: false }), "STORE_FAILED", /timed out/);
});

const [unknownCodec] = DAMAGES["an unknown codec"];

test("labels are not taken for positions where the coordinate was left out", async () => {
  const ds = await zarr.openDataset(await damaged(unknownCodec, { name: "x" }));
  for (const edited of [ds, ds.pick("good"), zarr.concat([pair(), ds], "x")]) {
    await refuses(edited.sel({ x: 1 }), "UNSUPPORTED", /coordinate "x" was left out.*in_house/);
  }
  assert.equal(await (await ds.drop("x").sel({ x: 1 })).variable("good").get(), 2);
});

test("a dataset with an odd variable takes new ones and regions, but is not lengthened", async () => {
  const store = await damaged(unknownCodec);
  const ds = await zarr.openDataset(store);
  await ds.assign({ twin: ds.variable("good") }).save(store, { mode: "add" });
  await pair().drop("good").rename({ odd: "good" }).save(store, { region: "auto" });
  const edited = await zarr.openDataset(store);
  assert.deepEqual(
    [await listed(edited, "good"), await listed(edited, "twin")],
    [
      [3, 4],
      [1, 2],
    ],
  );
  const more = pair([30, 40]).rename({ odd: "twin" });
  await refuses(more.save(store, { appendDim: "x" }), "UNSUPPORTED", /"odd" may have "x" too/);
});

async function characters(dimensionNames = ["site", "length"]) {
  const store = new Map();
  const group = await zarr.createGroup(store, { zarrFormat: 2 });
  const layout = { shape: [3, 4], chunks: [2, 3], dtype: "|S1", fillValue: null, dimensionNames };
  const array = await group.createArray("name", layout);
  await array.set(null, ["u", "p", "", "", "l", "o", "w", "", "d", "e", "e", "p"]);
  return { store, group };
}

test("characters are joined into strings, unless their dimension is anything else's", async () => {
  const { store, group } = await characters();
  const joined = { dims: ["site"], values: ["up", "low", "deep"] };
  const ds = await zarr.openDataset(store);
  assert.deepEqual((await describe(ds)).name, joined);
  assert.deepEqual((await ds.sel({ name: ["deep"] })).sizes, { site: 1 });
  const copy = new Map();
  await ds.save(copy);
  assert.deepEqual((await describe(await zarr.openDataset(copy))).name, joined);

  assert.deepEqual(
    (await zarr.openDataset(store, { decode: false })).variable("name").shape,
    [3, 4],
  );
  await group.createArray("weight", { shape: [4], dtype: "int8", dimensionNames: ["length"] });
  assert.deepEqual((await zarr.openDataset(store)).variable("name").shape, [3, 4]);
});

test("strings are appended to an array of characters, if they fit", async () => {
  const { store } = await characters();
  const sites = (data) => zarr.dataset({ variables: { name: { dims: ["site"], data } } });
  await sites(["sea", "é"]).save(store, { appendDim: "site" });
  await refuses(sites(["shallow"]).save(store, { appendDim: "site" }), "INVALID_VALUE", /"name"/);
  assert.deepEqual(await listed(await zarr.openDataset(store), "name"), [
    "up",
    "low",
    "deep",
    "sea",
    "é",
  ]);
});
