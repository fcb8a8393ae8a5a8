// Puts a server's own explanation of a failure into a message, without the request's secrets.
import { ZarrError } from "../../base/errors.js";
import { decodeUtf8Lossy } from "../../base/text.js";
import { decodeSegment, withoutQuery } from "./addresses.js";
import type { HttpResponse } from "./response.js";

const MOST_READ_BYTES = 8192;
const MOST_SHOWN_CHARACTERS = 300;
/** Shorter values, such as a SAS token's `sp=r`, are no secrets and occur in any sentence. */
const SHORTEST_SECRET = 6;

/**
 * Where servers put their explanation, in the order in which it is looked for: in the XML of the
 * object stores, in a page's title, in JSON, or in plain text. Bodies are often malformed or cut
 * short, so no parser is used.
 */
const EXPLANATIONS = [
  /<Message>([^<]+)/,
  /<title>([^<]+)/i,
  /"(?:message|detail|error)"\s*:\s*"((?:[^"\\]|\\.)+)"/i,
  /^\s*([^<\s\ufffd][^\ufffd]*)$/,
];

const ENTITIES = new Map(Object.entries({ amp: "&", apos: "'", quot: '"', lt: "<", gt: ">" }));

function textOf({ bytes }: HttpResponse): string {
  return decodeUtf8Lossy(bytes.subarray(0, MOST_READ_BYTES));
}

/** An object store's name for the failure, such as `AccessDenied`. */
export function errorCodeOf(response: HttpResponse): string | undefined {
  return /<Code>(\w+)</.exec(textOf(response))?.[1];
}

export function isBucketMissing(response: HttpResponse): boolean {
  const code = errorCodeOf(response);
  return code === "NoSuchBucket" || code === "ContainerNotFound";
}

/** Servers may quote the request: its query, and its headers. */
function withoutSecrets(text: string, url: string, requestHeaders: Headers): string {
  const parameters = url.split(/[?&]/).slice(1);
  const queryValues = parameters.map((parameter) => parameter.replace(/^[^=]*=/, ""));
  const secrets = [...queryValues, ...queryValues.map(decodeSegment)];
  for (const value of requestHeaders.values()) secrets.push(...value.split(/[ ,;=]/));
  // A hook may have added others, which are known only by their place.
  let shown = text.replace(/(\?|\b(?:Bearer |(?:sig|signature|token)=))\S+/gi, "$1\u2026");
  for (const secret of secrets) {
    if (secret.length >= SHORTEST_SECRET) shown = shown.replaceAll(secret, "\u2026");
  }
  return shown;
}

/** For example `GET https://host/key answered 403 (AccessDenied: Request has expired)`. */
export function describeAnswer(method: string, url: string, response: HttpResponse): string {
  const answer = `${method} ${withoutQuery(url)} answered ${response.status}`;
  const text = textOf(response);
  const message = EXPLANATIONS.map((pattern) => pattern.exec(text)?.[1]).find(Boolean);
  const explanation = [errorCodeOf(response), message].filter(Boolean).join(": ");
  const unescaped = explanation.replace(/&(\w+);/g, (whole, name) => ENTITIES.get(name) ?? whole);
  const oneLine = unescaped.replace(/[\s\p{C}]+/gu, " ").trim();
  const shown = withoutSecrets(oneLine, url, response.requestHeaders);
  return shown ? `${answer} (${shown.slice(0, MOST_SHOWN_CHARACTERS)})` : answer;
}

/** The error for a status that was not expected. `advice` is added to the end of its message. */
export function statusError(
  method: string,
  url: string,
  response: HttpResponse,
  advice = "",
): ZarrError {
  return new ZarrError("STORE_FAILED", describeAnswer(method, url, response) + advice);
}
