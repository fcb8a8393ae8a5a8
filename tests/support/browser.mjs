// Real Chromium, on a page that has the built library as the global `zarr`.
import { after } from "node:test";
import { launchChromium } from "../../scripts/chromium.mjs";
import { root } from "../../scripts/shell.mjs";
import { onDisk, serve } from "./server.mjs";

const IMPORT_MAP = '{ "imports": { "zarr-wasm": "/dist/index.js" } }';
const PAGE = `<!doctype html><script type="importmap">${IMPORT_MAP}</script>`;

/** Answers "/" with the empty page. The parameters of its query become response headers. */
function answerWithPage({ key, url }) {
  if (key !== "/") return undefined;
  const headers = { "content-type": "text/html", ...Object.fromEntries(url.searchParams) };
  return { status: 200, headers, body: PAGE };
}

/** Imports the library into a page. A page needs this again after it reloads. */
function load(page) {
  return page.evaluate(async () => {
    globalThis.zarr = await import("/dist/index.js");
  });
}

/**
 * Starts Chromium and a server of the repository, which both stop after the file's tests.
 * `mounts` maps URL prefixes to more folders to serve. `open({ headers })` gives a new tab on the
 * same origin and storage, and `open({ inContext })` gives one in another browser context.
 */
export async function startBrowser(mounts = {}) {
  const server = await serve(onDisk({ ...mounts, "/": root }), answerWithPage);
  const browser = await launchChromium();
  const context = await browser.newContext();
  after(() => browser.close().finally(server.close));

  async function open({ headers = {}, inContext = context } = {}) {
    const page = await inContext.newPage();
    await page.goto(`${server.url}/?${new URLSearchParams(headers)}`);
    await load(page);
    return page;
  }

  return { browser, context, server, open, load };
}
