// S3-style object stores: their URLs, and ListObjectsV2.
import { ZarrError } from "../../base/errors.js";
import type { ListOptions } from "../store.js";
import { statusError } from "./absence.js";
import { decodeSegment } from "./addresses.js";
import { type Exchange, type HttpClient, inBrowser, NoAnswer } from "./client.js";

const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

function texts(xml: string, pattern: string): string[] {
  const entity = (whole: string, name: string): string =>
    name.startsWith("#")
      ? String.fromCodePoint(Number(`0${name.slice(1)}`))
      : (ENTITIES[name] ?? whole);
  return Array.from(xml.matchAll(new RegExp(`${pattern}([^<]*)<`, "g")), (match) =>
    match[1].replace(/&(#?\w+);/g, entity),
  );
}

export class BucketListing {
  /** How many segments of the path may name the bucket: one, or none if the host does. */
  #depths: number[];
  #proven = false;
  /** Some servers answer 500 for any folder, but it may also be a passing fault, so it proves nothing. */
  #sawFault = false;

  constructor(
    private readonly client: HttpClient,
    private readonly base: URL,
  ) {
    this.#depths = base.pathname === "/" || /.\.s3[.-]/.test(base.hostname) ? [0] : [1, 0];
  }

  /** Keys as a store gives them. Throws UNSUPPORTED if the server has no listing. */
  async *list(prefix: string, options: ListOptions): AsyncIterable<string> {
    this.#sawFault = false;
    for (const depth of this.#depths) {
      const segments = this.base.pathname.split("/").filter(Boolean);
      const root = segments
        .slice(depth)
        .map((segment) => `${decodeSegment(segment)}/`)
        .join("");
      const page = (token?: string): Promise<string | undefined> =>
        this.#page(segments.slice(0, depth), root + prefix.slice(1), token, options);
      let xml = await page();
      if (xml === undefined) continue;
      [this.#depths, this.#proven] = [[depth], true];
      const tokens = new Set<string | undefined>([undefined]);
      while (xml !== undefined) {
        for (const key of texts(xml, "(?:<Key>|<CommonPrefixes>\\s*<Prefix>)")) {
          // Consoles make folders as empty objects whose keys end in a slash.
          if (key !== root + prefix.slice(1) && (options.shallow || !key.endsWith("/")))
            yield `/${key.slice(root.length)}`;
        }
        const [token] = texts(xml, "<NextContinuationToken>");
        if (tokens.has(token) && (token || /<IsTruncated>true/.test(xml)))
          throw new ZarrError("STORE_FAILED", `${this.base.origin} cut a listing short`);
        tokens.add(token);
        xml = token ? await page(token) : undefined;
      }
      return;
    }
    if (!this.#sawFault) this.#depths = [];
    throw new ZarrError("UNSUPPORTED", `${this.base.origin} does not list its keys`);
  }

  async #page(
    bucket: string[],
    prefix: string,
    token: string | undefined,
    { shallow, signal }: ListOptions,
  ): Promise<string | undefined> {
    const query = [
      this.base.search.slice(1),
      "list-type=2",
      `prefix=${encodeURIComponent(prefix)}`,
    ];
    if (shallow) query.push("delimiter=%2F");
    if (token) query.push(`continuation-token=${encodeURIComponent(token)}`);
    const url = `${this.base.origin}/${bucket.join("/")}?${query.filter(Boolean).join("&")}`;
    const guessing = !this.#proven;
    const blindRetries = guessing && inBrowser() ? 0 : undefined;
    const exchange: Exchange = {
      signal,
      cache: "no-store",
      blindRetries,
      final: guessing ? [500] : [],
    };
    const answer = await this.client.send(url, exchange).catch((error) => {
      if (!(guessing && inBrowser() && error instanceof NoAnswer)) throw error;
    });
    this.#sawFault ||= answer?.status === 500;
    const xml = new TextDecoder().decode(answer?.bytes);
    if (answer?.status === 200 && xml.includes("<ListBucketResult")) return xml;
    if (answer && (!guessing || answer.status === 429 || answer.status > 501))
      throw statusError("listing at", url, answer);
    return undefined;
  }
}
