// A file server on the loopback interface, for the reads over HTTP and for the page.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { startChild } from "./child.mjs";

/** @import { IncomingMessage, ServerResponse } from "node:http" */

/** The latency that is added to every request below /slow/. */
const ADDED_MS = 20;
/** @type {Record<string, string>} */
const CONTENT_TYPES = { ".js": "text/javascript", ".html": "text/html" };

const thisFile = fileURLToPath(import.meta.url);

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
    "content-type": CONTENT_TYPES[extname(file)] ?? "application/octet-stream",
    "content-length": body.length,
    "cache-control": "no-store",
  });
  response.end(request.method === "HEAD" ? undefined : body);
}

/**
 * Serves an empty page at "/", the folders of `mounts` by their URL prefixes, and otherwise the
 * files of `folder`. `posted` gives the body of the first POST request.
 * @param {string} folder
 * @param {Record<string, string>} [mounts]
 */
export async function startServer(folder, mounts = {}) {
  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url ?? "/", "http://localhost");
    if (request.method === "POST") return;
    if (pathname === "/") {
      response.writeHead(200, { "content-type": "text/html" }).end("<!doctype html>");
      return;
    }
    const prefix = Object.keys(mounts).find((mount) => pathname.startsWith(mount)) ?? "/";
    const file = join(mounts[prefix] ?? folder, pathname.slice(prefix.length));
    if (prefix === "/slow/") setTimeout(() => sendFile(file, request, response), ADDED_MS);
    else sendFile(file, request, response);
  });
  /** @type {Promise<string>} */
  const posted = new Promise((resolve) => {
    server.on("request", (request) => {
      if (request.method === "POST") resolve(text(request));
    });
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(undefined)));
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const stop = () => {
    server.closeAllConnections();
    server.close();
  };
  return { url: `http://127.0.0.1:${port}/`, posted, stop };
}

/**
 * Serves a folder from another process, so that serving does not hold up the thread that reads.
 * @param {string} folder
 */
export async function startServerProcess(folder) {
  const { ask, stop } = startChild(process.execPath, [thisFile, folder]);
  return { url: await ask("url"), stop };
}

// The other process answers with its URL, and serves until its input is closed.
if (process.argv[1] === thisFile) {
  const { url, stop } = await startServer(process.argv[2]);
  for await (const _request of createInterface(process.stdin)) console.log(url);
  stop();
}
