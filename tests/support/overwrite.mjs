// What the tests of overwriting share.
import fs from "node:fs";
import { dirname, join } from "node:path";
import * as zarr from "zarr-wasm";
import { tempFolder, values } from "./kit.mjs";

/** A path in a new folder, at which nothing exists yet. */
export const freshPath = (name = "out") => join(tempFolder(), name);

/** A dataset with a variable of these values under each name. */
export function datasetOf(data, names = ["v"]) {
  const variables = Object.fromEntries(names.map((name) => [name, { dims: ["x"], data }]));
  return zarr.dataset({ variables });
}

/** An array of these values, one to a chunk. */
export async function arrayOf(data, target = new Map(), options = {}) {
  const layout = { shape: [data.length], chunks: [1], dtype: "int32" };
  const array = await zarr.createArray(target, { ...layout, ...options });
  await array.set(null, data);
  return array;
}

export async function valuesAt(source, path) {
  return values(await zarr.openArray(source, { path }));
}

/** The values of each array at or below a node, by path. */
export async function contentOf(node, path = "") {
  if (node.kind === "array") return { [path]: await values(node) };
  const content = {};
  for (const { name } of await node.members()) {
    Object.assign(content, await contentOf(await node.open(name), `${path}/${name}`));
  }
  return content;
}

/** Writes a file for each relative path, which holds that path. */
export function writeFiles(folder, paths) {
  for (const path of paths) {
    fs.mkdirSync(dirname(join(folder, path)), { recursive: true });
    fs.writeFileSync(join(folder, path), path);
  }
}

/** The sorted paths of all files, folders and links in a folder. It follows no link. */
export function entriesIn(folder) {
  return fs
    .readdirSync(folder, { withFileTypes: true })
    .flatMap((entry) => {
      const below = entry.isDirectory() ? entriesIn(join(folder, entry.name)) : [];
      return [entry.name, ...below.map((path) => `${entry.name}/${path}`)];
    })
    .sort();
}

/** A store that passes keys on below `prefix`, and says nothing of where they lie. */
export function opaque(store, prefix = "") {
  return {
    get: (key) => store.get(prefix + key),
    set: (key, bytes) => store.set(prefix + key, bytes),
    delete: (key) => store.delete(prefix + key),
    async *list(start) {
      for await (const key of await store.list(prefix + start)) yield key.slice(prefix.length);
    },
  };
}
