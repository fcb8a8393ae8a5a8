// npm run fuzz -- [TARGET...] [--seconds N]. An input that fails is left in fuzz/artifacts.
import { readdirSync } from "node:fs";
import { join, parse } from "node:path";
import { parseArgs } from "node:util";
import { ask, root, run, toolCache, withPath } from "./shell.mjs";
import { toolchain } from "./toolchain.mjs";

const { values, positionals } = parseArgs({
  options: { seconds: { type: "string", default: "300" } },
  allowPositionals: true,
});
const prefix = join(toolCache, "cargo-fuzz");
const env = withPath(join(prefix, "bin"), toolchain());
if (!ask("cargo", ["fuzz", "--version"], env))
  run("cargo", ["install", "cargo-fuzz", "--root", prefix], env);

run("cargo", ["run", "--quiet", "--manifest-path", "fuzz/Cargo.toml", "--bin", "seeds"], env);
const all = readdirSync(join(root, "fuzz/targets")).map((name) => parse(name).name);
for (const target of positionals.length > 0 ? positionals : all) {
  // Sanitizers need a nightly Rust. Without one, bounds, overflow and debug assertions are still checked.
  const limits = [
    `-max_total_time=${values.seconds}`,
    "-timeout=10",
    "-malloc_limit_mb=256",
    "-max_len=4096",
  ];
  run(
    "cargo",
    ["fuzz", "run", "--sanitizer", "none", "--debug-assertions", target, "--", ...limits],
    env,
  );
}
