// Reads and writes fixtures: JSON, compressed with Brotli, in which a store maps keys to base64.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { brotliCompressSync, brotliDecompressSync } from "node:zlib";

const FOLDER = fileURLToPath(new URL("fixtures", import.meta.url));

/** The versions that have fixtures. */
export function releases() {
  return readdirSync(FOLDER).filter((name) => /^\d/.test(name));
}

/** Gives a fresh copy each time, in which every store is a Map from keys to bytes. */
export function readFixture(release, name) {
  const json = brotliDecompressSync(readFileSync(join(FOLDER, release, `${name}.json.br`)));
  return JSON.parse(json, (_, value) => (value?.base64ByKey ? toStore(value.base64ByKey) : value));
}

/** Every Map in `fixture` is taken to be a store. */
export function writeFixture(release, name, fixture) {
  const replacer = (_, value) => (value instanceof Map ? { base64ByKey: toBase64(value) } : value);
  const json = JSON.stringify(fixture, replacer, 2);
  mkdirSync(join(FOLDER, release), { recursive: true });
  writeFileSync(join(FOLDER, release, `${name}.json.br`), brotliCompressSync(json));
}

function toStore(base64ByKey) {
  const decode = ([key, base64]) => [key, new Uint8Array(Buffer.from(base64, "base64"))];
  return new Map(Object.entries(base64ByKey).map(decode));
}

function toBase64(store) {
  const keys = [...store.keys()].sort();
  const encode = (key) => [key, Buffer.from(store.get(key)).toString("base64")];
  return Object.fromEntries(keys.map(encode));
}
