// Sets up and runs every test. Arguments choose suites, as in `npm test -- node browser`.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { chromiumPath } from "./chromium.mjs";
import { requireNetcdfTools } from "./netcdf-tools.mjs";
import { IMAGING_REQUIREMENTS, KERCHUNK_REQUIREMENTS, python } from "./python.mjs";
import { requireRuntimes } from "./runtimes.mjs";
import { root, run } from "./shell.mjs";
import { TARGET, toolchain, toolchainWithTestRunner } from "./toolchain.mjs";

/** Each is a folder of tests/, whose `*.test.mjs` files Node runs against dist/. */
const JS_SUITES = [
  "node",
  "corpus",
  "interop",
  "browser",
  "runtimes",
  "package",
  "released",
  "tooling",
];
const SUITES = ["rust", "wasm", ...JS_SUITES];

function testNativeRust() {
  const env = toolchain();
  run("cargo", ["test", "--locked", "--features", "encode,snappy"], env);
  // A dependency that pulled in std would bring a second panic handler, and this would not compile.
  run("cargo", ["check", "--locked", "--target", TARGET, "--package", "bare"], env);
}

function testRustInWasm() {
  const options = ["--target", TARGET, "--features", "wasm,encode", "--test", "wasm"];
  run("cargo", ["test", "--locked", ...options], toolchainWithTestRunner());
}

/** @param {string} suite */
function testFilesOf(suite) {
  return readdirSync(join(root, "tests", suite))
    .filter((name) => name.endsWith(".test.mjs"))
    .map((name) => join("tests", suite, name));
}

/** @param {string[]} suites */
async function testJavaScript(suites) {
  await import("./build.mjs");
  // These install what is missing, which test files that run side by side must not both try.
  python();
  if (suites.includes("interop")) python(KERCHUNK_REQUIREMENTS);
  if (suites.includes("interop") || suites.includes("browser")) python(IMAGING_REQUIREMENTS);
  chromiumPath();
  if (suites.includes("interop")) requireNetcdfTools();
  if (suites.includes("runtimes")) requireRuntimes();
  const options = ["--test-reporter=spec", "--test-concurrency=2", "--test-timeout=600000"];
  run(process.execPath, ["--test", ...options, ...suites.flatMap(testFilesOf)]);
}

const chosen = process.argv.length > 2 ? process.argv.slice(2) : SUITES;
const unknown = chosen.find((suite) => !SUITES.includes(suite));
if (unknown) throw new Error(`There is no suite "${unknown}". Choose from ${SUITES.join(", ")}.`);

if (chosen.includes("rust")) testNativeRust();
if (chosen.includes("wasm")) testRustInWasm();
const chosenJsSuites = chosen.filter((suite) => JS_SUITES.includes(suite));
if (chosenJsSuites.length > 0) await testJavaScript(chosenJsSuites);
