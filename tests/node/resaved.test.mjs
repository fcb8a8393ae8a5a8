// Metadata as editors and Windows leave it, and sources as people type them.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import * as zarr from "zarr-wasm";
import {
  count,
  counting,
  decodeText,
  isChunk,
  refuses,
  tempFolder,
  values,
} from "../support/kit.mjs";
import { onDisk, serveDuring } from "../support/server.mjs";

const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const HARMLESS = {
  "with CRLF and tabs": (text) => Buffer.from(text.replaceAll("\n", "\r\n").replace(/^ +/gm, "\t")),
  "with CR alone": (text) => Buffer.from(text.replaceAll("\n", "\r")),
  "with a byte order mark": (text) => Buffer.from(`\ufeff${text}`),
  "with blank lines around it": (text) => Buffer.from(`\n\n${text}\r\n\r\n`),
  "on one line, with escapes": (text) =>
    Buffer.from(JSON.stringify(JSON.parse(text)).replaceAll("°", "\\u00b0").replaceAll("/", "\\/")),
  "as UTF-16": utf16,
  "as big-endian UTF-16": (text) => utf16(text).swap16(),
};
const HARMFUL = [
  [
    (text) => Buffer.from(text.replace("{", '{"é": {"must_understand": false},'), "latin1"),
    /UTF-8/,
  ],
  [(text) => Buffer.from(text, "utf16le"), /UTF-8/],
  [(text) => Buffer.from(text.replace(/\s*}\s*$/, ",}")), /JSON/],
  [(text) => Buffer.from(`// note\n${text}`), /JSON/],
  [(text) => Buffer.from(text.replace('"', "“")), /JSON/],
  [() => Buffer.alloc(0), /JSON/],
];

/** Each metadata file's text, and what opens the array with other bytes in its place. */
async function documents() {
  const found = [];
  for (const zarrFormat of [2, 3]) {
    const { store } = await counting(
      { path: "a", shape: [3], attrs: { units: "°C" }, zarrFormat },
      new Map(),
    );
    const plain = new Map(store);
    await (await zarr.openGroup(store)).consolidate();
    const open = async (source) => (await zarr.openGroup(source)).openArray("a");
    for (const [key, bytes] of [...plain].filter(([key]) => key.startsWith("/a/") && !isChunk(key)))
      found.push([
        key.slice(3),
        decodeText(bytes),
        (other) => open(new Map(plain).set(key, other)),
      ]);
    const key = zarrFormat === 2 ? "/.zmetadata" : "/zarr.json";
    found.push([
      key.slice(1),
      decodeText(store.get(key)),
      (other) => open(new Map(store).set(key, other)),
    ]);
    const refs = [...plain].map(([key, bytes]) => [
      key.slice(1),
      isChunk(key) ? `base64:${Buffer.from(bytes).toString("base64")}` : decodeText(bytes),
    ]);
    found.push([
      "references",
      JSON.stringify({ version: 1, refs: Object.fromEntries(refs) }, null, 1),
      (other) => open(new zarr.ReferenceStore(other)),
    ]);
  }
  return found;
}

test("metadata and references that an editor has saved again read the same", async () => {
  for (const [name, text, open] of await documents()) {
    for (const [how, resave] of Object.entries(HARMLESS)) {
      const array = await open(resave(text));
      assert.deepEqual(
        [await values(array), array.attrs.units],
        [[...count(3)], "°C"],
        `${name} ${how}`,
      );
    }
  }
});

test("those that are no longer JSON fail, naming the file and the cause", async () => {
  for (const [name, text, open] of await documents())
    for (const [resave, cause] of HARMFUL)
      await refuses(open(resave(text)), "INVALID_METADATA", new RegExp(`${name}.*${cause.source}`));
});

test("a source may end in a slash, or in its metadata file", async (t) => {
  const folder = tempFolder();
  for (const zarrFormat of [2, 3])
    await counting({ shape: [3], zarrFormat }, join(folder, `my data ${zarrFormat}.zarr`));
  const server = await serveDuring(t, onDisk({ "/": folder }));
  for (const base of [folder, pathToFileURL(folder).href, server.url]) {
    for (const end of [
      "3.zarr/",
      "3.zarr//",
      "3.zarr/zarr.json",
      "2.zarr/.zarray",
      "2.zarr/.zattrs",
    ])
      assert.deepEqual(
        await values(await zarr.openArray(`${base}/my data ${end}`)),
        [0, 1, 2],
        base + end,
      );
  }
  assert.deepEqual(
    await values(await zarr.openArray(folder, { path: "\\my data 3.zarr\\" })),
    [0, 1, 2],
  );
});
