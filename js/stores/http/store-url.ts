// Turns the address that a user gives into the URL of a store.
import { refuse, show, ZarrError } from "../../base/errors.js";
import { encodeKey, withoutQuery } from "./addresses.js";
import type { FetchStoreOptions } from "./options.js";

const BUCKET_ADDRESS = /^(?<scheme>s3|gs|gcs):\/\/(?<bucket>[\w.-]+)(?<key>\/.*|)$/i;
const AZURE_ADDRESS = /^(?:az|abfss?|wasbs?):\/\/(?<authority>[^/?]*)(?<key>[^?]*)(?<query>.*)$/i;
/** `container`, `container@account`, `container@host` or `host`. Only a host has dots. */
const AZURE_AUTHORITY = /^(?:(?<container>[\w$-]+)(?:@|$))?(?<host>[\w.-]*)$/;
/** What the global `fetch` can read: the web, and the files of extensions and packaged apps. */
const FETCHABLE_PROTOCOL = /^(https?|[\w-]+-extension|app|capacitor|tauri):$/;

function bucketUrl({ scheme, bucket, key }: Record<string, string>): string {
  const path = encodeKey(key);
  if (scheme.toLowerCase() !== "s3") return `https://storage.googleapis.com/${bucket}${path}`;
  // Amazon's certificate does not cover a bucket name with dots in it.
  if (bucket.includes(".")) return `https://s3.amazonaws.com/${bucket}${path}`;
  return `https://${bucket}.s3.amazonaws.com${path}`;
}

/** The query is a SAS token. A Data Lake account serves the same files from its Blob host. */
function azureUrl({ authority, key, query }: Record<string, string>, account = ""): string {
  const { container, host } = AZURE_AUTHORITY.exec(authority)?.groups ?? {};
  const isHost = host?.includes(".");
  const name = host || account;
  if (!isHost && !(container && /^\w+$/.test(name))) {
    refuse("an Azure address is az://container@account/path, or needs the option azureAccount");
  }
  const blobHost = isHost ? host.replace(".dfs.", ".blob.") : `${name}.blob.core.windows.net`;
  return `https://${blobHost}${container ? `/${container}` : ""}${encodeKey(key)}${query}`;
}

/** The HTTPS form of a cloud's own address. Any other is returned as it is. */
function toHttps(address: string, azureAccount: string | undefined): string {
  const bucketParts = BUCKET_ADDRESS.exec(address)?.groups;
  if (bucketParts) return bucketUrl(bucketParts);
  const azureParts = AZURE_ADDRESS.exec(address)?.groups;
  return azureParts ? azureUrl(azureParts, azureAccount) : address;
}

function parseUrl(text: string): URL {
  try {
    return new URL(text, globalThis.location?.href);
  } catch {
    // The cause is left out, since it quotes the query and any password.
    return refuse(`${show(withoutQuery(text.replace(/\/\/.*@/, "//")))} is not a URL`);
  }
}

/**
 * Parses a store's address into a URL whose path ends with a slash and which has no fragment. In a
 * browser, the address may be relative to the page.
 */
export function parseStoreUrl(address: string | URL, options: FetchStoreOptions = {}): URL {
  const url = parseUrl(toHttps(String(address), options.azureAccount));
  if (url.username || url.password) {
    refuse("a URL cannot hold a user name or password; send an Authorization header");
  }
  if (!options.fetch && !FETCHABLE_PROTOCOL.test(url.protocol)) {
    throw new ZarrError(
      "UNSUPPORTED",
      `${url.protocol} URLs are not supported; use http, https, s3, gs or az, or give a fetch hook`,
    );
  }
  url.pathname = url.pathname.replace(/\/*$/, "/");
  url.hash = "";
  return url;
}
