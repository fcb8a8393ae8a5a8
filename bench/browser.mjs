// Runs sections of bench/page.mjs in Chromium.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { build } from "esbuild";
import { launchChromium } from "../scripts/chromium.mjs";
import { root } from "../scripts/shell.mjs";
import { folder, keysOf } from "./workloads.mjs";

const ADDED_MS = 20;
const bundle = join(root, ".cache", "bench");

/**
 * fizarrita fails on the current zarrita, so it gets the one that it was written for.
 * @type {import("esbuild").Plugin}
 */
const olderZarrita = {
  name: "older-zarrita",
  setup: ({ onResolve, resolve }) =>
    onResolve({ filter: /^zarrita$/ }, ({ importer, kind }) =>
      importer.includes("fizarrita")
        ? resolve("zarrita-0.6", { kind, resolveDir: root })
        : undefined,
    ),
};

/** @type {import("node:http").RequestListener} */
function answer({ url = "", headers, method }, response) {
  const [, area, key] = /^\/(data|slow)(\/.*)/.exec(url) ?? [];
  const send = () => {
    if (url === "/")
      return response.writeHead(200, { "content-type": "text/html" }).end("<!doctype html>");
    try {
      const bytes = readFileSync(area ? join(folder, key) : join(bundle, url));
      const [, first, last] = /bytes=(\d*)-(\d*)/.exec(headers.range ?? "") ?? [];
      const start = first === "" ? bytes.length - Number(last) : Number(first ?? 0);
      const body = bytes.subarray(start, first && last ? Number(last) + 1 : undefined);
      const range =
        first === undefined
          ? {}
          : { "content-range": `bytes ${start}-${start + body.length - 1}/${bytes.length}` };
      const type = area ? "application/octet-stream" : "text/javascript";
      response.writeHead(first === undefined ? 200 : 206, {
        ...range,
        "content-type": type,
        "content-length": body.length,
        "cache-control": "no-store",
      });
      return response.end(method === "HEAD" ? undefined : body);
    } catch {
      return response.writeHead(404).end();
    }
  };
  if (area === "slow") setTimeout(send, ADDED_MS);
  else send();
}

/**
 * @param {string} section
 * @param {import("./measure.mjs").Workload[]} workloads
 * @param {number} rounds
 * @returns {Promise<any>}
 */
export async function inChromium(section, workloads, rounds) {
  const entryPoints = {
    page: "bench/page.mjs",
    "codec-worker": "@fideus-labs/fizarrita/codec-worker",
  };
  await build({
    absWorkingDir: root,
    entryPoints,
    plugins: [olderZarrita],
    bundle: true,
    splitting: true,
    format: "esm",
    outdir: bundle,
  });
  const server = createServer(answer);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(undefined)));
  const browser = await launchChromium(["--js-flags=--expose-gc"]);
  try {
    const page = await browser.newPage();
    await page.goto(
      `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}/`,
    );
    const keys = Object.fromEntries(workloads.map(({ store }) => [store, keysOf(store)]));
    return await page.evaluate(
      `import("/page.js").then(({ sections }) => sections.${section}(${JSON.stringify({ workloads, keys, rounds })}))`,
    );
  } finally {
    await browser.close();
    server.closeAllConnections();
    server.close();
  }
}
