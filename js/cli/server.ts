// The viewer's files, and one store under /store/. `/store/PATH/?list` gives the keys below a path as JSON.
import { realpath, stat } from "node:fs/promises";
import { createServer, type IncomingMessage, type Server } from "node:http";
import { extname, join, sep } from "node:path";
import { FileSystemStore, type Store, ZarrError } from "../index.js";

interface Answer {
  status: number;
  headers?: Record<string, string>;
  body?: Uint8Array | string;
}

const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".txt": "text/plain",
};
const ABSENT: Answer = { status: 404 };

/** Undefined for what is not there. A link that leads out of a folder is refused, since absent would read as fill values. */
async function statInside({ root }: FileSystemStore, key: string) {
  const [real, home] = await Promise.all(
    [join(root, key), root].map((path) => realpath(path).catch(() => undefined)),
  );
  if (!real || !home) return undefined;
  if (real !== home && !real.startsWith(home.endsWith(sep) ? home : home + sep))
    throw new ZarrError("READ_ONLY", `${key} is a link that leads out of the store`);
  return stat(real);
}

async function read(store: Store, key: string, range: string | undefined): Promise<Answer> {
  const file = store instanceof FileSystemStore ? await statInside(store, key) : null;
  if (file !== null && !file?.isFile()) return ABSENT;
  const [, first, last] = /^bytes=(\d*)-(\d*)$/.exec(range ?? "") ?? [];
  // Only a file's size is known beforehand, and without one only a closed range can be passed on.
  const whole =
    (first || last) && store.getRange && (file || (first && last)) ? null : await store.get(key);
  if (whole === undefined) return ABSENT;
  if (whole && !first && !last) return { status: 200, body: whole };
  const size = whole?.length ?? file?.size;
  const offset = first ? Number(first) : Math.max((size as number) - Number(last), 0);
  const length = Math.min(first && last ? Number(last) + 1 : Infinity, size ?? Infinity) - offset;
  const body =
    length <= 0
      ? new Uint8Array()
      : (whole?.subarray(offset, offset + length) ??
        (await store.getRange?.(key, { offset, length })));
  if (!body) return ABSENT;
  if (body.length === 0)
    return {
      status: 416,
      headers: size === undefined ? {} : { "content-range": `bytes */${size}` },
    };
  return {
    status: 206,
    body,
    headers: { "content-range": `bytes ${offset}-${offset + body.length - 1}/${size ?? "*"}` },
  };
}

async function list(store: Store, prefix: string): Promise<Answer> {
  const names = new Set<string>();
  if (store instanceof FileSystemStore) await statInside(store, prefix);
  for await (const key of (await store.list?.(prefix, { shallow: true })) ?? [])
    names.add(prefix + /^[^/]*\/?/.exec(key.slice(prefix.length)));
  return {
    status: 200,
    body: JSON.stringify([...names]),
    headers: { "content-type": "application/json" },
  };
}

async function answer(
  { method, url = "", headers }: IncomingMessage,
  viewer: Store,
  store?: Store,
): Promise<Answer> {
  // Another site can point a name of its own at this address, but cannot make the browser call it by ours.
  if (!/^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i.test(headers.host ?? ""))
    return { status: 403, body: "Use 127.0.0.1 or localhost." };
  if (method !== "GET" && method !== "HEAD")
    return { status: 405, headers: { allow: "GET, HEAD" } };
  const [encoded, query] = url.split("?");
  const path = decodeURIComponent(encoded);
  if (!path.startsWith("/") || /(^|\/)\.\.?(\/|$)|[\\\0]/.test(path)) return { status: 400 };
  if (!path.startsWith("/store/")) {
    const name = path === "/" ? "/index.html" : path;
    const found = await read(viewer, name, undefined);
    return {
      ...found,
      headers: { "content-type": TYPES[extname(name)] ?? "application/octet-stream" },
    };
  }
  const key = path.slice("/store".length);
  if (!store) return ABSENT;
  return query === "list" && key.endsWith("/") ? list(store, key) : read(store, key, headers.range);
}

export function viewerServer(store?: Store): Server {
  const viewer = new FileSystemStore(new URL("viewer", import.meta.url));
  return createServer(async (request, response) => {
    const { status, headers, body } = await answer(request, viewer, store).catch(
      (error): Answer => {
        const status =
          error instanceof URIError
            ? 400
            : ({ READ_ONLY: 403, UNSUPPORTED: 501 }[error.code as string] ?? 502);
        return { status, body: String(error.message) };
      },
    );
    response.writeHead(status, {
      "content-type": "application/octet-stream",
      "content-length": Buffer.byteLength(body ?? ""),
      "accept-ranges": "bytes",
      "cache-control": "no-cache",
      "x-content-type-options": "nosniff",
      "cross-origin-resource-policy": "same-origin",
      ...headers,
    });
    response.end(body);
  });
}
