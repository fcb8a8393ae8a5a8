// node scripts/optimize-wasm.mjs FILE [--small]: makes a release build smaller, in place.
// It is a program of its own so that it can run while the next build compiles.
import { readFileSync, writeFileSync } from "node:fs";
import binaryen from "binaryen";

/** Nothing prints the message of a panic in a release build. */
const PANIC_FUNCTION = /^core(\[\w+\])?::(panicking::|.*(_failed|_fail|_fail_rt|::panic_\w+)$)/;

/**
 * In the read build, only the messages of panics use these: serde words an argument of the wrong
 * type with them. The crate itself prints floats with serde_json, and nothing with `{:?}`.
 */
const PANIC_FORMATTER =
  /^<(f64 as core\S*::fmt::Display|(&?str|char) as core\S*::fmt::Debug)>::fmt/;

/**
 * Makes functions trap at once, so that the optimiser removes all that only they used.
 * @param {binaryen.Module} module
 * @param {RegExp} namePattern
 */
function replaceWithTraps(module, namePattern) {
  for (let index = 0; index < module.getNumFunctions(); index++) {
    const reference = module.getFunctionByIndex(index);
    const { name, body } = binaryen.getFunctionInfo(reference);
    if (body && namePattern.test(name)) {
      /** @type {any} */ (binaryen).Function.setBody(reference, module.unreachable());
    }
  }
}

const file = process.argv[2];
const isSmall = process.argv.includes("--small");
const module = binaryen.readBinary(readFileSync(file));
replaceWithTraps(module, PANIC_FUNCTION);
if (isSmall) replaceWithTraps(module, PANIC_FORMATTER);
// The stack grows down towards address 0, so the first KiB is reached only just before it
// overflows.
binaryen.setLowMemoryUnused(true);
binaryen.setOptimizeLevel(2);
binaryen.setShrinkLevel(isSmall ? 2 : 0);
// Inlining every function that has one caller merges zstd's loops into one huge function, which
// engines then run a fifth slower.
binaryen.setOneCallerInlineMaxSize(0);
binaryen.setDebugInfo(Boolean(process.env.ZARR_WASM_NAMES));
module.optimize();
// The first run opens up chances that only a second one takes.
if (isSmall) module.optimize();
module.runPasses(["strip-producers", "strip-target-features"]);
writeFileSync(file, module.emitBinary());
