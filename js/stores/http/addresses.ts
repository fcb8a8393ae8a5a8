// Turns addresses, keys and bucket names into URLs.
import { show, ZarrError } from "../../base/errors.js";

const BUCKET_ADDRESS = /^(?<scheme>s3|gs|gcs):\/\/(?<bucket>[\w.-]+)(?<key>\/.*|)$/i;

/** A URL as messages may show it: without its query, which may hold a signature. */
export function withoutQuery(url: string): string {
  return url.split("?")[0];
}

function percentEncode(character: string): string {
  return `%${character.charCodeAt(0).toString(16).toUpperCase()}`;
}

/** Encodes a key for the path of a URL, keeping its slashes. */
export function encodeKey(key: string): string {
  // `encodeURIComponent` leaves these characters alone, but S3 signs them in their encoded form.
  const encoded = encodeURIComponent(key).replace(/[!'()*]/g, percentEncode);
  return encoded.replaceAll("%2F", "/");
}

/** Decodes one segment of a URL's path. A `%` that starts no escape stands for itself. */
export function decodeSegment(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

/** The HTTPS address of a public `s3://` or `gs://` one. Any other is returned as it is. */
function toHttps(address: string): string {
  const parts = BUCKET_ADDRESS.exec(address)?.groups;
  if (!parts) return address;
  const { scheme, bucket, key } = parts;
  const path = encodeKey(key);
  if (scheme.toLowerCase() !== "s3") return `https://storage.googleapis.com/${bucket}${path}`;
  // Amazon's certificate does not cover a bucket name with dots in it.
  if (bucket.includes(".")) return `https://s3.amazonaws.com/${bucket}${path}`;
  return `https://${bucket}.s3.amazonaws.com${path}`;
}

/**
 * Parses a store's address into a URL whose path ends with a slash and which has no fragment. In a
 * browser, the address may be relative to the page.
 */
export function parseStoreUrl(address: string | URL): URL {
  const text = toHttps(String(address));
  const pageUrl = globalThis.location?.href;
  if (!URL.canParse(text, pageUrl)) {
    throw new ZarrError("INVALID_VALUE", `${show(withoutQuery(text))} is not a URL`);
  }
  const url = new URL(text, pageUrl);
  if (url.username) {
    throw new ZarrError(
      "INVALID_VALUE",
      "a URL cannot hold a user name or password; send an Authorization header",
    );
  }
  url.pathname = url.pathname.replace(/\/*$/, "/");
  url.hash = "";
  return url;
}
