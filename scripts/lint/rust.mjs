// The arguments of each run of cargo that checks the Rust code.
import { TARGET } from "../toolchain.mjs";

const PLUGINS = ["bz2", "lzma", "pcodec", "json2", "categorize"];
/** These are features of the plug-ins only. */
const IMAGE_PLUGINS = ["jpeg", "jpeg2k", "jpegxl", "png"];
const FOR_WASM = ["--locked", "--target", TARGET];

/** The workspace, and the two crates that lie outside it. */
const MANIFESTS = ["Cargo.toml", "fuzz/Cargo.toml", "scripts/bindgen/Cargo.toml"];

/** Clippy sees only the code that a set of features turns on, so each set has a run of its own. */
const CLIPPY_OPTIONS = [
  ["--locked"],
  ["--locked", "--features", `encode,snappy,${PLUGINS.join()}`, "--lib", "--test", "core"],
  [...FOR_WASM, "--package", "bare"],
  [...FOR_WASM, "--no-default-features", "--features", "wasm"],
  [...FOR_WASM, "--no-default-features", "--features", "panic-messages"],
  [...FOR_WASM, "--features", "wasm,wasm-views,encode", "--lib", "--test", "wasm"],
  [...FOR_WASM, "--package", "zarr-wasm-unpacker"],
  [...FOR_WASM, "--package", "zarr-wasm-plugins", "--features", "deflate"],
  ...[...PLUGINS, ...IMAGE_PLUGINS].map((name) => [
    ...FOR_WASM,
    "--package",
    "zarr-wasm-plugins",
    "--features",
    name,
  ]),
  ["--locked", "--manifest-path", "scripts/bindgen/Cargo.toml"],
  // Without libFuzzer itself, which takes a C++ compiler and is not needed to check the targets.
  ["--manifest-path", "fuzz/Cargo.toml", "--no-default-features"],
];

/** @param {{ fix: boolean }} options */
export function rustfmtRuns({ fix }) {
  const mode = fix ? [] : ["--check"];
  return MANIFESTS.map((manifest) => ["fmt", "--all", "--manifest-path", manifest, ...mode]);
}

/** @param {{ targetFolder: string }} options The crates share it, and so their dependencies. */
export function clippyRuns({ targetFolder }) {
  const common = ["--target-dir", targetFolder, "--", "-D", "warnings"];
  return CLIPPY_OPTIONS.map((options) => ["clippy", ...options, ...common]);
}
