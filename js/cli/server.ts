// Serves the viewer's files, and one store under /store/. `/store/PATH/?list` gives the keys below
// a path as JSON, and `?list=some` also takes a listing that may lack some. `/store.json` says
// which store it is.
import { randomUUID } from "node:crypto";
import { createServer, type IncomingMessage, type Server } from "node:http";
import { extname } from "node:path";
import { FileSystemStore, type Store } from "../api/index.js";
import { NOT_FOUND, type Reply, serveKey, serveListing } from "./serve-store.js";

/** The store that is served. */
export interface Served {
  store: Store;
  /** What the page calls it. */
  name: string;
}

interface Site {
  viewerFiles: Store;
  served: Served | undefined;
  /** It is new for each server, so that an open page notices another store at this address. */
  run: string;
}

const STORE_PATH = "/store";
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i;
/** A `.` or `..` segment, a backslash or a NUL. */
const UNSAFE_PATH = /(^|\/)\.\.?(\/|$)|[\\\0]/;
const CONTENT_TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".txt": "text/plain",
};

async function serveViewerFile(viewerFiles: Store, path: string): Promise<Reply> {
  const key = path === "/" ? "/index.html" : path;
  const reply = await serveKey(viewerFiles, key);
  const contentType = CONTENT_TYPES[extname(key)] ?? "application/octet-stream";
  return { ...reply, headers: { "content-type": contentType } };
}

async function route(
  { method, url = "", headers }: IncomingMessage,
  { viewerFiles, served, run }: Site,
): Promise<Reply> {
  // Another site can point a name of its own at this address, but it cannot make the browser call
  // the address by one of our names.
  if (!LOOPBACK_HOST.test(headers.host ?? "")) {
    return { status: 403, body: "Use 127.0.0.1 or localhost." };
  }
  if (method !== "GET" && method !== "HEAD") {
    return { status: 405, headers: { allow: "GET, HEAD" } };
  }
  const [encodedPath, query] = url.split("?");
  const path = decodeURIComponent(encodedPath);
  if (!path.startsWith("/") || UNSAFE_PATH.test(path)) return { status: 400 };
  if (path === `${STORE_PATH}.json`) {
    if (!served) return { status: 404, body: "The viewer was started without a store." };
    const body = JSON.stringify({ name: served.name, run });
    return { status: 200, headers: { "content-type": "application/json" }, body };
  }
  if (!path.startsWith(`${STORE_PATH}/`)) return serveViewerFile(viewerFiles, path);

  if (!served) return NOT_FOUND;
  const { store } = served;
  const key = path.slice(STORE_PATH.length);
  const allowIncomplete = query === "list=some";
  const wantsListing = (query === "list" || allowIncomplete) && key.endsWith("/");
  if (wantsListing) return serveListing(store, key, { allowIncomplete });
  return serveKey(store, key, headers.range);
}

function statusOfFailure(error: NodeJS.ErrnoException): number {
  if (error.code === "READ_ONLY") return 403;
  if (error.code === "UNSUPPORTED") return 501;
  const hasBadEscape = error instanceof URIError;
  return hasBadEscape ? 400 : 502;
}

function failureReply(error: NodeJS.ErrnoException): Reply {
  return { status: statusOfFailure(error), body: String(error.message) };
}

/** A server that is not listening yet. Without a store, it serves only the viewer. */
export function createViewerServer(served?: Served): Server {
  const viewerFiles = new FileSystemStore(new URL("viewer", import.meta.url));
  const site = { viewerFiles, served, run: randomUUID() };
  return createServer(async (request, response) => {
    const { status, headers, body } = await route(request, site).catch(failureReply);
    response.writeHead(status, {
      "content-type": "application/octet-stream",
      "content-length": Buffer.byteLength(body ?? ""),
      "accept-ranges": "bytes",
      "cache-control": "no-cache",
      "x-content-type-options": "nosniff",
      "cross-origin-resource-policy": "same-origin",
      "zarr-wasm-run": site.run,
      ...headers,
    });
    response.end(body);
  });
}
