// Sets up and runs every test. Arguments choose suites, as in `npm test -- node browser`.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { root, run } from "./shell.mjs";
import { installTestTools, JS_SUITES, SUITES } from "./test-tools.mjs";
import { TARGET, toolchain, toolchainWithTestRunner } from "./toolchain.mjs";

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
  installTestTools(suites);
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
