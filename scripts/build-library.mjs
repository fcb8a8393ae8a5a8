// Bundles the library into dist/, with the worker's script inside it and its declarations beside
// it.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { rolldown } from "rolldown";
import { pack, writeTextModule } from "./embed.mjs";
import { localTool, root, run } from "./shell.mjs";

const TARGET = "es2022";

/**
 * A worker is sent compiled modules, so it needs neither their text nor the glue of `read`.
 * @type {import("esbuild").Plugin}
 */
const withoutEmbeddedWasm = {
  name: "without-embedded-wasm",
  setup({ onLoad }) {
    onLoad({ filter: /[/\\]generated[/\\]\w+-wasm\.js$/ }, () => ({
      contents: 'export default "";',
    }));
    onLoad({ filter: /[/\\]generated[/\\]read-glue\.js$/ }, () => ({
      contents: "export default undefined;",
    }));
  },
};

/** The script is a string in the package, and never shows in a stack trace, so it is minified. */
async function buildWorkerSource() {
  const { outputFiles } = await build({
    absWorkingDir: root,
    bundle: true,
    target: TARGET,
    entryPoints: ["js/runtime/worker.ts"],
    format: "iife",
    minify: true,
    write: false,
    plugins: [withoutEmbeddedWasm],
  });
  const folder = join(root, "js/runtime/generated");
  mkdirSync(folder, { recursive: true });
  const { contents } = outputFiles[0];
  writeTextModule(join(folder, "worker-source"), pack(contents));
  writeTextModule(join(folder, "worker-source-plain"), Buffer.from(contents).toString("base64"));
}

function buildDeclarations() {
  run(localTool("tsc"), ["-p", "tsconfig.json"]);
  for (const folder of ["cli", "format"]) {
    rmSync(join(root, "dist/types", folder), { recursive: true });
  }
  // The declarations refer to those of the bindings, which must not ask users for a newer `lib`.
  const bindings = readFileSync(join(root, "js/core/generated/full.d.ts"), "utf8");
  const folder = join(root, "dist/types/core/generated");
  mkdirSync(folder);
  writeFileSync(join(folder, "full.d.ts"), bindings.replace(/^.*Symbol\.dispose.*\n/gm, ""));
}

/** What the entry needs at once compresses better as one file than as many. */
const LIBRARY_GROUP = { name: "library", tags: [/** @type {const} */ ("$initial")] };

/**
 * Swaps the compressed wasm and worker, and the code that unpacks them, for their plain forms. It
 * also swaps `read` for `node`, which has DEFLATE built in.
 * @type {import("rolldown").Plugin}
 */
const withPlainWasm = {
  name: "with-plain-wasm",
  resolveId(source, importer) {
    if (!/(-wasm|\/unpack|\/worker-source)\.js$/.test(source)) return null;
    const forNode = source.replace("/read-wasm", "/node-wasm");
    return this.resolve(forNode.replace(/\.js$/, "-plain.js"), importer);
  },
};

/**
 * For Cloudflare Workers: each wasm module becomes a file that the entry imports, and nothing is
 * compiled at run time. Nothing is downloaded there either, so `full` serves from the start.
 * @type {import("rolldown").Plugin}
 */
const withWasmFiles = {
  name: "with-wasm-files",
  // That `full` is imported both at once and lazily is as intended.
  onLog: (_level, { code }) => code !== "INEFFECTIVE_DYNAMIC_IMPORT",
  resolveId(source, importer) {
    if (source.endsWith(".wasm")) return { id: source, external: true };
    const swapped = source
      .replace(/\/read-(wasm|glue)\.js$/, "/full-$1.js")
      .replace(/\/unpack\.js$/, "/unpack-plain.js");
    if (swapped !== source) return this.resolve(swapped, importer);
    const isCompiler = source === "./compile.js" && /[/\\]core[/\\][^/\\]+$/.test(importer ?? "");
    return isCompiler ? this.resolve("./compile-workerd.js", importer) : null;
  },
  async load(id) {
    if (id === join(root, "js/base/workerd.ts")) return "export const IS_WORKERD = true;";
    if (id.endsWith("worker-source.js")) return 'export default "";';
    const name = /(\w+)-wasm\.js$/.exec(id)?.[1];
    if (!name) return null;
    const plain = await import(pathToFileURL(id.replace(/\.js$/, "-plain.js")).href);
    const source = Buffer.from(plain.default, "base64");
    this.emitFile({ type: "asset", fileName: `${name}.wasm`, source });
    return `import module from "./${name}.wasm"; export default module;`;
  },
};

/**
 * The library is not minified, so that stack traces and `console.log` show real names and short
 * lines. Rolldown bundles it, because esbuild renames a class that refers to itself.
 * @param {{ folder: string, plugins: import("rolldown").Plugin[] }} options
 */
async function buildEntry({ folder, plugins }) {
  const bundle = await rolldown({
    cwd: root,
    input: "js/api/index.ts",
    external: ["hyparquet"],
    plugins,
    transform: { target: TARGET },
    // The embedded wasm is one long line, which must stay out of the files that hold code.
    optimization: { inlineConst: false },
  });
  const wasmGroup = { name: "read-wasm", test: /(read|node|unpacker)-wasm/, priority: 1 };
  await bundle.write({
    dir: folder,
    // The declarations carry the documentation.
    comments: { legal: false, jsdoc: false, annotation: true },
    codeSplitting: { groups: [wasmGroup, LIBRARY_GROUP] },
  });
  await bundle.close();
}

/** For pages that have no bundler to minify the library. It shares the files of embedded code. */
async function buildMinifiedEntry() {
  const bundle = await rolldown({
    cwd: join(root, "dist"),
    input: "index.js",
    external: /-wasm-|worker-source-|^hyparquet$/,
  });
  await bundle.write({
    dir: ".",
    minify: { mangle: { keepNames: { class: true, function: false } } },
    // No bundler reads these files, so they need no marks of pure calls.
    comments: false,
    entryFileNames: "index.min.js",
    chunkFileNames: "[name].[hash].min.js",
    codeSplitting: { groups: [LIBRARY_GROUP] },
  });
  await bundle.close();
}

export async function buildLibrary() {
  await buildWorkerSource();
  rmSync(join(root, "dist"), { recursive: true, force: true });
  await buildEntry({ folder: "dist", plugins: [] });
  await buildEntry({ folder: "dist/node", plugins: [withPlainWasm] });
  await buildEntry({ folder: "dist/workerd", plugins: [withWasmFiles] });
  await buildMinifiedEntry();
  buildDeclarations();
}
