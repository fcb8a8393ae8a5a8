// Builds dist/: the wasm, the worker's script, the bundle and its type declarations.
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { installPackages, localTool, root, run } from "./shell.mjs";

installPackages();
const { buildSync } = await import("esbuild");
const { buildWasm } = await import("./build-wasm.mjs");

await buildWasm();

const common = { absWorkingDir: root, bundle: true, minify: true, target: "es2022" };
const [worker] = buildSync({ ...common, entryPoints: ["js/engine/worker.ts"], format: "iife", write: false }).outputFiles;
writeFileSync(join(root, "js/generated/worker-source.js"), `export default ${JSON.stringify(worker?.text)};\n`);
writeFileSync(join(root, "js/generated/worker-source.d.ts"), "declare const source: string;\nexport default source;\n");

rmSync(join(root, "dist"), { recursive: true, force: true });
buildSync({ ...common, entryPoints: ["js/index.ts"], format: "esm", splitting: true, outdir: "dist" });
run(localTool("tsc"), ["-p", "tsconfig.json"]);
