// What a bundled page downloads to read Blosc and zstd data, with zarrita and with zarr-wasm.
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";
import { launchWholeChromium } from "../scripts/chromium.mjs";
import { root } from "../scripts/shell.mjs";
import { printTable } from "./report.mjs";
import { startServer } from "./server.mjs";
import { workloadFolder } from "./workloads.mjs";

const STORES = ["field-blosc-lz4.zarr", "field-zstd.zarr"];
const bundleFolder = join(root, ".cache", "download");

/** For each library, a module whose `read` reads a whole array. */
const READERS = {
  zarrita: `
    import { FetchStore, get, open } from "zarrita";
    export const read = async (url) => get(await open(new FetchStore(url), { kind: "array" }));`,
  "zarr-wasm": `
    import { openArray } from "zarr-wasm";
    export const read = async (url) => (await openArray(url)).get();`,
};

/** @param {string} contents */
function bundle(contents) {
  rmSync(bundleFolder, { recursive: true, force: true });
  return build({
    stdin: { contents, resolveDir: root },
    bundle: true,
    splitting: true,
    minify: true,
    format: "esm",
    entryNames: "reader",
    outdir: bundleFolder,
  });
}

/** The paths of the scripts that Chromium fetches while the bundle reads each store. */
async function fetchedScripts() {
  const server = await startServer(bundleFolder, { "/data/": workloadFolder });
  const browser = await launchWholeChromium();
  try {
    const page = await browser.newPage();
    /** @type {string[]} */
    const paths = [];
    page.on("request", (request) => paths.push(new URL(request.url()).pathname));
    await page.goto(server.url);
    for (const store of STORES) {
      const url = JSON.stringify(`${server.url}data/${store}`);
      await page.evaluate(`import("/reader.js").then(({ read }) => read(${url})).then(() => {})`);
    }
    return paths.filter((path) => path.endsWith(".js"));
  } finally {
    await browser.close();
    server.stop();
  }
}

/** Prints the gzipped size of the scripts that each library's page fetches. */
export async function downloadSection() {
  const sizes = [];
  for (const reader of Object.values(READERS)) {
    await bundle(reader);
    const scripts = (await fetchedScripts()).map((path) => readFileSync(join(bundleFolder, path)));
    const bytes = scripts.reduce((sum, script) => sum + gzipSync(script).length, 0);
    sizes.push(`${(bytes / 1000).toFixed(0)} KB`);
  }
  const heading = ["", ...Object.keys(READERS)];
  printTable("The gzipped download of a bundled page", heading, [["Blosc and zstd", ...sizes]]);
}
