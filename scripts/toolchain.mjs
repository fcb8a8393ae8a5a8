// Finds or installs Rust with the wasm target, and the wasm-bindgen that matches the crate.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ask, root, run, toolCache, withPath } from "./shell.mjs";

export const TARGET = "wasm32-unknown-unknown";
/** conda-forge has no build of the target for 1.95. */
const CONDA_RUST = "1.96.0";

/** @param {NodeJS.ProcessEnv} env */
function hasTarget(env) {
  const libraries = ask("rustc", ["--print", "target-libdir", "--target", TARGET], env);
  return libraries !== undefined && existsSync(libraries);
}

function rust() {
  if (hasTarget(process.env)) return process.env;
  const prefix = join(toolCache, `rust-${CONDA_RUST}`);
  const cached = withPath(join(prefix, "bin"));
  if (hasTarget(cached)) return cached;
  if (ask("micromamba", ["--version"])) {
    const packages = [`rust=${CONDA_RUST}`, `rust-std-${TARGET}=${CONDA_RUST}`];
    run("micromamba", ["create", "-y", "-q", "-p", prefix, "-c", "conda-forge", ...packages]);
    return cached;
  }
  if (ask("rustup", ["target", "add", TARGET]) !== undefined) return process.env;
  throw new Error(
    `Building needs Rust with the ${TARGET} target. Install rustup or micromamba, then try again.`,
  );
}

/** The environment in which `cargo` and `wasm-bindgen` are the right ones. */
export function toolchain() {
  const version = /^wasm-bindgen = .*"=([\d.]+)"/m.exec(
    readFileSync(join(root, "Cargo.toml"), "utf8"),
  )?.[1];
  const prefix = join(toolCache, `wasm-bindgen-${version}`);
  const env = withPath(join(prefix, "bin"), rust());
  if (ask("wasm-bindgen", ["--version"], env) !== `wasm-bindgen ${version}`) {
    // Not `--locked`, with which it fails to resolve. Light optimisation halves the wait.
    const quick = { ...env, CARGO_PROFILE_RELEASE_OPT_LEVEL: "1" };
    run(
      "cargo",
      ["install", "wasm-bindgen-cli", "--version", `${version}`, "--root", prefix],
      quick,
    );
  }
  return env;
}
