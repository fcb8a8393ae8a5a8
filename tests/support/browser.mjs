// Real Chromium, on a page that has the built library as `zarr`.
import { after } from "node:test";
import { launchChromium } from "../../scripts/chromium.mjs";
import { root } from "../../scripts/shell.mjs";
import { onDisk, serve } from "./server.mjs";

const PAGE = `<!doctype html><script type="importmap">{ "imports": { "zarr-wasm": "/dist/index.js" } }</script>`;

/** `mounts` adds folders to serve. `open({ headers })` gives a new tab on the same origin and storage. */
export async function startBrowser(mounts = {}) {
  const files = onDisk({ ...mounts, "/": root });
  const server = await serve(
    files,
    ({ key, url }) =>
      key === "/" && {
        status: 200,
        headers: { "content-type": "text/html", ...Object.fromEntries(url.searchParams) },
        body: PAGE,
      },
  );
  const browser = await launchChromium();
  const context = await browser.newContext();
  after(() => browser.close().finally(server.close));
  const load = (page) =>
    page.evaluate(
      async () => void Object.assign(globalThis, { zarr: await import("/dist/index.js") }),
    );
  const open = async ({ headers = {}, inContext = context } = {}) => {
    const page = await inContext.newPage();
    await page.goto(`${server.url}/?${new URLSearchParams(headers)}`);
    await load(page);
    return page;
  };
  return { browser, context, server, open, load };
}
