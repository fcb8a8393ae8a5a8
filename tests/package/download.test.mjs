// What a page downloads of the installed package.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import * as esbuild from "esbuild";
import * as zarr from "zarr-wasm";
import { launchChromium } from "../../scripts/chromium.mjs";
import { counting } from "../support/kit.mjs";
import { onDisk, serveDuring } from "../support/server.mjs";
import { installPackage } from "./installed.mjs";

const MOST_BYTES = 260_000;
const MOST_BYTES_WITH_DATASETS = 900_000;
/** Large enough for workers to start, so that their script is counted too. */
const LENGTH = 1 << 22;

const { app, dist } = await installPackage();
const browser = await launchChromium();
after(() => browser.close());

const site = new Map();
for (const path of ["blosc", "zstd"]) {
  await counting(
    { path, shape: [LENGTH], chunks: [LENGTH / 2], compressor: path, dimensionNames: ["x"] },
    site,
  );
}
await (await zarr.openGroup(site)).consolidate();
const page = '<!doctype html><script type="module" src="reader.js"></script>';
site.set("/index.html", Buffer.from(page));

function readerImporting(library) {
  return `
    import { openArray } from "${library}";
    const lastOf = async (name) => (await (await openArray(name)).get()).data.at(-1);
    globalThis.outcome = Promise.all([lastOf("blosc"), lastOf("zstd")]);`;
}

/** Runs the page with its scripts taken from `scripts`, and adds up those that it fetched. */
async function expectSmallDownload(t, scripts, mostBytes = MOST_BYTES) {
  const files = { get: (key) => site.get(key) ?? scripts.get(key) };
  const server = await serveDuring(t, files);
  const tab = await browser.newPage();
  await tab.goto(`${server.url}/index.html`);
  await tab.waitForFunction(() => "outcome" in globalThis);
  assert.deepEqual(await tab.evaluate(() => globalThis.outcome), [LENGTH - 1, LENGTH - 1]);
  await tab.close();

  const keys = server.log.map(({ key }) => key).filter((key) => key.endsWith(".js"));
  const bytes = keys.reduce((sum, key) => sum + gzipSync(files.get(key)).length, 0);
  t.diagnostic(`${(bytes / 1000).toFixed(1)} KB gzipped in ${keys.length} files`);
  assert.ok(keys.some((key) => key.includes("worker")));
  assert.ok(bytes <= mostBytes, `${bytes} bytes`);
}

test("a page that reads Blosc and zstd downloads at most 260 KB gzipped, with no bundler", (t) => {
  const reader = Buffer.from(readerImporting("./index.min.js"));
  const library = onDisk({ "/": dist });
  return expectSmallDownload(t, {
    get: (key) => (key === "/reader.js" ? reader : library.get(key)),
  });
});

test("a page that reads Blosc and zstd downloads at most 260 KB gzipped, bundled", async (t) => {
  writeFileSync(join(app, "reader.js"), readerImporting("zarr-wasm"));
  await esbuild.build({
    absWorkingDir: app,
    entryPoints: ["reader.js"],
    bundle: true,
    splitting: true,
    minify: true,
    format: "esm",
    outdir: "reader",
  });
  await expectSmallDownload(t, onDisk({ "/": join(app, "reader") }));
});

test("a page that reads the same through a dataset downloads at most 900 KB gzipped", (t) => {
  const reader = Buffer.from(`
    import { openDataset } from "./index.min.js";
    const dataset = await openDataset(".");
    const lastOf = async (name) => (await dataset.variable(name).get()).data.at(-1);
    globalThis.outcome = Promise.all([lastOf("blosc"), lastOf("zstd")]);`);
  const library = onDisk({ "/": dist });
  const scripts = { get: (key) => (key === "/reader.js" ? reader : library.get(key)) };
  return expectSmallDownload(t, scripts, MOST_BYTES_WITH_DATASETS);
});
