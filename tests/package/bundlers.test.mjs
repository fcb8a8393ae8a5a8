// The installed package in a browser, by way of each bundler and of none.
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";
import * as esbuild from "esbuild";
import * as vite from "vite";
import webpack from "webpack";
import { launchChromium } from "../../scripts/chromium.mjs";
import { onDisk, serveDuring } from "../support/server.mjs";
import { EXERCISED, installPackage } from "./installed.mjs";

const MODULE_SCRIPT = '<script type="module" src="main.js"></script>';
/** app/main.js exercises the library on the page and in a worker, and then a codec's module. */
const MAIN_OUTCOME = [EXERCISED, EXERCISED, true];

const { app, dist } = await installPackage();
const browser = await launchChromium();
after(() => browser.close());

function pageWith(...tags) {
  return Buffer.from(`<!doctype html>${tags.join("")}`);
}

/** Opens a page, and waits for what its script puts in `globalThis.outcome`. */
async function outcomeAt(url) {
  const tab = await browser.newPage();
  await tab.goto(url);
  await tab.waitForFunction(() => "outcome" in globalThis);
  return tab.evaluate(() => globalThis.outcome).finally(() => tab.close());
}

/** Serves a bundler's output. `scriptTag` is for one that writes no page itself. */
async function expectBuildWorks(t, { folder, scriptTag }) {
  if (scriptTag) writeFileSync(join(app, folder, "index.html"), pageWith(scriptTag));
  const server = await serveDuring(t, onDisk({ "/": join(app, folder) }));
  assert.deepEqual(await outcomeAt(`${server.url}/index.html`), MAIN_OUTCOME);
}

test("it works in Vite's dev server", async (t) => {
  const server = await vite.createServer({
    root: app,
    logLevel: "error",
    server: { host: "127.0.0.1", port: 0 },
  });
  t.after(() => server.close());
  const { resolvedUrls } = await server.listen();
  assert.deepEqual(await outcomeAt(resolvedUrls.local[0]), MAIN_OUTCOME);
});

test("it works in a Vite build", async (t) => {
  await vite.build({ root: app, logLevel: "error", build: { outDir: "vite" } });
  await expectBuildWorks(t, { folder: "vite" });
});

test("it works in webpack 5", async (t) => {
  const stats = await promisify(webpack)({
    mode: "production",
    context: app,
    entry: "./main.js",
    output: { path: join(app, "webpack") },
  });
  assert.deepEqual(stats.compilation.errors, []);
  // The library's `import(url)` is not for webpack to resolve.
  assert.doesNotMatch(stats.compilation.warnings.join(), /Critical dependency/);
  await expectBuildWorks(t, { folder: "webpack", scriptTag: '<script src="main.js"></script>' });
});

test("it works in esbuild", async (t) => {
  await esbuild.build({
    absWorkingDir: app,
    entryPoints: ["main.js", "worker.js", "thread-codec.js"],
    bundle: true,
    format: "esm",
    outdir: "esbuild",
  });
  await expectBuildWorks(t, { folder: "esbuild", scriptTag: MODULE_SCRIPT });
});

test("it works as a plain module from another origin, under the documented CSP", async (t) => {
  const cdn = await serveDuring(t, onDisk({ "/": dist }));
  const script = [
    readFileSync(join(app, "exercise.js"), "utf8").replace("zarr-wasm", `${cdn.url}/index.js`),
    "globalThis.outcome = exercise(Worker);",
  ].join("\n");
  const policy = [
    "default-src 'none'",
    `script-src 'self' ${cdn.url} 'wasm-unsafe-eval'`,
    "worker-src blob:",
  ].join("; ");
  const policyTag = `<meta http-equiv="Content-Security-Policy" content="${policy}">`;
  const files = new Map([
    ["/index.html", pageWith(policyTag, MODULE_SCRIPT)],
    ["/main.js", Buffer.from(script)],
  ]);
  const site = await serveDuring(t, files);
  assert.deepEqual(await outcomeAt(`${site.url}/index.html`), EXERCISED);
});

const ZARRITA_ALIAS = { zarrita: "zarr-wasm/zarrita" };
const ZARRITA_SCRIPT = '<script type="module" src="zarrita.js"></script>';
const ZARRITA_OUTCOME = { values: [0, 7, 7], sharesLibrary: true };

async function expectZarritaWorks(t, mounts, ...tags) {
  const files = onDisk(mounts);
  const page = pageWith(...tags, ZARRITA_SCRIPT);
  const server = await serveDuring(t, {
    get: (key) => (key === "/index.html" ? page : files.get(key)),
  });
  assert.deepEqual(await outcomeAt(`${server.url}/index.html`), ZARRITA_OUTCOME);
}

test("an alias for zarrita works in Vite's dev server", async (t) => {
  writeFileSync(join(app, "zarrita.html"), pageWith(ZARRITA_SCRIPT));
  const server = await vite.createServer({
    root: app,
    logLevel: "error",
    resolve: { alias: ZARRITA_ALIAS },
    server: { host: "127.0.0.1", port: 0 },
  });
  t.after(() => server.close());
  const { resolvedUrls } = await server.listen();
  assert.deepEqual(await outcomeAt(`${resolvedUrls.local[0]}zarrita.html`), ZARRITA_OUTCOME);
});

test("an alias for zarrita works in webpack 5", async (t) => {
  const path = join(app, "webpack-zarrita");
  const stats = await promisify(webpack)({
    mode: "none",
    context: app,
    entry: "./zarrita.js",
    resolve: { alias: ZARRITA_ALIAS },
    output: { path, filename: "zarrita.js", publicPath: "/" },
  });
  assert.deepEqual(stats.compilation.errors, []);
  await expectZarritaWorks(t, { "/": path });
});

test("an import map for zarrita works with no bundler", (t) => {
  const imports = { "zarr-wasm": "/dist/index.min.js", zarrita: "/dist/zarrita.min.js" };
  const importMap = `<script type="importmap">${JSON.stringify({ imports })}</script>`;
  return expectZarritaWorks(t, { "/dist/": dist, "/": app }, importMap);
});

test("the entry for zarrita takes the library of its own environment", async () => {
  for (const condition of ["node", "workerd"]) {
    const { metafile } = await esbuild.build({
      absWorkingDir: app,
      entryPoints: ["zarrita.js"],
      alias: ZARRITA_ALIAS,
      conditions: [condition],
      external: ["*.wasm"],
      bundle: true,
      format: "esm",
      metafile: true,
      write: false,
    });
    const entries = Object.keys(metafile.inputs).filter((file) =>
      /\/(index|zarrita)\.js$/.test(file),
    );
    const folder = `node_modules/zarr-wasm/dist/${condition}`;
    assert.deepEqual(entries.sort(), [`${folder}/index.js`, `${folder}/zarrita.js`]);
  }
});
