// A real HTTP server on loopback, with ranges, ETags and conditional writes.
//
// A request is `{ method, key, url, headers, body }`, where `key` is the decoded path. An answer is
// `{ status, headers, body }`, of which the last two are optional.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";

const CONTENT_TYPES = {
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".html": "text/html",
  ".css": "text/css",
  ".wasm": "application/wasm",
};

/** The response headers that let a page of any origin do anything. */
export const CORS = {
  "access-control-allow-origin": "*",
  "access-control-allow-headers": "*",
  "access-control-allow-methods": "*",
  "access-control-expose-headers": "*",
};

/**
 * Files on disk, with the `get` of a Map. `mounts` maps URL prefixes to folders, and the first
 * prefix that matches a key is used.
 */
export function onDisk(mounts) {
  return {
    get(key) {
      const prefix = Object.keys(mounts).find((mount) => key.startsWith(mount));
      if (!prefix) return undefined;
      try {
        return readFileSync(join(mounts[prefix], key.slice(prefix.length)));
      } catch {
        return undefined;
      }
    },
  };
}

const etags = new WeakMap();

function etagOf(bytes) {
  if (!etags.has(bytes)) etags.set(bytes, `"${createHash("md5").update(bytes).digest("hex")}"`);
  return etags.get(bytes);
}

/** The bytes that a Range header asks of an object of this size, or undefined if it asks none. */
export function parseRange(header, size) {
  const match = /^bytes=(\d*)-(\d*)$/.exec(header ?? "");
  if (!match) return undefined;
  const [, first, last] = match;
  if (first === "") return { start: Math.max(size - Number(last), 0), end: size };
  const end = last === "" ? size : Math.min(Number(last) + 1, size);
  return { start: Number(first), end };
}

function answerWrite(files, { method, key, headers, body }, stored) {
  const requiredEtag = headers["if-match"];
  const hasChanged = requiredEtag && (!stored || requiredEtag !== etagOf(stored));
  const alreadyExists = headers["if-none-match"] && stored;
  if (hasChanged || alreadyExists) return { status: 412 };
  if (method === "PUT") files.set(key, body);
  else files.delete(key);
  return { status: 204 };
}

function answerRead(request, stored) {
  if (!stored) return { status: 404 };
  const headers = {
    etag: etagOf(stored),
    "content-type": CONTENT_TYPES[extname(request.key)] ?? "application/octet-stream",
  };
  const range = parseRange(request.headers.range, stored.length);
  if (!range) return { status: 200, headers, body: stored };
  const { start, end } = range;
  if (start >= stored.length) {
    return { status: 416, headers: { "content-range": `bytes */${stored.length}` } };
  }
  return {
    status: 206,
    headers: { ...headers, "content-range": `bytes ${start}-${end - 1}/${stored.length}` },
    body: stored.subarray(start, end),
  };
}

/** What a well-behaved server answers. It also carries out a PUT or a DELETE. */
function usualAnswer(files, request) {
  const stored = files.get(request.key);
  if (request.method === "OPTIONS") return { status: 204 };
  const isWrite = request.method === "PUT" || request.method === "DELETE";
  return isWrite ? answerWrite(files, request, stored) : answerRead(request, stored);
}

/** Waits for a whole request. Returns undefined if the client goes away first. */
async function receive(incoming) {
  const url = new URL(incoming.url, "http://localhost");
  const pieces = await incoming.toArray().catch(() => undefined);
  if (!pieces) return undefined;
  return {
    method: incoming.method,
    key: decodeURIComponent(url.pathname),
    url,
    headers: incoming.headers,
    body: Buffer.concat(pieces),
  };
}

/**
 * Serves a Map of keys, and returns `{ url, files, quirk, log, close }`. `log` holds each request
 * and, once it is answered, its `status` and the number of bytes `sent`.
 *
 * `quirk(request, usual, response)` makes the server misbehave, and a test may replace it at any
 * time. It returns another answer, or null once it has dealt with Node's `response` itself, or
 * any other false value for the usual answer. `usual(changes)` gives the well-behaved answer to
 * the request with those changes.
 */
export async function serve(files = new Map(), quirk = undefined) {
  const server = { files, quirk, log: [] };
  const http = createServer(async (incoming, response) => {
    const request = await receive(incoming);
    if (!request) return;
    server.log.push(request);
    const usual = (changes) => {
      const answer = usualAnswer(files, { ...request, ...changes });
      return { ...answer, headers: { ...CORS, ...answer.headers } };
    };
    const quirkyAnswer = await server.quirk?.(request, usual, response);
    if (quirkyAnswer === null) return;
    const { status, headers = CORS, body = "" } = quirkyAnswer || usual();
    request.status = status;
    request.sent = request.method === "HEAD" ? 0 : body.length;
    response.writeHead(status, { ...headers, "content-length": Buffer.byteLength(body) }).end(body);
  });
  await new Promise((resolve) => http.listen(0, "127.0.0.1", resolve));
  server.url = `http://127.0.0.1:${http.address().port}`;
  server.close = () => {
    http.closeAllConnections();
    http.close();
  };
  return server;
}

/** Like `serve`, with a server that closes when the test ends. */
export async function serveDuring(test, files, quirk) {
  const server = await serve(files, quirk);
  test.after(server.close);
  return server;
}
