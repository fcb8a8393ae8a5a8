// The ways in which real servers misbehave, and what a reader must make of each.
import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { isChunk } from "./kit.mjs";
import { CORS, parseRange } from "./server.mjs";

/** The arrays that every server holds, by path, and how each differs from plain v3 rows. */
export const LAYOUTS = {
  v2: { zarrFormat: 2, compressor: "zstd" },
  shards: { shards: [8, 16384] },
  raw: { chunks: [5, 16384] },
  "a b#%é": {},
};

/** Only a whole shard or a whole raw chunk, of five 64 KiB rows, is larger than this. */
const WHOLE_OBJECT_BYTES = 300_000;
const GZIP_HEADERS = { ...CORS, "content-encoding": "gzip" };
const REDIRECT_TO_LOGIN = { status: 302, headers: { ...CORS, location: "/login" } };

const htmlPage = (title) => ({
  status: 200,
  headers: { ...CORS, "content-type": "text/html" },
  body: `<!DOCTYPE html><title>${title}</title>`,
});

const withHeaders = (answer, headers) => ({
  ...answer,
  headers: { ...answer.headers, ...headers },
});

const hideContentRange = (answer) =>
  withHeaders(answer, { "access-control-expose-headers": "none", "content-range": "" });

const ignoreRange = (usual) => usual({ headers: {} });
const asksForSuffix = ({ headers }) => headers.range?.startsWith("bytes=-");
const asksFromOffset = ({ headers }) => /=\d/.test(headers.range);
const asksForSuffixOrHead = (request) => asksForSuffix(request) || request.method === "HEAD";

/** Applies a quirk to the requests that pass a test, and gives the others the usual answer. */
function when(applies, quirk) {
  return (request, usual, response) =>
    applies(request, usual) ? quirk(request, usual, response) : undefined;
}

const onAbsentKeys = (quirk) => when((_, usual) => usual().status === 404, quirk);
const onChunks = (quirk) => when(({ method, key }) => method === "GET" && isChunk(key), quirk);
const onRowFour = (quirk) => when(({ key }) => key.endsWith("4.0"), quirk);

/** Applies a quirk to the first few GETs of each range of each key. */
function onFirstAttempts(attemptCount, quirk) {
  const attempts = new Map();
  return (request, usual, response) => {
    if (request.method !== "GET") return undefined;
    const id = `${request.key} ${request.headers.range}`;
    const attempt = (attempts.get(id) ?? 0) + 1;
    attempts.set(id, attempt);
    return attempt <= attemptCount ? quirk(request, usual, response) : undefined;
  };
}

/** Answers with the usual answer to another Range header, which `rewrite` makes from the real. */
function rewriteRange(rewrite) {
  return ({ headers }, usual) => usual({ headers: { range: rewrite(headers.range) } });
}

function limitRangeLength(range) {
  const shorten = (_, first, last) => `${first}-${Math.min(Number(last), Number(first) + 20_000)}`;
  return range.replace(/(\d+)-(\d+)/, shorten);
}

const neverAnswer = () => null;

function resetConnection(_request, _usual, response) {
  response.destroy();
  return null;
}

/** Promises a whole body but sends five bytes. It then closes the connection, or stalls. */
function sendPartOfBody({ thenClose }) {
  return (_, usual, response) => {
    const { status, headers, body } = usual();
    if (!body) return undefined;
    response.writeHead(status, { ...headers, "content-length": body.length });
    response.write(body.subarray(0, 5), () => {
      if (thenClose) response.destroy();
    });
    return null;
  };
}

function redirectChunksToLogin(loginAnswer) {
  return ({ method, key }) => {
    if (method !== "GET") return undefined;
    if (isChunk(key)) return REDIRECT_TO_LOGIN;
    return key === "/login" ? loginAnswer : undefined;
  };
}

/** Gives a page for absent keys, and a login page for every key once a chunk is asked for. */
function expireLoginAtFirstChunk() {
  let hasExpired = false;
  return ({ method, key }, usual) => {
    if (isChunk(key)) hasExpired = true;
    if (method !== "GET") return undefined;
    if (hasExpired) return htmlPage("login");
    return usual().status === 404 ? htmlPage("app") : undefined;
  };
}

function gzipWholeResponse(_, usual) {
  if (!usual().body) return undefined;
  return { status: 200, headers: GZIP_HEADERS, body: gzipSync(ignoreRange(usual).body) };
}

function serveRangeOfGzip(request, usual) {
  const stored = ignoreRange(usual).body;
  if (!stored) return undefined;
  const body = gzipSync(stored);
  const range = parseRange(request.headers.range, body.length);
  if (!range) return { status: 200, headers: GZIP_HEADERS, body };
  const { start, end } = range;
  if (start >= body.length) return { status: 416 };
  return {
    status: 206,
    headers: { ...GZIP_HEADERS, "content-range": `bytes ${start}-${end - 1}/${body.length}` },
    body: body.subarray(start, end),
  };
}

function requireSignatureAndToken({ method, url, headers }, usual) {
  if (method === "OPTIONS") {
    const allowed = { ...CORS, "access-control-allow-headers": "authorization, range" };
    return { ...usual(), headers: allowed };
  }
  const isAuthorized = url.search === "?sig=a%2Fb+c&se=1" && headers.authorization === "Bearer t";
  return isAuthorized ? undefined : { status: 401 };
}

const wholeDownloads = (log) =>
  log.filter(({ key, sent }) => isChunk(key) && sent > WHOLE_OBJECT_BYTES).length;
const expectOnlyRanges = (log) => assert.equal(wholeDownloads(log), 0);
const expectOneDownload = (log) => assert.equal(wholeDownloads(log), 1);
const storeFailed = (message) => ({ code: "STORE_FAILED", message });
const notFound = (message) => ({ code: "NOT_FOUND", message });

const LOGIN_ANSWERS = [
  htmlPage("login"),
  { ...htmlPage("login"), body: "Please log in" },
  { status: 404 },
];

/**
 * Each case has a `name` and may have:
 * - `quirk`: the misbehaviour, as `serve` takes it. One that keeps state is given as `makeQuirk`,
 *   which makes it afresh for each server.
 * - `paths`: the arrays to read, by default "v2", "shards" and "raw".
 * - `query` and `options`: the end of the store's URL, and the options of its FetchStore.
 * - `fails`: the `code` and `message` of the error. Without it, the right values must come.
 * - `checkLog`: assertions about the server's requests.
 * - `only`: the one runtime that the case applies to.
 */
export const CASES = [
  { name: "behaves", paths: Object.keys(LAYOUTS), checkLog: expectOnlyRanges },

  // Denied access.
  {
    name: "answers 403 for absent keys",
    quirk: onAbsentKeys(() => ({ status: 403 })),
    paths: ["v2", "raw"],
    fails: storeFailed(/403.*missingStatuses/),
  },
  {
    name: "answers 403 for absent keys, and we opt in",
    quirk: onAbsentKeys(() => ({ status: 403 })),
    options: { missingStatuses: [403] },
  },
  {
    name: "answers 403 for everything",
    quirk: () => ({ status: 403 }),
    fails: notFound(/403.*access is denied/),
  },
  { name: "answers 401", quirk: () => ({ status: 401 }), fails: storeFailed(/401/) },
  {
    name: "needs a signed URL and a token",
    quirk: requireSignatureAndToken,
    query: "?sig=a%2Fb+c&se=1",
    options: { headers: { Authorization: "Bearer t" } },
  },

  // HTML pages in place of data.
  { name: "gives a page for absent keys", quirk: onAbsentKeys(() => htmlPage("app")) },
  {
    name: "gives a range of a page for absent keys",
    quirk: onAbsentKeys(({ headers }) =>
      headers.range ? { ...htmlPage("app"), status: 206, body: "title>" } : htmlPage("app"),
    ),
  },
  {
    name: "gives a page for everything",
    quirk: () => htmlPage("app"),
    fails: notFound(/HTML page/),
  },
  {
    name: "gives a page for chunks only",
    quirk: onChunks(() => htmlPage("login")),
    fails: storeFailed(/HTML page/),
  },
  {
    name: "gives pages for absent keys, and redirects chunks to a login",
    quirk({ key }, usual) {
      if (isChunk(key)) return REDIRECT_TO_LOGIN;
      return usual().status === 404 ? htmlPage("app") : undefined;
    },
    fails: storeFailed(/after a redirect/),
  },
  ...LOGIN_ANSWERS.map((loginAnswer, index) => ({
    name: `redirects chunks to login page ${index}`,
    quirk: redirectChunksToLogin(loginAnswer),
    fails: storeFailed(/after a redirect/),
  })),
  {
    name: "gives a page for .zattrs alone",
    quirk: ({ key }) => (key.endsWith(".zattrs") ? htmlPage("robot?") : undefined),
    paths: ["v2"],
    fails: storeFailed(/zattrs.*HTML page/),
  },
  {
    name: "gives pages for absent keys, then a login page for all",
    makeQuirk: expireLoginAtFirstChunk,
    fails: storeFailed(/login may have expired/),
  },
  {
    name: "labels chunks as HTML",
    quirk: onChunks((_, usual) => withHeaders(usual(), { "content-type": "text/html" })),
  },

  // Missing CORS headers.
  {
    name: "sends 404 for metadata without CORS headers",
    quirk: onAbsentKeys(({ key }) => (isChunk(key) ? undefined : { status: 404, headers: {} })),
  },
  {
    name: "sends 404 for a chunk without CORS headers",
    only: "browser",
    quirk: onAbsentKeys(() => ({ status: 404, headers: {} })),
    paths: ["v2"],
    options: { retries: 1 },
    fails: storeFailed(/5\.0.*CORS/),
  },
  {
    name: "has no CORS",
    only: "browser",
    quirk: (_, usual) => ({ ...usual(), headers: {} }),
    fails: storeFailed(/CORS/),
  },

  // Ranges that are ignored, misread or refused.
  {
    name: "ignores Range",
    quirk: (_, usual) => ignoreRange(usual),
    paths: ["shards", "raw"],
    checkLog: expectOneDownload,
  },
  {
    name: "ignores Range and has no ETag",
    quirk: (_, usual) => ({ ...ignoreRange(usual), headers: CORS }),
    paths: ["shards", "raw"],
    checkLog: expectOneDownload,
  },
  {
    name: "sends more than was asked",
    quirk: when(
      asksFromOffset,
      rewriteRange((range) => range.replace(/-\d+/, "-")),
    ),
  },
  {
    name: "sends less than was asked",
    quirk: when(asksFromOffset, rewriteRange(limitRangeLength)),
    checkLog: expectOnlyRanges,
  },
  {
    name: "takes a suffix for a prefix",
    quirk: when(
      asksForSuffix,
      rewriteRange((range) => range.replace("-", "0-")),
    ),
    checkLog: expectOnlyRanges,
  },
  {
    name: "refuses suffix ranges",
    quirk: when(asksForSuffix, () => ({ status: 400 })),
    paths: ["shards"],
    checkLog: (log) =>
      assert.deepEqual([wholeDownloads(log), log.filter(asksForSuffix).length], [0, 1]),
  },
  {
    name: "refuses suffix ranges and HEAD",
    quirk: when(asksForSuffixOrHead, () => ({ status: 405 })),
    checkLog: expectOnlyRanges,
  },
  {
    name: "refuses preflights",
    quirk: ({ method }) => (method === "OPTIONS" ? { status: 403, headers: {} } : undefined),
    checkLog: expectOnlyRanges,
  },
  {
    name: "hides Content-Range",
    quirk: (_, usual) => hideContentRange(usual()),
    checkLog: expectOnlyRanges,
  },
  {
    name: "hides Content-Range and refuses suffixes",
    quirk: (request, usual) =>
      asksForSuffix(request) ? { status: 416 } : hideContentRange(usual()),
    checkLog: expectOnlyRanges,
  },
  {
    name: "hides Content-Range and refuses suffixes and HEAD",
    quirk: (request, usual) =>
      asksForSuffixOrHead(request) ? { status: 501 } : hideContentRange(usual()),
    paths: ["shards"],
    checkLog: expectOneDownload,
  },

  // Compression in transit.
  { name: "gzips whole responses", quirk: gzipWholeResponse },
  { name: "serves ranges of the gzipped form", quirk: serveRangeOfGzip, options: { retries: 1 } },

  // Failures that are retried.
  {
    name: "answers 503 and 429 at first",
    makeQuirk: () => onFirstAttempts(2, ({ key }) => ({ status: key.length % 2 ? 503 : 429 })),
    paths: ["v2", "shards"],
  },
  {
    name: "resets at first",
    makeQuirk: () => onFirstAttempts(1, resetConnection),
    paths: ["v2", "shards"],
  },
  {
    name: "cuts bodies short at first",
    makeQuirk: () => onFirstAttempts(1, sendPartOfBody({ thenClose: true })),
    paths: ["v2", "shards"],
  },
  {
    name: "stalls at first",
    makeQuirk: () => onChunks(onFirstAttempts(1, onRowFour(neverAnswer))),
    paths: ["v2"],
    options: { timeout: 300 },
  },
  {
    name: "stalls in a body at first",
    makeQuirk: () => onChunks(onFirstAttempts(1, sendPartOfBody({ thenClose: false }))),
    paths: ["v2"],
    options: { timeout: 300 },
  },
  {
    name: "always answers 500",
    quirk: onChunks(onRowFour(() => ({ status: 500 }))),
    paths: ["v2"],
    query: "?secret=1",
    options: { retries: 2 },
    fails: storeFailed(/^GET http:\/\/127\.0\.0\.1:\d+\/v2\/4\.0 answered 500$/),
    checkLog: (log) => assert.equal(log.filter(({ status }) => status === 500).length, 3),
  },
];
