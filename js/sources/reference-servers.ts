// Finds out which server a kerchunk reference file on disk points at.
import { readFile } from "node:fs/promises";
import { ZarrError } from "../api/index.js";

/**
 * A string that starts a list or is the value of a key, and starts with a web server's origin. It
 * finds the URLs of references, templates and generators, but not those in attributes, whose
 * quotes are escaped.
 */
const ORIGIN_IN_JSON = /[[:]\s*"(https?:\/\/[^/"?#]+)/gi;

/**
 * The origin that headers are meant for, which is the only one that the references name. It is
 * undefined if they name none. Where there are several, none of them can be trusted with a secret.
 */
export async function onlyOriginInReferences(path: string): Promise<string | undefined> {
  const advice = "name the one that the headers are for with --header-origin";
  if (!/\.json$/i.test(path)) {
    throw new ZarrError("INVALID_VALUE", `Parquet references may name any server; ${advice}`);
  }
  const text = await readFile(/^file:/i.test(path) ? new URL(path) : path, "utf8");
  const origins = new Set<string>();
  for (const [, origin] of text.replaceAll("\\/", "/").matchAll(ORIGIN_IN_JSON)) {
    if (URL.canParse(origin)) origins.add(new URL(origin).origin);
  }
  if (origins.size <= 1) return [...origins][0];
  throw new ZarrError("INVALID_VALUE", `the references name ${origins.size} servers; ${advice}`);
}
