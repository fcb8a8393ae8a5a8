// Models of object stores and CDNs, as quirks for the loopback server of server.mjs. Each has one
// bucket, named "bucket", in the first segment of the path.
import { CORS, serveDuring } from "./server.mjs";

const BUCKET = "/bucket";
const XML_HEADERS = { ...CORS, "content-type": "application/xml" };
/** Small, so that most listings have several pages. */
const PAGE_SIZE = 3;

export const isWrite = ({ method }) => method === "PUT" || method === "DELETE";
export const isProbe = ({ key }) => key.includes(".zarr-wasm.probe");

const escapeXml = (text) => text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

export function xmlAnswer(xml, status = 200) {
  return { status, headers: XML_HEADERS, body: `<?xml version="1.0" encoding="UTF-8"?>\n${xml}` };
}

export function xmlError(status, code, message) {
  return xmlAnswer(`<Error><Code>${code}</Code><Message>${message}</Message></Error>`, status);
}

/** The answer to ListObjectsV2 with these parameters. */
export function listObjects(files, parameters) {
  const prefix = parameters.get("prefix") ?? "";
  const keys = [...files.keys()].map((key) => key.slice(BUCKET.length + 1));
  const rolledUp = (key) => {
    const slash = parameters.has("delimiter") ? key.indexOf("/", prefix.length) : -1;
    return slash < 0 ? key : key.slice(0, slash + 1);
  };
  const entries = new Set(keys.filter((key) => key.startsWith(prefix)).map(rolledUp));
  const after = parameters.get("continuation-token") ?? "";
  const remaining = [...entries].filter((entry) => entry > after).sort();
  const page = remaining.slice(0, PAGE_SIZE).map(escapeXml);
  const isTruncated = remaining.length > PAGE_SIZE;
  const elements = page.map((entry) =>
    entry.endsWith("/")
      ? `<CommonPrefixes><Prefix>${entry}</Prefix></CommonPrefixes>`
      : `<Contents><Key>${entry}</Key></Contents>`,
  );
  if (isTruncated) elements.push(`<NextContinuationToken>${page.at(-1)}</NextContinuationToken>`);
  return xmlAnswer(
    `<ListBucketResult xmlns="http://s3.amazonaws.com/doc/2006-03-01/">
       <Name>bucket</Name><Prefix>${escapeXml(prefix)}</Prefix>
       <IsTruncated>${isTruncated}</IsTruncated>${elements.join("")}
     </ListBucketResult>`,
  );
}

/** Serves a bucket that lists. `makeQuirk()` gives what else sets the service apart. */
export async function serveBucket(t, makeQuirk = () => () => undefined) {
  const files = new Map();
  const quirk = makeQuirk(files);
  const server = await serveDuring(t, files, (request, usual) => {
    const isListing = request.key === BUCKET && request.method === "GET";
    return isListing ? listObjects(files, request.url.searchParams) : quirk(request, usual);
  });
  server.storeUrl = `${server.url}${BUCKET}/data.zarr`;
  return server;
}

/** A `fetch` hook that sends every request to the loopback server, whatever host it names. */
export function sendingTo(origin, extraHeaders = {}) {
  return async (request) => {
    const { pathname, search } = new URL(request.url);
    const headers = { ...Object.fromEntries(request.headers), ...extraHeaders };
    const body = request.method === "PUT" ? await request.arrayBuffer() : undefined;
    const { method, signal } = request;
    return fetch(origin + pathname + search, { method, headers, body, signal, redirect: "error" });
  };
}

const hasCondition = ({ headers }) => "if-match" in headers || "if-none-match" in headers;
const withHeaders = (answer, headers) => ({
  ...answer,
  headers: { ...answer.headers, ...headers },
});

/** Writes whatever the conditions say. */
export const ignoringConditions = () => (request, usual) =>
  isWrite(request) ? usual({ headers: {} }) : undefined;

/** Honours If-Match, but not `If-None-Match: *`. */
export const ignoringIfNoneMatch = () => (request, usual) =>
  request.headers["if-none-match"] ? usual({ headers: {} }) : undefined;

export const withWeakEtags = () => (_, usual) => {
  const answer = usual();
  return answer.headers.etag ? withHeaders(answer, { etag: `W/${answer.headers.etag}` }) : answer;
};

/**
 * Ceph and DigitalOcean Spaces serve a quoted ETag, and compare If-Match with the bare one. A
 * condition on DELETE is ignored.
 */
export const ceph = () => (request, usual) => {
  if (request.method === "DELETE") return usual({ headers: {} });
  const etag = request.headers["if-match"];
  return etag ? usual({ headers: { "if-match": `"${etag}"` } }) : undefined;
};

/** Backblaze B2 refuses a write that has a condition. */
export const backblaze = () => (request) => {
  if (!isWrite(request) || !hasCondition(request)) return undefined;
  const message = "A header you provided implies functionality that is not implemented";
  return xmlError(501, "NotImplemented", message);
};

/**
 * Keeps each successful GET for ever, whatever the request's headers say. `idOf(request)` is what
 * it is kept under, and `headers` are added to an answer from the cache.
 */
function caching(quirk, { idOf = ({ url }) => url.href, headers = {} } = {}) {
  const cache = new Map();
  return (request, usual) => {
    const answerOfOrigin = () => quirk(request, usual) ?? usual();
    if (request.method !== "GET") return answerOfOrigin();
    const id = `${idOf(request)} ${request.headers.range}`;
    if (cache.has(id)) return withHeaders(cache.get(id), headers);
    const answer = answerOfOrigin();
    if (answer.status < 300) cache.set(id, answer);
    return answer;
  };
}

/** A CDN in front of a server that behaves. `options` are those of `caching`. */
export const cdn = (options) => () => caching(() => undefined, options);

/**
 * Google Cloud Storage's XML API, with public objects. Writes ignore If-Match and If-None-Match,
 * and honour a generation. Reads are cached by URL.
 */
export function google(files) {
  const generations = new Map();
  let lastGeneration = 1_700_000_000_000_000;
  return caching((request, usual) => {
    const { key, headers } = request;
    const names = Object.keys(headers);
    if (["x-amz-", "x-goog-"].every((start) => names.some((name) => name.startsWith(start)))) {
      const message = "Requests cannot specify both x-amz and x-goog headers.";
      return xmlError(400, "ExcessHeaderValues", message);
    }
    const generation = files.has(key) ? String(generations.get(key)) : "0";
    if (!isWrite(request)) {
      return files.has(key) ? withHeaders(usual(), { "x-goog-generation": generation }) : usual();
    }
    if (request.method === "DELETE" && !files.has(key)) return xmlError(404, "NoSuchKey", "");
    if ((headers["x-goog-if-generation-match"] ?? generation) !== generation) {
      return xmlError(412, "PreconditionFailed", "At least one of the pre-conditions did not hold");
    }
    generations.set(key, ++lastGeneration);
    return usual({ headers: {} });
  });
}

/** Reads from Azure Blob Storage, which takes a suffix range for no range at all. */
export const azureReads = ({ headers }, usual) => {
  const answer = headers.range?.startsWith("bytes=-") ? usual({ headers: {} }) : usual();
  return withHeaders(answer, { "x-ms-request-id": "1" });
};
