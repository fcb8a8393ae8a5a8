// The sections that time the entry `zarr-wasm/zarrita`.
import { inChromium } from "./browser.mjs";
import { besideOwnApi, tileViewer } from "./drop-in-suites.mjs";
import { printRace } from "./report.mjs";
import { startServerProcess } from "./server.mjs";
import { workloadFolder } from "./workloads.mjs";

/** @import { SuiteOptions } from "./suites.mjs" */

const OWN_API_TITLE = "zarr-wasm/zarrita beside the library's own API";

/**
 * @param {string} runtime
 * @param {Awaited<ReturnType<typeof tileViewer>>} rows
 */
function printTiles(runtime, { overHttp, inMemory }) {
  printRace(`Concurrent getChunk calls over HTTP in ${runtime}`, overHttp);
  printRace(`Concurrent getChunk calls from memory in ${runtime}`, inMemory);
}

/** @param {SuiteOptions} options */
async function tilesInNode(options) {
  const server = await startServerProcess(workloadFolder);
  try {
    return await tileViewer(server.url, options);
  } finally {
    server.stop();
  }
}

/**
 * The sections by their names.
 * @param {SuiteOptions} options
 */
export const dropInSections = (options) => ({
  "drop-in": async () => printRace(`${OWN_API_TITLE} in Node`, await besideOwnApi(options)),
  async "chromium-drop-in"() {
    printRace(`${OWN_API_TITLE} in Chromium`, await inChromium("dropIn", options));
  },
  tiles: async () => printTiles("Node", await tilesInNode(options)),
  async "chromium-tiles"() {
    printTiles("Chromium", await inChromium("tiles", options));
  },
});
