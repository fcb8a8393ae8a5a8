// Formatting, lints, layers and types. `npm run lint -- --fix` formats instead of checking.
import { checkLineWidths } from "./lint/line-width.mjs";
import { clippyRuns, rustfmtRuns } from "./lint/rust.mjs";
import { python } from "./python.mjs";
import { localTool, root, run } from "./shell.mjs";
import { toolchain } from "./toolchain.mjs";

const fix = process.argv.includes("--fix");
const env = toolchain();

for (const args of rustfmtRuns({ fix })) run("cargo", args, env);

// The build also type-checks the library, whose generated declarations the rest needs.
await import("./build.mjs");
// biome.json has the rules on layers, cycles and lazy loading.
run(localTool("biome"), ["check", "--error-on-warnings", ...(fix ? ["--write"] : [])]);
for (const project of ["tsconfig.tools.json", "www"]) run(localTool("tsc"), ["-p", project]);

run(python(), ["-m", "ruff", "format", ...(fix ? [] : ["--check"])]);
run(python(), ["-m", "ruff", "check"]);

checkLineWidths(root);

const targetFolder = process.env.CARGO_TARGET_DIR ?? "target";
for (const args of clippyRuns({ targetFolder })) run("cargo", args, env);
