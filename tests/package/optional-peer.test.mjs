// The installed package with and without hyparquet, in Node, in each bundler and in none.
import assert from "node:assert/strict";
import { cpSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";
import * as esbuild from "esbuild";
import * as vite from "vite";
import webpack from "webpack";
import { launchChromium } from "../../scripts/chromium.mjs";
import { root } from "../../scripts/shell.mjs";
import { encodeJson } from "../support/kit.mjs";
import { onDisk, serve, serveDuring } from "../support/server.mjs";
import { installPackage } from "./installed.mjs";

const ABSENT = /^UNSUPPORTED.*npm install hyparquet/;
/** The one record is no Parquet, which only hyparquet can find out. */
const LOADED = /^INVALID_METADATA.*cannot be read as Parquet: parquet/;
const SCRIPT_TAG = '<script type="module" src="reader.js"></script>';

const zarray = { zarr_format: 2, shape: [1], chunks: [1], dtype: "|u1" };
const data = await serve(
  new Map([
    ["/a.parq/.zmetadata", encodeJson({ metadata: { "v/.zarray": zarray }, record_size: 1 })],
    ["/a.parq/v/refs.0.parq", Buffer.from("not Parquet at all")],
  ]),
);
const { app, inApp } = await installPackage();
const browser = await launchChromium();
after(() => Promise.all([browser.close(), data.close()]));

function prepareApp({ isInstalled, isPassed = false }) {
  const folder = join(app, "node_modules/hyparquet");
  rmSync(folder, { recursive: true, force: true });
  if (isInstalled) cpSync(join(root, "node_modules/hyparquet"), folder, { recursive: true });
  const script = `
    import * as zarr from "zarr-wasm";
    async function read() {
      const options = ${isPassed ? '{ hyparquet: await import("hyparquet") }' : "{}"};
      const store = new zarr.ReferenceStore("${data.url}/a.parq", options);
      await (await zarr.openArray(store, { path: "v" })).get();
    }
    globalThis.outcome = read().catch((error) => error.code + ": " + error.message);
    globalThis.outcome.then(console.log);`;
  writeFileSync(join(app, "reader.js"), script);
  writeFileSync(join(app, "index.html"), SCRIPT_TAG);
}

async function outcomeAt(url) {
  const tab = await browser.newPage();
  await tab.goto(`${url}/index.html`);
  await tab.waitForFunction(() => "outcome" in globalThis);
  return tab.evaluate(() => globalThis.outcome).finally(() => tab.close());
}

async function outcomeIn(t, folder, page) {
  if (page) writeFileSync(join(folder, "index.html"), page);
  return outcomeAt((await serveDuring(t, onDisk({ "/": folder }))).url);
}

function viteOptions(warnings) {
  const note = (message) => warnings.push(message);
  const customLogger = { ...vite.createLogger("silent"), warn: note, warnOnce: note, error: note };
  return { root: app, customLogger, logLevel: "warn" };
}

/** Each runs the app, and adds the warnings of its build to a list. */
const RUNNERS = {
  Node: () => inApp(process.execPath, "reader.js"),
  async esbuild(t, warnings) {
    const outdir = join(app, "esbuild");
    const options = { bundle: true, splitting: true, format: "esm", logLevel: "silent" };
    const built = await esbuild.build({
      entryPoints: [join(app, "reader.js")],
      outdir,
      ...options,
    });
    warnings.push(...built.warnings.map(({ text }) => text));
    return outcomeIn(t, outdir, SCRIPT_TAG);
  },
  async "a Vite build"(t, warnings) {
    await vite.build({ ...viteOptions(warnings), build: { outDir: "vite" } });
    return outcomeIn(t, join(app, "vite"));
  },
  async "Vite's dev server"(t, warnings) {
    const options = { server: { host: "127.0.0.1", port: 0 }, optimizeDeps: { force: true } };
    const server = await vite.createServer({ ...viteOptions(warnings), ...options });
    t.after(() => server.close());
    const { resolvedUrls } = await server.listen();
    return outcomeAt(resolvedUrls.local[0].slice(0, -1));
  },
  async webpack(t, warnings) {
    const output = { path: join(app, "webpack"), filename: "reader.js" };
    const options = { mode: "development", context: app, entry: "./reader.js", output };
    const { compilation } = await promisify(webpack)(options);
    warnings.push(...[...compilation.errors, ...compilation.warnings].map(String));
    return outcomeIn(t, output.path, '<script src="reader.js"></script>');
  },
  "a page with an import map"(t) {
    const imports = {
      "zarr-wasm": "/node_modules/zarr-wasm/dist/index.min.js",
      hyparquet: "/node_modules/hyparquet/src/index.js",
    };
    const importMap = `<script type="importmap">${JSON.stringify({ imports })}</script>`;
    return outcomeIn(t, app, importMap + SCRIPT_TAG);
  },
};

for (const [name, run] of Object.entries(RUNNERS)) {
  for (const isInstalled of [false, true]) {
    const behaviour = isInstalled ? "is loaded for Parquet" : "is asked for, with no build warning";
    test(`in ${name}, hyparquet ${behaviour}`, async (t) => {
      prepareApp({ isInstalled, isPassed: isInstalled && name === "webpack" });
      const warnings = [];
      assert.match(await run(t, warnings), isInstalled ? LOADED : ABSENT);
      assert.deepEqual(
        warnings.filter((warning) => warning.includes("hyparquet")),
        [],
      );
    });
  }
}
