// Runs sections of bench/page.mjs in Chromium.
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { launchWholeChromium } from "../scripts/chromium.mjs";
import { root } from "../scripts/shell.mjs";
import { startServer } from "./server.mjs";
import { keysOf, workloadFolder } from "./workloads.mjs";

const bundleFolder = join(root, ".cache", "bench");

/**
 * fizarrita fails on the current zarrita, so it gets the one that it was written for.
 * @type {import("esbuild").Plugin}
 */
const olderZarrita = {
  name: "older-zarrita",
  setup({ onResolve, resolve }) {
    onResolve({ filter: /^zarrita$/ }, ({ importer, kind }) => {
      if (!importer.includes("fizarrita")) return undefined;
      return resolve("zarrita-0.6", { kind, resolveDir: root });
    });
  },
};

function bundlePage() {
  return build({
    absWorkingDir: root,
    entryPoints: { page: "bench/page.mjs", "codec-worker": "@fideus-labs/fizarrita/codec-worker" },
    plugins: [olderZarrita],
    bundle: true,
    splitting: true,
    format: "esm",
    outdir: bundleFolder,
  });
}

/**
 * Runs one of the page's sections in a fresh Chromium, and gives its result.
 * @param {string} section
 * @param {object} options
 * @param {import("./measure.mjs").Workload[]} options.workloads
 * @param {number} options.rounds
 * @param {Record<string, string>} [options.libraryUrls] Builds for the page to import, by name.
 * @param {string} [options.dataFolder] What is served below /data/.
 * @returns {Promise<any>}
 */
export async function inChromium(
  section,
  { workloads, rounds, libraryUrls = {}, dataFolder = workloadFolder },
) {
  await bundlePage();
  const keys = Object.fromEntries(workloads.map(({ store }) => [store, keysOf(store)]));
  /** @type {import("./page.mjs").PageJob} */
  const job = { workloads, keys, rounds, libraryUrls: {} };
  /** @type {Record<string, string>} */
  const mounts = { "/data/": dataFolder, "/slow/": workloadFolder };
  for (const [index, [name, url]] of Object.entries(libraryUrls).entries()) {
    const entry = fileURLToPath(url);
    const prefix = `/build-${index}/`;
    mounts[prefix] = dirname(entry);
    job.libraryUrls[name] = prefix + basename(entry);
  }

  const server = await startServer(bundleFolder, mounts);
  const browser = await launchWholeChromium(["--js-flags=--expose-gc"]);
  try {
    const page = await browser.newPage();
    await page.goto(server.url);
    const call = `sections.${section}(${JSON.stringify(job)})`;
    return await page.evaluate(`import("/page.js").then(({ sections }) => ${call})`);
  } finally {
    await browser.close();
    server.stop();
  }
}
