// A real HTTP server on loopback, with ranges, ETags and conditional writes.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";

const TYPES = {
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".html": "text/html",
  ".css": "text/css",
  ".wasm": "application/wasm",
};

/** Files from folders on disk, by URL prefix, in the shape of a Map. */
export function onDisk(mounts) {
  return {
    get(key) {
      const prefix = Object.keys(mounts).find((mount) => key.startsWith(mount));
      try {
        return prefix && readFileSync(join(mounts[prefix], key.slice(prefix.length)));
      } catch {
        return undefined;
      }
    },
  };
}

const tags = new WeakMap();
function tagOf(bytes) {
  if (!tags.has(bytes)) tags.set(bytes, `"${createHash("md5").update(bytes).digest("hex")}"`);
  return tags.get(bytes);
}

function write(files, { method, key, headers, body }, stored) {
  const [match, noneMatch] = [headers["if-match"], headers["if-none-match"]];
  if ((match && (!stored || match !== tagOf(stored))) || (noneMatch && stored))
    return { status: 412 };
  if (method === "PUT") files.set(key, body);
  else files.delete(key);
  return { status: 204 };
}

/** What a well-behaved server answers. */
function answer(files, request) {
  const stored = files.get(request.key);
  if (request.method === "OPTIONS") return { status: 204 };
  if (request.method === "PUT" || request.method === "DELETE") return write(files, request, stored);
  if (!stored) return { status: 404 };
  const headers = {
    etag: tagOf(stored),
    "content-type": TYPES[extname(request.key)] ?? "application/octet-stream",
  };
  const [, first, last] = /^bytes=(\d*)-(\d*)$/.exec(request.headers.range ?? "") ?? [];
  if (first === undefined) return { status: 200, headers, body: stored };
  const start = first === "" ? Math.max(stored.length - last, 0) : Number(first);
  const end =
    first === "" || last === "" ? stored.length : Math.min(Number(last) + 1, stored.length);
  if (start >= stored.length)
    return { status: 416, headers: { "content-range": `bytes */${stored.length}` } };
  return {
    status: 206,
    headers: { ...headers, "content-range": `bytes ${start}-${end - 1}/${stored.length}` },
    body: stored.subarray(start, end),
  };
}

export const CORS = {
  "access-control-allow-origin": "*",
  "access-control-allow-headers": "*",
  "access-control-allow-methods": "*",
  "access-control-expose-headers": "*",
};

/**
 * `server.quirk(request, usual, response)` may return another answer, or null once it has dealt with the
 * response itself. `usual(changes)` gives the well-behaved answer to the request with those changes.
 */
export async function serve(files = new Map(), quirk = undefined) {
  const server = { files, quirk, log: [] };
  const http = createServer(async (incoming, response) => {
    const url = new URL(incoming.url, "http://localhost");
    const pieces = await incoming.toArray().catch(() => undefined);
    if (!pieces) return;
    const request = {
      method: incoming.method,
      key: decodeURIComponent(url.pathname),
      url,
      headers: incoming.headers,
      body: Buffer.concat(pieces),
    };
    server.log.push(request);
    const usual = (changes) => {
      const plain = answer(files, { ...request, ...changes });
      return { ...plain, headers: { ...CORS, ...plain.headers } };
    };
    const odd = await server.quirk?.(request, usual, response);
    if (odd === null) return;
    const { status, headers = CORS, body = "" } = odd || usual();
    Object.assign(request, { status, sent: request.method === "HEAD" ? 0 : body.length });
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

/** A server that closes when the test ends. */
export async function serveDuring(test, files, quirk) {
  const server = await serve(files, quirk);
  test.after(server.close);
  return server;
}
