// A `fetch` hook that gives each server the credentials that are meant for it, and no others.
import { ZarrError } from "../api/index.js";
import type { S3Service } from "./s3.js";

/** The credentials of one store. */
export interface StoreCredentials {
  headers: Headers;
  /** The only origin that gets the headers. */
  headerOrigin: string | undefined;
  /** It signs the requests that go to S3. */
  s3?: S3Service;
  /** Whether the requests follow kerchunk references, which may name `s3://` addresses. */
  followsReferences?: boolean;
}

/** As many as `fetch` follows. */
const MAX_REDIRECTS = 20;
const REDIRECT_STATUSES = [301, 302, 303, 307, 308];
const SEE_OTHER = 303;
const FIRST_ERROR_STATUS = 400;
/** Shorter texts occur in any sentence. */
const SHORTEST_SECRET = 4;
/** This many characters in a row of a secret are hidden, even where the rest is absent. */
const PIECE_LENGTH = 6;

/** A short secret is its own only piece. */
function piecesOf(secret: string): string[] {
  const count = Math.max(secret.length - PIECE_LENGTH + 1, 1);
  return Array.from({ length: count }, (_, start) => secret.slice(start, start + PIECE_LENGTH));
}

/** A server may cut a secret short, or escape some of its characters, so pieces are looked for. */
function secretPiecesOf({ headers, s3 }: StoreCredentials): Set<string> {
  const secrets = [...(s3?.secrets ?? [])];
  headers.forEach((value) => {
    secrets.push(value, ...value.split(/[ ,;=]/));
  });
  const spellings = secrets
    .flatMap((secret) => [secret, encodeURIComponent(secret)])
    .filter((secret) => secret.length >= SHORTEST_SECRET);
  return new Set(spellings.flatMap(piecesOf));
}

/** The text with one ellipsis for each stretch that the pieces cover. */
function hidePieces(text: string, pieces: Set<string>): string {
  let shown = "";
  let hiddenUntil = -1;
  for (let start = 0; start < text.length; start++) {
    for (let length = SHORTEST_SECRET; length <= PIECE_LENGTH; length++) {
      if (!pieces.has(text.slice(start, start + length))) continue;
      if (start > hiddenUntil) shown += "\u2026";
      hiddenUntil = Math.max(hiddenUntil, start + length);
    }
    if (start >= hiddenUntil) shown += text[start];
  }
  return shown;
}

/** The library quotes a server's explanation of a failure, and that may quote the request. */
async function withoutSecrets(response: Response, pieces: Set<string>): Promise<Response> {
  if (response.status < FIRST_ERROR_STATUS || !response.body) return response;
  const text = hidePieces(await response.text(), pieces);
  return new Response(text, { status: response.status, headers: response.headers });
}

async function headersFor(
  { method, url, headers: own }: { method: string; url: URL; headers: Headers },
  access: StoreCredentials,
): Promise<Headers> {
  const headers = new Headers(url.origin === access.headerOrigin ? access.headers : undefined);
  own.forEach((value, name) => {
    headers.set(name, value);
  });
  const isAuthorized = headers.has("authorization");
  return access.s3 && !isAuthorized ? access.s3.sign(method, url, headers) : headers;
}

/** Where a response redirects to, if it does. */
function redirectTarget(response: Response, from: URL): URL | undefined {
  const location = response.headers.get("location");
  if (!REDIRECT_STATUSES.includes(response.status) || location === null) return undefined;
  const target = URL.canParse(location, from.href) ? new URL(location, from) : undefined;
  if (target && /^https?:$/.test(target.protocol) && !target.username && !target.password) {
    return target;
  }
  const message = `${from.origin}${from.pathname} redirects to something that is no plain HTTP URL`;
  throw new ZarrError("STORE_FAILED", message);
}

/**
 * Makes the hook. It follows redirects itself, because `fetch` would pass headers such as
 * `X-Api-Key` and S3's session token on to any other server.
 */
export function privateFetch(access: StoreCredentials): (request: Request) => Promise<Response> {
  const pieces = secretPiecesOf(access);
  return async (request) => {
    const { signal, cache } = request;
    let method = request.method;
    let body = request.body ? await request.blob() : undefined;
    let url = new URL(request.url);
    if (access.s3 && access.followsReferences) url = access.s3.relocate(url);

    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      const headers = await headersFor({ method, url, headers: request.headers }, access);
      const options: RequestInit = { method, headers, body, signal, cache, redirect: "manual" };
      const response = await fetch(new Request(url, options));
      const target = redirectTarget(response, url);
      if (!target) {
        // The library tells a login page from an absent key by these two.
        const history = { redirected: { value: redirects > 0 }, url: { value: url.href } };
        return Object.defineProperties(await withoutSecrets(response, pieces), history);
      }
      await response.body?.cancel();
      if (response.status === SEE_OTHER && method !== "HEAD") {
        method = "GET";
        body = undefined;
      }
      url = target;
    }
    throw new ZarrError("STORE_FAILED", `${url.origin}${url.pathname} redirects without end`);
  };
}
