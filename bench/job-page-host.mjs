// Keeps job-page.mjs open in Chromium, so that it can take turns with xarray.
import { join } from "node:path";
import { build } from "esbuild";
import { launchWholeChromium } from "../scripts/chromium.mjs";
import { root } from "../scripts/shell.mjs";
import { startServer } from "./server.mjs";

const bundleFolder = join(root, ".cache", "job-page");

/** @param {string} stores The folder of the jobs' stores, which is served on loopback. */
export async function startJobPage(stores) {
  await build({
    absWorkingDir: root,
    entryPoints: { page: "bench/job-page.mjs" },
    bundle: true,
    splitting: true,
    format: "esm",
    outdir: bundleFolder,
  });
  const server = await startServer(bundleFolder, { "/stores/": stores });
  const browser = await launchWholeChromium(["--js-flags=--expose-gc"]);
  const page = await browser.newPage();
  await page.goto(server.url);
  return {
    /**
     * @param {string} name
     * @param {string} sha256 That of the right result.
     * @returns {Promise<number>}
     */
    timeJob(name, sha256) {
      const call = `timeJob(...${JSON.stringify([name, sha256])})`;
      return page.evaluate(`import("/page.js").then(({ timeJob }) => ${call})`);
    },
    async stop() {
      await browser.close();
      server.stop();
    },
  };
}
