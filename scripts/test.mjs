// Sets up and runs every test. Arguments choose suites, as in `npm test -- node browser`.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { chromiumPath } from "./chromium.mjs";
import { python } from "./python.mjs";
import { root, run } from "./shell.mjs";
import { TARGET, toolchain } from "./toolchain.mjs";

const JS_SUITES = ["node", "corpus", "interop", "browser", "package", "released"];
const chosen = process.argv.length > 2 ? process.argv.slice(2) : ["rust", "wasm", ...JS_SUITES];

if (chosen.includes("rust")) {
  run("cargo", ["test", "--locked", "--features", "encode,snappy"], toolchain());
  // A dependency that pulled in std would bring a second panic handler, and this would not compile.
  run("cargo", ["check", "--locked", "--target", TARGET, "--package", "bare"], toolchain());
}
if (chosen.includes("wasm")) {
  run(
    "cargo",
    ["test", "--locked", "--target", TARGET, "--features", "wasm,encode", "--test", "wasm"],
    toolchain(),
  );
}

const files = chosen
  .filter((suite) => suite !== "rust" && suite !== "wasm")
  .flatMap((suite) =>
    readdirSync(join(root, "tests", suite)).map((name) => join("tests", suite, name)),
  )
  .filter((file) => file.endsWith(".test.mjs"));
if (files.length > 0) {
  await import("./build.mjs");
  python();
  chromiumPath();
  run(process.execPath, [
    "--test",
    "--test-reporter=spec",
    "--test-concurrency=2",
    "--test-timeout=600000",
    ...files,
  ]);
}
