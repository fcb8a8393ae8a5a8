// Servers as they are. Each case runs in Node, and in Chromium from another origin.
import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import * as zarr from "zarr-wasm";
import { isChunk } from "./kit.mjs";
import { CORS, serveDuring } from "./server.mjs";

// Row n holds n + 1, and row 5 is not stored. A row is 64 KiB, so that ranges are not merged.
const files = new Map();
const LAYOUTS = {
  v2: { zarrFormat: 2, compressor: "zstd" },
  shards: { shards: [8, 16384] },
  raw: { chunks: [5, 16384] },
  "a b#%é": {},
};
for (const [path, layout] of Object.entries(LAYOUTS)) {
  const array = await zarr.createArray(files, {
    path,
    shape: [8, 16384],
    chunks: [1, 16384],
    dtype: "int32",
    compressor: null,
    ...layout,
  });
  for (const row of [0, 1, 2, 3, 4]) await array.set([row], row + 1);
}
files.delete("/v2/.zattrs");
const READS = [[0, 2], [4], [5], [1]];
const VALUES = [1, 3, 5, 0, 2];

const html = (text) => ({
  status: 200,
  headers: { ...CORS, "content-type": "text/html" },
  body: `<!DOCTYPE html><title>${text}</title>`,
});
const absent = (answer) => (request, usual) => usual().status === 404 && answer(request, usual);
const onChunks =
  (answer) =>
  (request, ...rest) =>
    request.method === "GET" && isChunk(request.key) && answer(request, ...rest);
const withoutRange = (usual) => usual({ headers: {} });
const hiding = (answer) => ({
  ...answer,
  headers: { ...answer.headers, "access-control-expose-headers": "none", "content-range": "" },
});
const isSuffix = ({ headers }) => headers.range?.startsWith("bytes=-");
const downloads = (log) => log.filter(({ key, sent }) => isChunk(key) && sent > 300_000).length;
const byRange = (log) => assert.equal(downloads(log), 0);
const once = (log) => assert.equal(downloads(log), 1);

function firstTimes(times, answer) {
  const seen = new Map();
  return (request, ...rest) => {
    const id = `${request.key} ${request.headers.range}`;
    if (request.method === "GET") seen.set(id, (seen.get(id) ?? 0) + 1);
    return request.method === "GET" && seen.get(id) <= times && answer(request, ...rest);
  };
}

function cutShort(end) {
  return (_, usual, response) => {
    const { status, headers, body } = usual();
    if (!body) return undefined;
    response
      .writeHead(status, { ...headers, "content-length": body.length })
      .write(body.subarray(0, 5), () => end && response.destroy());
    return null;
  };
}

/** `quirk` makes the server's quirk afresh. Without `fails`, the right values must come. */
const CASES = [
  { name: "behaves", quirk: () => undefined, paths: Object.keys(LAYOUTS), check: byRange },
  {
    name: "answers 403 for absent keys",
    quirk: () => absent(() => ({ status: 403 })),
    paths: ["v2", "raw"],
    fails: ["STORE_FAILED", /403.*missingStatuses/],
  },
  {
    name: "answers 403 for absent keys, and we opt in",
    quirk: () => absent(() => ({ status: 403 })),
    options: { missingStatuses: [403] },
  },
  {
    name: "answers 403 for everything",
    quirk: () => () => ({ status: 403 }),
    fails: ["NOT_FOUND", /403.*access is denied/],
  },
  { name: "answers 401", quirk: () => () => ({ status: 401 }), fails: ["STORE_FAILED", /401/] },
  { name: "gives a page for absent keys", quirk: () => absent(() => html("app")) },
  {
    name: "gives a range of a page for absent keys",
    quirk: () =>
      absent(({ headers }) =>
        headers.range ? { ...html("app"), status: 206, body: "title>" } : html("app"),
      ),
  },
  {
    name: "gives a page for everything",
    quirk: () => () => html("app"),
    fails: ["NOT_FOUND", /HTML page/],
  },
  {
    name: "gives a page for chunks only",
    quirk: () => onChunks(() => html("login")),
    fails: ["STORE_FAILED", /HTML page/],
  },
  {
    name: "gives pages for absent keys, and redirects chunks to a login",
    quirk: () => (request, usual) =>
      isChunk(request.key)
        ? { status: 302, headers: { ...CORS, location: "/login" } }
        : usual().status === 404 && html("app"),
    fails: ["STORE_FAILED", /after a redirect/],
  },
  ...[html("login"), { ...html("login"), body: "Please log in" }, { status: 404 }].map(
    (login, at) => ({
      name: `redirects chunks to login page ${at}`,
      quirk:
        () =>
        ({ method, key }) =>
          method === "GET" &&
          (isChunk(key)
            ? { status: 302, headers: { ...CORS, location: "/login" } }
            : key === "/login" && login),
      fails: ["STORE_FAILED", /after a redirect/],
    }),
  ),
  {
    name: "gives a page for .zattrs alone",
    quirk:
      () =>
      ({ key }) =>
        key.endsWith(".zattrs") && html("robot?"),
    paths: ["v2"],
    fails: ["STORE_FAILED", /zattrs.*HTML page/],
  },
  {
    name: "gives pages for absent keys, then a login page for all",
    quirk() {
      let expired = false;
      return (request, usual) => {
        expired ||= isChunk(request.key);
        return (
          request.method === "GET" &&
          (expired ? html("login") : usual().status === 404 && html("app"))
        );
      };
    },
    fails: ["STORE_FAILED", /login may have expired/],
  },
  {
    name: "labels chunks as HTML",
    quirk: () =>
      onChunks((_, usual) => ({
        ...usual(),
        headers: { ...usual().headers, "content-type": "text/html" },
      })),
  },
  {
    name: "sends 404 for metadata without CORS headers",
    quirk: () => absent(({ key }) => !isChunk(key) && { status: 404, headers: {} }),
  },
  {
    name: "sends 404 for a chunk without CORS headers",
    only: "browser",
    quirk: () => absent(() => ({ status: 404, headers: {} })),
    paths: ["v2"],
    options: { retries: 1 },
    fails: ["STORE_FAILED", /5\.0.*CORS/],
  },
  {
    name: "has no CORS",
    only: "browser",
    quirk: () => (_, usual) => ({ ...usual(), headers: {} }),
    fails: ["STORE_FAILED", /CORS/],
  },
  {
    name: "ignores Range",
    quirk: () => (_, usual) => withoutRange(usual),
    paths: ["shards", "raw"],
    check: once,
  },
  {
    name: "ignores Range and has no ETag",
    quirk: () => (_, usual) => ({ ...withoutRange(usual), headers: CORS }),
    paths: ["shards", "raw"],
    check: once,
  },
  {
    name: "sends more than was asked",
    quirk:
      () =>
      ({ headers }, usual) =>
        /=\d/.test(headers.range) &&
        usual({ headers: { range: headers.range.replace(/-\d+/, "-") } }),
  },
  {
    name: "sends less than was asked",
    quirk:
      () =>
      ({ headers }, usual) =>
        /=\d/.test(headers.range) &&
        usual({
          headers: {
            range: headers.range.replace(
              /(\d+)-(\d+)/,
              (_, a, b) => `${a}-${Math.min(b, Number(a) + 20_000)}`,
            ),
          },
        }),
    check: byRange,
  },
  {
    name: "takes a suffix for a prefix",
    quirk: () => (request, usual) =>
      isSuffix(request) && usual({ headers: { range: request.headers.range.replace("-", "0-") } }),
    check: byRange,
  },
  {
    name: "refuses suffix ranges",
    quirk: () => (request) => isSuffix(request) && { status: 400 },
    paths: ["shards"],
    check: (log) => assert.deepEqual([downloads(log), log.filter(isSuffix).length], [0, 1]),
  },
  {
    name: "refuses suffix ranges and HEAD",
    quirk: () => (request) => (isSuffix(request) || request.method === "HEAD") && { status: 405 },
    check: byRange,
  },
  {
    name: "refuses preflights",
    quirk:
      () =>
      ({ method }) =>
        method === "OPTIONS" && { status: 403, headers: {} },
    check: byRange,
  },
  { name: "hides Content-Range", quirk: () => (_, usual) => hiding(usual()), check: byRange },
  {
    name: "hides Content-Range and refuses suffixes",
    quirk: () => (request, usual) => (isSuffix(request) ? { status: 416 } : hiding(usual())),
    check: byRange,
  },
  {
    name: "hides Content-Range and refuses suffixes and HEAD",
    quirk: () => (request, usual) =>
      isSuffix(request) || request.method === "HEAD" ? { status: 501 } : hiding(usual()),
    paths: ["shards"],
    check: once,
  },
  {
    name: "gzips whole responses",
    quirk: () => (_, usual) =>
      usual().body && {
        status: 200,
        headers: { ...CORS, "content-encoding": "gzip" },
        body: gzipSync(withoutRange(usual).body),
      },
  },
  {
    name: "serves ranges of the gzipped form",
    options: { retries: 1 },
    quirk: () => (request, usual) => {
      const body = withoutRange(usual).body && gzipSync(withoutRange(usual).body);
      const [, first, last] = /(\d*)-(\d*)/.exec(request.headers.range ?? "") ?? [];
      const [start, end] =
        first === ""
          ? [body?.length - last, body?.length]
          : [Number(first), Math.min(Number(last || 1e9) + 1, body?.length)];
      const headers = { ...CORS, "content-encoding": "gzip" };
      if (!body || first === undefined) return body && { status: 200, headers, body };
      if (start >= body.length) return { status: 416 };
      return {
        status: 206,
        headers: { ...headers, "content-range": `bytes ${start}-${end - 1}/${body.length}` },
        body: body.subarray(start, end),
      };
    },
  },
  {
    name: "answers 503 and 429 at first",
    quirk: () => firstTimes(2, ({ key }) => ({ status: key.length % 2 ? 503 : 429 })),
    paths: ["v2", "shards"],
  },
  {
    name: "resets at first",
    quirk: () => firstTimes(1, (_, __, response) => response.destroy() && null),
    paths: ["v2", "shards"],
  },
  {
    name: "cuts bodies short at first",
    quirk: () => firstTimes(1, cutShort(true)),
    paths: ["v2", "shards"],
  },
  {
    name: "stalls at first",
    quirk: () => onChunks(firstTimes(1, ({ key }) => (key.endsWith("4.0") ? null : undefined))),
    paths: ["v2"],
    options: { timeout: 300 },
  },
  {
    name: "stalls in a body at first",
    quirk: () => onChunks(firstTimes(1, cutShort(false))),
    paths: ["v2"],
    options: { timeout: 300 },
  },
  {
    name: "always answers 500",
    quirk: () => onChunks(({ key }) => key.endsWith("4.0") && { status: 500 }),
    paths: ["v2"],
    query: "?secret=1",
    options: { retries: 2 },
    fails: ["STORE_FAILED", /^GET http:\/\/127\.0\.0\.1:\d+\/v2\/4\.0 answered 500$/],
    check: (log) => assert.equal(log.filter(({ status }) => status === 500).length, 3),
  },
  {
    name: "needs a signed URL and a token",
    quirk:
      () =>
      ({ method, url, headers }, usual) =>
        method === "OPTIONS"
          ? {
              ...usual(),
              headers: { ...CORS, "access-control-allow-headers": "authorization, range" },
            }
          : (url.search !== "?sig=a%2Fb+c&se=1" || headers.authorization !== "Bearer t") && {
              status: 401,
            },
    query: "?sig=a%2Fb+c&se=1",
    options: { headers: { Authorization: "Bearer t" } },
  },
];

/** Declares a test for each case. `run` calls `attempt` of awkward-client.mjs. */
export function testAwkwardServers(where, run) {
  for (const {
    name,
    only = where,
    quirk,
    paths = ["v2", "shards", "raw"],
    query = "",
    options,
    fails,
    check,
  } of CASES) {
    if (only !== where) continue;
    test(`a server that ${name}`, async (t) => {
      for (const path of paths) {
        const server = await serveDuring(t, files, quirk());
        const outcome = await run({
          url: `${server.url}/${encodeURIComponent(path)}${query}`,
          options,
          reads: READS,
        });
        if (fails)
          assert.ok(
            outcome.code === fails[0] && fails[1].test(outcome.message),
            `${path}: ${JSON.stringify(outcome)}`,
          );
        else assert.deepEqual(outcome, { values: VALUES }, `${path}: ${outcome.message}`);
        check?.(server.log);
      }
    });
  }
}
