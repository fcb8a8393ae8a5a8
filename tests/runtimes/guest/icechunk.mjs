// Prints what the library finds in the Icechunk repository at a URL.
import { Repository } from "@earthmover/icechunk";
import { createFetchStorage } from "@earthmover/icechunk/fetch-storage";
import * as zarr from "zarr-wasm";

const valuesOf = async (array) => Array.from((await array.get()).data);

const repository = await Repository.open(createFetchStorage(process.argv[2]));
const { store } = await repository.readonlySession({ branch: "main" });
const { store: taggedStore } = await repository.readonlySession({ tag: "first" });

const group = await zarr.openGroup(store);
const rain = await group.openArray("rain");
const day = await (await zarr.openDataset(store)).sel({ time: "2024-01-03" });
const copy = await zarr.copy(store, new Map());

const found = {
  attrs: group.attrs,
  members: (await group.members()).map(({ name }) => name),
  inner: await valuesOf(await group.openArray("inner/a")),
  absent: await group.openArray("absent").catch((error) => error.code),
  element: await rain.get([25, 33]),
  whole: await valuesOf(rain),
  day: await valuesOf(day.variable("rain")),
  tagged: await valuesOf(await zarr.openArray(taggedStore, { path: "rain" })),
  copied: await valuesOf(await copy.openArray("rain")),
};
console.log(JSON.stringify(found));
