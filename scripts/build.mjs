// Builds dist/: the wasm, the worker's script, the bundle and its type declarations, the command line and the viewer.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { thirdPartyLicences } from "./licences.mjs";
import { installPackages, localTool, root, run } from "./shell.mjs";

installPackages();
const { buildSync } = await import("esbuild");
const { buildCommandLine, buildViewer } = await import("./build-tools.mjs");
const { buildWasm } = await import("./build-wasm.mjs");

await buildWasm();

const common = { absWorkingDir: root, bundle: true, minify: true, target: "es2022" };
const [worker] = buildSync({
  ...common,
  entryPoints: ["js/engine/worker.ts"],
  format: "iife",
  write: false,
}).outputFiles;
writeFileSync(
  join(root, "js/generated/worker-source.js"),
  `export default ${JSON.stringify(worker?.text)};\n`,
);
writeFileSync(
  join(root, "js/generated/worker-source.d.ts"),
  "declare const source: string;\nexport default source;\n",
);

rmSync(join(root, "dist"), { recursive: true, force: true });
buildSync({
  ...common,
  entryPoints: ["js/index.ts"],
  format: "esm",
  splitting: true,
  outdir: "dist",
});
run(localTool("tsc"), ["-p", "tsconfig.json"]);

// The declarations refer to the bindings' own, which would otherwise ask users for a newer `lib`.
mkdirSync(join(root, "dist/types/generated"));
for (const name of ["write.d.ts", "views.d.ts"]) {
  const bindings = readFileSync(join(root, "js/generated", name), "utf8");
  writeFileSync(
    join(root, "dist/types/generated", name),
    bindings.replace(/^.*Symbol\.dispose.*\n/gm, ""),
  );
}
rmSync(join(root, "dist/types/cli"), { recursive: true });
const notices = thirdPartyLicences();
writeFileSync(join(root, "dist/THIRD-PARTY-LICENSES.txt"), notices);

await buildCommandLine();
await buildViewer(notices);
