// Reads the HTML pages with which plain web servers show a folder. A server may hide any entry, as
// nginx does those that start with a dot, so such a page never proves that a key is absent.
import { sameItems } from "../../../base/shape.js";
import { decodeUtf8Lossy } from "../../../base/text.js";
import { decodeSegment, withoutQuery } from "../addresses.js";
import { inBrowser, unlessNoResponse } from "../client.js";
import { statusError } from "../explanation.js";
import type { HttpReader } from "../reader.js";

/** Python's http.server writes the first, and nginx, Apache and many others the second. */
const TITLE = /<title>\s*(?:Directory listing for|Index of) (\/[^<]*)<\/title>/i;
const LINK = /<a\s(?:[^<>]*?\s)?href\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))/gi;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };
const HIGHEST_CODE_POINT = 0x10ffff;

function unescapeHtml(text: string): string {
  return text.replace(/&(#?\w+);/g, (entity, name: string) => {
    if (!name.startsWith("#")) return ENTITIES[name] ?? entity;
    // With a zero in front, `Number` reads both the decimal "65" and the hexadecimal "x41".
    const codePoint = Number(`0${name.slice(1)}`);
    return codePoint <= HIGHEST_CODE_POINT ? String.fromCodePoint(codePoint) : entity;
  });
}

function decodedSegments(path: string): string[] {
  return path.split("/").filter(Boolean).map(decodeSegment);
}

/**
 * Whether the page's title names this folder, which a fallback page or a login page does not. Only
 * the last name is compared, since a proxy may have changed the start of the path.
 */
function isIndexOf(html: string, folder: URL): boolean {
  const title = TITLE.exec(html)?.[1];
  if (title === undefined) return false;
  const titlePath = unescapeHtml(title);
  const name = decodedSegments(folder.pathname).at(-1);
  // Python puts the query in the title, and Apache leaves off the last slash.
  const shownPath = titlePath.replace(/\/(\?.*)?$/s, "");
  return name === undefined || shownPath.endsWith(`/${name}`);
}

/** The entry of the folder that a link leads to, or undefined if it leads anywhere else. */
function entryAt(href: string, folder: URL): string | undefined {
  let target: URL;
  try {
    target = new URL(href, folder);
  } catch {
    // What is no URL is no entry.
    return undefined;
  }
  const folderSegments = decodedSegments(folder.pathname);
  const segments = decodedSegments(target.pathname);
  const name = segments.pop();
  const isInFolder = target.origin === folder.origin && sameItems(segments, folderSegments);
  if (!isInFolder || name === undefined || name.includes("/")) return undefined;
  return target.pathname.endsWith("/") ? `${name}/` : name;
}

/**
 * The names of the files and folders that the server's index of `prefix` shows, with a slash after
 * each folder. It is undefined if the server has no index of it.
 */
export async function readFolderIndex(
  reader: HttpReader,
  prefix: string,
  signal: AbortSignal | undefined,
): Promise<string[] | undefined> {
  const url = reader.requestUrl(prefix);
  const sending = reader.client.send(url, {
    signal,
    fresh: true,
    // In a browser, a refusal without CORS headers gets no response.
    retriesWithoutResponse: inBrowser() ? 0 : undefined,
    // Some servers answer this for any folder.
    finalStatuses: [500],
  });
  const response = inBrowser() ? await unlessNoResponse(sending) : await sending;
  if (!response) return undefined;
  const { status } = response;
  if (status === 429 || status > 501) throw statusError("GET", url, response);
  if (status !== 200) return undefined;

  const html = decodeUtf8Lossy(response.bytes);
  const folder = new URL(withoutQuery(url));
  if (!isIndexOf(html, folder)) return undefined;
  const entries = new Set<string>();
  for (const [, doubleQuoted, singleQuoted, unquoted] of html.matchAll(LINK)) {
    const entry = entryAt(unescapeHtml(doubleQuoted ?? singleQuoted ?? unquoted), folder);
    if (entry !== undefined) entries.add(entry);
  }
  return [...entries];
}
