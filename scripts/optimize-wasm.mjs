// node scripts/optimize-wasm.mjs FILE: makes a release build smaller, in place.
// It is a program of its own so that it can run while the next build compiles.
import { readFileSync, writeFileSync } from "node:fs";
import binaryen from "binaryen";

const PANIC_FUNCTION = /^core(\[\w+\])?::(panicking::|.*(_failed|_fail|_fail_rt|::panic_\w+)$)/;

/**
 * Nothing prints the message of a panic in a release build. Trapping at once lets the optimiser
 * remove the code that formats those messages.
 * @param {binaryen.Module} module
 */
function trapOnPanic(module) {
  for (let index = 0; index < module.getNumFunctions(); index++) {
    const reference = module.getFunctionByIndex(index);
    const { name, body } = binaryen.getFunctionInfo(reference);
    if (body && PANIC_FUNCTION.test(name)) {
      /** @type {any} */ (binaryen).Function.setBody(reference, module.unreachable());
    }
  }
}

const file = process.argv[2];
const module = binaryen.readBinary(readFileSync(file));
trapOnPanic(module);
// The stack grows down towards address 0, so the first KiB is reached only just before it
// overflows.
binaryen.setLowMemoryUnused(true);
binaryen.setOptimizeLevel(2);
binaryen.setShrinkLevel(1);
binaryen.setDebugInfo(Boolean(process.env.ZARR_WASM_NAMES));
module.optimize();
module.runPasses(["strip-producers", "strip-target-features"]);
writeFileSync(file, module.emitBinary());
