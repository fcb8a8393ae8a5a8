// Runs a function in a Chromium that no debugger is attached to. Playwright would be told of every
// request, which adds to the time of each, and its pages keep IndexedDB in memory.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { chromiumPath } from "../scripts/chromium.mjs";
import { root } from "../scripts/shell.mjs";
import { startServer } from "./server.mjs";

const scratchFolder = join(root, ".cache", "plain-browser");
const pageFolder = join(scratchFolder, "page");

const FLAGS = [
  "--headless",
  "--no-sandbox",
  "--no-first-run",
  "--disable-gpu",
  "--disable-extensions",
  "--disable-background-networking",
  "--disable-component-update",
  "--no-proxy-server",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  "--js-flags=--expose-gc",
  `--user-data-dir=${join(scratchFolder, "profile")}`,
];

/**
 * @typedef {object} Call
 * @property {string} module A file, relative to the project's root.
 * @property {string} name A function that it exports.
 * @property {unknown[]} args
 */

/**
 * Writes a page that makes the call, and posts its result or its error.
 * @param {Call} call
 */
async function writePage({ module, name, args }) {
  await build({
    absWorkingDir: root,
    entryPoints: { module },
    bundle: true,
    splitting: true,
    format: "esm",
    outdir: pageFolder,
  });
  const script = `
    const outcome = await import("/module.js")
      .then((module) => module.${name}(...${JSON.stringify(args)}))
      .then((result) => ({ result }), (error) => ({ error: String(error?.stack ?? error) }));
    await fetch("/", { method: "POST", body: JSON.stringify(outcome) });`;
  const html = `<!doctype html><script type="module">${script}</script>`;
  writeFileSync(join(pageFolder, "call.html"), html);
}

/**
 * Makes a call in a page of a fresh Chromium, and gives its result.
 * @param {Call} call
 * @param {Record<string, string>} mounts Folders that the page can fetch, by URL prefix.
 * @returns {Promise<any>}
 */
export async function inPlainChromium(call, mounts) {
  rmSync(scratchFolder, { recursive: true, force: true });
  await writePage(call);
  const server = await startServer(pageFolder, mounts);
  const browser = spawn(chromiumPath(), [...FLAGS, `${server.url}call.html`], { stdio: "pipe" });
  browser.stdout.resume();
  browser.stderr.resume();
  // This waits for Chromium's other processes too, since they hold its output open.
  const closed = once(browser, "close");
  try {
    const posted = await Promise.race([server.posted, closed]);
    if (typeof posted !== "string") throw new Error(`Chromium ended before ${call.name} did`);
    const { result, error } = JSON.parse(posted);
    if (error) throw new Error(`${call.name} failed in Chromium: ${error}`);
    return result;
  } finally {
    browser.kill();
    await closed;
    server.stop();
  }
}
