// Bundles the library into dist/, with the worker's script inside it and its declarations beside
// it.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { localTool, root, run } from "./shell.mjs";

const COMMON = { absWorkingDir: root, bundle: true, target: "es2022" };

/**
 * A worker is sent compiled modules, so it needs neither their text nor the code that unpacks it.
 * @type {import("esbuild").Plugin}
 */
const withoutEmbeddedWasm = {
  name: "without-embedded-wasm",
  setup({ onLoad }) {
    onLoad({ filter: /[/\\]generated[/\\]\w+-wasm\.js$/ }, () => ({
      contents: 'export default "";',
    }));
    onLoad({ filter: /[/\\]fflate[/\\]/ }, () => ({
      contents: "export const gunzipSync = undefined;",
    }));
  },
};

/** The script is a string in the package, and never shows in a stack trace, so it is minified. */
async function buildWorkerSource() {
  const { outputFiles } = await build({
    ...COMMON,
    entryPoints: ["js/runtime/worker.ts"],
    format: "iife",
    minify: true,
    write: false,
    plugins: [withoutEmbeddedWasm],
  });
  const folder = join(root, "js/runtime/generated");
  mkdirSync(folder, { recursive: true });
  const source = JSON.stringify(outputFiles[0]?.text);
  writeFileSync(join(folder, "worker-source.js"), `export default ${source};\n`);
  writeFileSync(
    join(folder, "worker-source.d.ts"),
    "declare const source: string;\nexport default source;\n",
  );
}

function buildDeclarations() {
  run(localTool("tsc"), ["-p", "tsconfig.json"]);
  rmSync(join(root, "dist/types/cli"), { recursive: true });
  // The declarations refer to those of the bindings, which must not ask users for a newer `lib`.
  const bindings = readFileSync(join(root, "js/core/generated/full.d.ts"), "utf8");
  const folder = join(root, "dist/types/core/generated");
  mkdirSync(folder);
  writeFileSync(join(folder, "full.d.ts"), bindings.replace(/^.*Symbol\.dispose.*\n/gm, ""));
}

/** It is not minified, so that stack traces and `console.log` show real names and short lines. */
export async function buildLibrary() {
  await buildWorkerSource();
  rmSync(join(root, "dist"), { recursive: true, force: true });
  await build({
    ...COMMON,
    entryPoints: ["js/api/index.ts"],
    format: "esm",
    splitting: true,
    outdir: "dist",
  });
  buildDeclarations();
}
