// Runs sections of bench/page.mjs in Chromium.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { launchChromium } from "../scripts/chromium.mjs";
import { root } from "../scripts/shell.mjs";
import { keysOf, workloadFolder } from "./workloads.mjs";

/** @import { IncomingMessage, ServerResponse } from "node:http" */

/** The latency that is added to every request below /slow/. */
const ADDED_MS = 20;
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
 * The bytes that a Range header asks of a file of this size, or undefined if it asks none.
 * @param {string | undefined} header
 * @param {number} size
 */
function parseRange(header, size) {
  const match = /bytes=(\d*)-(\d*)/.exec(header ?? "");
  if (!match) return undefined;
  const [, first, last] = match;
  if (first === "") return { start: Math.max(size - Number(last), 0), end: size };
  return { start: Number(first), end: last === "" ? size : Math.min(Number(last) + 1, size) };
}

/**
 * @param {string} file
 * @param {IncomingMessage} request
 * @param {ServerResponse} response
 */
function sendFile(file, request, response) {
  let body;
  try {
    body = readFileSync(file);
  } catch {
    response.writeHead(404).end();
    return;
  }
  const range = parseRange(request.headers.range, body.length);
  if (range) {
    response.setHeader("content-range", `bytes ${range.start}-${range.end - 1}/${body.length}`);
    body = body.subarray(range.start, range.end);
  }
  response.writeHead(range ? 206 : 200, {
    "content-type": file.endsWith(".js") ? "text/javascript" : "application/octet-stream",
    "content-length": body.length,
    "cache-control": "no-store",
  });
  response.end(request.method === "HEAD" ? undefined : body);
}

/**
 * Serves an empty page at "/", the folders of `mounts` by their URL prefixes, and otherwise the
 * bundle.
 * @param {Record<string, string>} mounts
 */
async function startServer(mounts) {
  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url ?? "/", "http://localhost");
    if (pathname === "/") {
      response.writeHead(200, { "content-type": "text/html" }).end("<!doctype html>");
      return;
    }
    const prefix = Object.keys(mounts).find((mount) => pathname.startsWith(mount)) ?? "/";
    const file = join(mounts[prefix] ?? bundleFolder, pathname.slice(prefix.length));
    if (prefix === "/slow/") setTimeout(() => sendFile(file, request, response), ADDED_MS);
    else sendFile(file, request, response);
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(undefined)));
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const stop = () => {
    server.closeAllConnections();
    server.close();
  };
  return { url: `http://127.0.0.1:${port}/`, stop };
}

/**
 * Runs one of the page's sections in a fresh Chromium, and gives its result.
 * @param {string} section
 * @param {object} options
 * @param {import("./measure.mjs").Workload[]} options.workloads
 * @param {number} options.rounds
 * @param {Record<string, string>} [options.libraryUrls] Builds for the page to import, by name.
 * @returns {Promise<any>}
 */
export async function inChromium(section, { workloads, rounds, libraryUrls = {} }) {
  await bundlePage();
  const keys = Object.fromEntries(workloads.map(({ store }) => [store, keysOf(store)]));
  /** @type {import("./page.mjs").PageJob} */
  const job = { workloads, keys, rounds, libraryUrls: {} };
  /** @type {Record<string, string>} */
  const mounts = { "/data/": workloadFolder, "/slow/": workloadFolder };
  for (const [index, [name, url]] of Object.entries(libraryUrls).entries()) {
    const entry = fileURLToPath(url);
    const prefix = `/build-${index}/`;
    mounts[prefix] = dirname(entry);
    job.libraryUrls[name] = prefix + basename(entry);
  }

  const server = await startServer(mounts);
  const browser = await launchChromium(["--js-flags=--expose-gc"]);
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
