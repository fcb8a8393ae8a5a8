// A response that has been read to its end, and what can be told from it.
import { decodeUtf8Lossy } from "../../base/text.js";
import type { Version } from "../store.js";

/** A response with its body. */
export interface HttpResponse {
  status: number;
  headers: Headers;
  redirected: boolean;
  /** The URL that answered, after any redirects. */
  url: string;
  /** The headers that were sent, which may hold secrets. */
  requestHeaders: Headers;
  /** Whether an earlier attempt was made, which may have had its effect. */
  retried: boolean;
  /** Whether the request's `isUnwanted` said so, in which case `bytes` is empty. */
  isUnwanted: boolean;
  bytes: Uint8Array;
}

/** How much of a body is looked at to tell an HTML page from data. */
const SNIFFED_BYTES = 512;
/** Text holds no control character below the tab. */
const LOWEST_TEXT_BYTE = 9;
const HTML_TAG_OR_COMMENT = /<(!--|\/?[a-z]\w*[\s>])/i;

/** In a version's tag, this comes between the ETag and the generation that Google adds. */
export const GENERATION_SEPARATOR = " generation ";

/** The version of the object, from its ETag and generation or else from its date. */
export function versionOf({ headers }: HttpResponse): Version | undefined {
  const etag = headers.get("etag") ?? "";
  const generation = headers.get("x-goog-generation");
  if (generation) return { tag: etag + GENERATION_SEPARATOR + generation, strong: true };
  if (etag) return { tag: etag, strong: !etag.startsWith("W/") };
  const lastModified = headers.get("last-modified");
  return lastModified ? { tag: lastModified, strong: false } : undefined;
}

/** Whether the content type is HTML. Some servers give that to every file without an extension. */
export function hasHtmlType({ headers }: HttpResponse): boolean {
  return /html/i.test(headers.get("content-type") ?? "");
}

/** Whether the body starts with a tag. This tells a page from metadata, since JSON never does. */
export function startsWithTag({ bytes }: HttpResponse): boolean {
  return /^\s*</.test(decodeUtf8Lossy(bytes.subarray(0, SNIFFED_BYTES)));
}

/**
 * Whether the body is an HTML page, where a chunk with any bytes at all might have been sent. The
 * content type alone is not enough to say so.
 */
export function isHtmlPage(response: HttpResponse): boolean {
  const firstBytes = response.bytes.subarray(0, SNIFFED_BYTES);
  const text = decodeUtf8Lossy(firstBytes);
  if (/^\s*<!doctype html/i.test(text)) return true;
  const isText = text !== "" && firstBytes.every((byte) => byte >= LOWEST_TEXT_BYTE);
  if (!isText || !hasHtmlType(response)) return false;
  return response.redirected || HTML_TAG_OR_COMMENT.test(text);
}
