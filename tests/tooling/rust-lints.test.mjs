// Puts a fault into a copy of the Rust code, where only one run of the linter can see it.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { clippyRuns, rustfmtRuns } from "../../scripts/lint/rust.mjs";
import { root } from "../../scripts/shell.mjs";
import { toolchain } from "../../scripts/toolchain.mjs";
import { sampleProject } from "./samples.mjs";

const RUST_SOURCES = [
  ...["Cargo.toml", "Cargo.lock", "rustfmt.toml", ".cargo", "src", "plugins", "unpacker"],
  ...["tests/bare", "tests/rust", "tests/wasm"],
  ...["scripts/bindgen/Cargo.toml", "scripts/bindgen/Cargo.lock", "scripts/bindgen/src"],
];
const PLUGINS_SOURCE = "plugins/src/lib.rs";
const BINDGEN_SOURCE = "scripts/bindgen/src/main.rs";
/** Only clippy objects to this. */
const NEEDLESS_RETURN = "#[allow(dead_code)]\nfn fault() -> u8 {\n    return 1;\n}\n";

const env = toolchain();
// The project's own, in which the linter has already checked the dependencies.
const targetFolder = resolve(root, process.env.CARGO_TARGET_DIR ?? "target");

/** Adds `code` to a file, and returns the output of the run that has `argument`. It must fail. */
function failureOf(runs, { argument, file, code }) {
  const args = runs.find((run) => run.includes(argument));
  assert.ok(args, `no run has ${argument}`);
  const cwd = sampleProject({ copied: RUST_SOURCES });
  appendFileSync(join(cwd, file), code);
  const { status, stdout, stderr } = spawnSync("cargo", args, { cwd, env, encoding: "utf8" });
  assert.notEqual(status, 0);
  return stdout + stderr;
}

for (const [file, argument] of [
  [PLUGINS_SOURCE, "Cargo.toml"],
  ["src/wasm/panics.rs", "Cargo.toml"],
  [BINDGEN_SOURCE, "scripts/bindgen/Cargo.toml"],
]) {
  test(`rustfmt refuses unformatted code in ${file}`, () => {
    const code = "fn  fault( ) {}\n";
    const output = failureOf(rustfmtRuns({ fix: false }), { argument, file, code });
    assert.ok(output.includes(file) && output.includes("fn fault() {}"), output);
  });
}

for (const { argument, file, condition = "" } of [
  ...["bz2", "lzma", "pcodec", "json2", "categorize"].map((feature) => ({
    argument: feature,
    file: PLUGINS_SOURCE,
    condition: `#[cfg(feature = "${feature}")]\n`,
  })),
  { argument: "panic-messages", file: "src/wasm/panics.rs" },
  { argument: "scripts/bindgen/Cargo.toml", file: BINDGEN_SOURCE },
]) {
  test(`clippy refuses a fault that only its run with ${argument} can see`, () => {
    const code = condition + NEEDLESS_RETURN;
    const output = failureOf(clippyRuns({ targetFolder }), { argument, file, code });
    assert.match(output, /needless[-_]return/);
  });
}
