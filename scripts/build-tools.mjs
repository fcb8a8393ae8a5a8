// Builds `zarr-wasm/bullmq`, the command line, and the viewer that it serves. They take the library
// from dist/, as its users do.
import { chmodSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { packageNotices, QUEUE_PEERS } from "./licences.mjs";
import { root } from "./shell.mjs";

/**
 * Leaves the package's other entries out of a bundle, which imports their files in dist/ instead.
 * @type {import("esbuild").Plugin}
 */
const withEntriesOfDist = {
  name: "with-entries-of-dist",
  setup({ onResolve }) {
    onResolve({ filter: /^((\.\.\/)+api\/index\.js|zarr-wasm)$/ }, () => ({
      path: "./node/index.js",
      external: true,
    }));
    onResolve({ filter: /^(\.\.\/)+bullmq\/index\.js$/ }, () => ({
      path: "./bullmq.js",
      external: true,
    }));
  },
};

/** @type {import("esbuild").BuildOptions} */
const FOR_NODE = {
  absWorkingDir: root,
  bundle: true,
  format: "esm",
  platform: "node",
  external: QUEUE_PEERS,
  plugins: [withEntriesOfDist],
};

export async function buildQueueEntry() {
  await build({ ...FOR_NODE, entryPoints: ["js/bullmq/index.ts"], outfile: "dist/bullmq.js" });
}

export async function buildCommandLine() {
  const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  await build({
    ...FOR_NODE,
    entryPoints: ["js/cli/main.ts"],
    outfile: "dist/cli.js",
    banner: { js: "#!/usr/bin/env node" },
    define: { VERSION: JSON.stringify(version) },
  });
  chmodSync(join(root, "dist/cli.js"), 0o755);
}

/**
 * When it is imported, uPlot gives `navigator.language` to `Intl`. That throws for the language
 * "C", which WebKit reports on Linux. `Intl`'s own default is always valid.
 * @type {import("esbuild").Plugin}
 */
const withDefaultLocale = {
  name: "with-default-locale",
  setup({ onLoad }) {
    onLoad({ filter: /[/\\]uPlot\.esm\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replace("nav.language", "undefined"),
    }));
  },
};

/**
 * dist/viewer is complete in itself, for any static host.
 * @param {string} libraryNotices
 */
export async function buildViewer(libraryNotices) {
  const outdir = join(root, "dist/viewer");
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: ["www/main.tsx", "www/main.css"],
    alias: { "zarr-wasm": "./dist/index.js" },
    // The library's optional peer. `zarr-wasm view` reads Parquet references on the server.
    external: ["hyparquet"],
    outdir,
    bundle: true,
    splitting: true,
    minify: true,
    format: "esm",
    metafile: true,
    plugins: [withDefaultLocale],
    // dist/ has bare imports of shared chunks, which have no side effect and are rightly dropped.
    logOverride: { "ignored-bare-import": "silent" },
  });
  for (const name of ["index.html", "icon.svg"]) {
    cpSync(join(root, "www", name), join(outdir, name));
  }
  writeFileSync(
    join(outdir, "THIRD-PARTY-LICENSES.txt"),
    `${packageNotices(metafile)}\n\n${libraryNotices}`,
  );
}
