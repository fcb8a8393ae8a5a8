// npm run fuzz -- [TARGET...] [--seconds N]. An input that fails is left in fuzz/artifacts.
import { readdirSync } from "node:fs";
import { join, parse } from "node:path";
import { parseArgs } from "node:util";
import { ask, root, run, toolCache, withPath } from "./shell.mjs";
import { toolchain } from "./toolchain.mjs";

/** Sanitizers need a nightly Rust. Bounds, overflow and debug assertions are checked without. */
const BUILD_OPTIONS = ["--sanitizer", "none", "--debug-assertions"];
/** libFuzzer's limits on each input. One that takes too long or too much memory is a failure. */
const INPUT_LIMITS = ["-timeout=10", "-malloc_limit_mb=256", "-max_len=4096"];

/** The environment in which `cargo fuzz` runs. It is installed on first use. */
function toolchainWithFuzzer() {
  const prefix = join(toolCache, "cargo-fuzz");
  const env = withPath(join(prefix, "bin"), toolchain());
  if (!ask("cargo", ["fuzz", "--version"], env)) {
    run("cargo", ["install", "--locked", "cargo-fuzz", "--root", prefix], env);
  }
  return env;
}

function allTargets() {
  return readdirSync(join(root, "fuzz/targets")).map((file) => parse(file).name);
}

const { values, positionals } = parseArgs({
  options: { seconds: { type: "string", default: "300" } },
  allowPositionals: true,
});
const targets = positionals.length > 0 ? positionals : allTargets();
const limits = [`-max_total_time=${values.seconds}`, ...INPUT_LIMITS];
const env = toolchainWithFuzzer();

// The crate's own encoders write the first inputs.
run("cargo", ["run", "--quiet", "--manifest-path", "fuzz/Cargo.toml", "--bin", "seeds"], env);
for (const target of targets) {
  run("cargo", ["fuzz", "run", ...BUILD_OPTIONS, target, "--", ...limits], env);
}
