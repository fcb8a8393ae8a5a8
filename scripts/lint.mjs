// Formatting, lints and types. `npm run lint -- --fix` formats instead of checking.
import { python } from "./python.mjs";
import { localTool, run } from "./shell.mjs";
import { TARGET, toolchain } from "./toolchain.mjs";

const fix = process.argv.includes("--fix");
const env = toolchain();

run("cargo", ["fmt", "--all", ...(fix ? [] : ["--check"])], env);
run("cargo", ["fmt", "--manifest-path", "fuzz/Cargo.toml", ...(fix ? [] : ["--check"])], env);
// The build also type-checks the library, whose generated declarations the rest needs.
await import("./build.mjs");
run(localTool("biome"), ["check", "--error-on-warnings", ...(fix ? ["--write"] : [])]);
for (const project of ["tsconfig.tools.json", "www"]) run(localTool("tsc"), ["-p", project]);
run(python(), ["-m", "ruff", "format", ...(fix ? [] : ["--check"])]);
run(python(), ["-m", "ruff", "check"]);
for (const options of [
  [],
  ["--target", TARGET, "--package", "bare"],
  ["--features", "encode,snappy,bz2,lzma,pcodec", "--lib", "--test", "core"],
  ["--target", TARGET, "--no-default-features", "--features", "wasm"],
  ["--target", TARGET, "--features", "wasm,wasm-views,encode", "--lib", "--test", "wasm"],
]) {
  run("cargo", ["clippy", "--locked", ...options, "--", "-D", "warnings"], env);
}
// Without libFuzzer itself, which takes a C++ compiler and is not needed to check the targets.
run(
  "cargo",
  [
    "clippy",
    "--manifest-path",
    "fuzz/Cargo.toml",
    "--target-dir",
    "target",
    "--no-default-features",
    "--",
    "-D",
    "warnings",
  ],
  env,
);
