// Finds or installs Rust with the wasm target, and the tools of wasm-bindgen that match the crate.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ask, root, run, runAsync, toolCache, withPath } from "./shell.mjs";

export const TARGET = "wasm32-unknown-unknown";
/** conda-forge has no build of the target for 1.95. */
const CONDA_RUST = "1.96.0";

/** @param {NodeJS.ProcessEnv} env */
function hasTarget(env) {
  const libraries = ask("rustc", ["--print", "target-libdir", "--target", TARGET], env);
  return libraries !== undefined && existsSync(libraries);
}

/** The environment in which `cargo` can build for wasm. */
export function toolchain() {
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

function bindgenVersion() {
  const manifest = readFileSync(join(root, "Cargo.toml"), "utf8");
  return `${/^wasm-bindgen = .*"=([\d.]+)"/m.exec(manifest)?.[1]}`;
}

/** The generator and the test runner are compiled in one folder, as they share many crates. */
function bindgenTargetFolder() {
  return join(toolCache, `bindgen-${bindgenVersion()}`, "target");
}

/**
 * The path of the program in scripts/bindgen, which is built on first use.
 * @param {NodeJS.ProcessEnv} env
 */
export async function bindgenProgram(env) {
  const prefix = join(toolCache, `bindgen-${bindgenVersion()}`);
  const program = join(prefix, "bin", "zarr-wasm-bindgen");
  if (!existsSync(program)) {
    const source = ["--path", "scripts/bindgen", "--target-dir", bindgenTargetFolder()];
    await runAsync("cargo", ["install", "--locked", "--debug", ...source, "--root", prefix], env);
  }
  return program;
}

/** The environment in which `cargo test` can run tests in wasm. */
export function toolchainWithTestRunner() {
  const version = bindgenVersion();
  const prefix = join(toolCache, `wasm-bindgen-${version}`);
  const env = withPath(join(prefix, "bin"), toolchain());
  if (ask("wasm-bindgen", ["--version"], env) !== `wasm-bindgen ${version}`) {
    // Not `--locked`, with which it fails to resolve. It runs briefly, so it is not optimised.
    const options = ["--debug", "--version", version, "--root", prefix];
    // Its only default feature is TLS, for remote browsers. The tests run in Node.
    run("cargo", ["install", "wasm-bindgen-cli", "--no-default-features", ...options], {
      ...env,
      CARGO_TARGET_DIR: bindgenTargetFolder(),
      // As in scripts/bindgen/Cargo.toml, or nothing would be shared.
      CARGO_PROFILE_DEV_DEBUG: "false",
      CARGO_PROFILE_DEV_DEBUG_ASSERTIONS: "false",
    });
  }
  return env;
}
