// The suites of tests, and the tools that each needs.
import { testChromiumPath } from "./chromium.mjs";
import { requireNetcdfTools } from "./netcdf-tools.mjs";
import { IMAGING_REQUIREMENTS, KERCHUNK_REQUIREMENTS, python } from "./python.mjs";
import { requireRuntimes } from "./runtimes.mjs";
import { apachePaths, azuriteScript, nginxPath, redisPath } from "./test-servers.mjs";
import { toolchainWithTestRunner } from "./toolchain.mjs";

/** Each is a folder of tests/, whose `*.test.mjs` files Node runs against dist/. */
export const JS_SUITES = [
  "node",
  "corpus",
  "interop",
  "queue",
  "zarrita",
  "browser",
  "runtimes",
  "package",
  "released",
  "tooling",
];
export const SUITES = ["rust", "wasm", ...JS_SUITES];

/**
 * Installs what these suites need and is missing. Test files run side by side, so they must not be
 * the ones to try.
 * @param {string[]} suites
 */
export function installTestTools(suites) {
  if (suites.some((suite) => JS_SUITES.includes(suite))) {
    python();
    testChromiumPath();
  }
  if (suites.includes("interop") || suites.includes("browser")) python(IMAGING_REQUIREMENTS);
  if (suites.includes("interop")) {
    python(KERCHUNK_REQUIREMENTS);
    requireNetcdfTools();
    azuriteScript();
    nginxPath();
    apachePaths();
  }
  if (suites.includes("queue") || suites.includes("package")) redisPath();
  if (suites.includes("runtimes")) requireRuntimes();
  if (suites.includes("wasm")) toolchainWithTestRunner();
}
