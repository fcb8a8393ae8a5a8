// The JavaScript that wasm-bindgen writes beside a module, in the form that js/core needs.
import { readFileSync } from "node:fs";
import { buildSync } from "esbuild";
import { root } from "./shell.mjs";

/**
 * wasm-bindgen keeps its one instance in the variables of a module. This wraps that module in a
 * function, so that each call gives a fresh instance and one that has trapped can be replaced.
 * @param {string} file The ES module that wasm-bindgen wrote.
 */
export function glueFactory(file) {
  const declarations = readFileSync(file, "utf8").matchAll(/^export (?:function|class) (\w+)/gm);
  const names = [...Array.from(declarations, ([, name]) => name), "initSync"].join(", ");
  const [bundle] = buildSync({
    stdin: {
      contents: `import { ${names} } from ${JSON.stringify(file)}; glue = { ${names} };`,
      resolveDir: root,
    },
    bundle: true,
    format: "esm",
    minify: true,
    write: false,
    // Handles are freed by hand. A finalizer would call into an instance that has trapped.
    define: { FinalizationRegistry: "undefined" },
  }).outputFiles;
  return `export default function createGlue() {\nlet glue;\n${bundle?.text}return glue;\n}\n`;
}

/**
 * The source of each function that the glue gives its module to import.
 * @param {string} glue
 */
function importedFunctions(glue) {
  const functions = glue.match(/^ {8}__wb\w+: function.*?^ {8}\}.*?$/gms);
  if (!functions) throw new Error("wasm-bindgen's glue has changed its form.");
  return functions;
}

/**
 * One glue serves several modules, which keeps downloads small. It must offer all that they import.
 * @param {string} sharedGlue
 * @param {string} ownGlue
 * @param {string} name
 */
export function checkGlueServes(sharedGlue, ownGlue, name) {
  const offered = new Set(importedFunctions(sharedGlue));
  const lacking = importedFunctions(ownGlue).find((source) => !offered.has(source));
  if (lacking) throw new Error(`The shared glue lacks an import of the ${name} build:\n${lacking}`);
}
