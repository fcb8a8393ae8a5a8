// A kerchunk reference set: https://fsspec.github.io/kerchunk/spec.html. It is imported on first use.
import { fromBase64 } from "../base/bytes.js";
import { messageOf, show, ZarrError } from "../base/errors.js";
import { FetchStore } from "./fetch.js";
import type { ReferenceStoreOptions } from "./reference.js";
import { render, type Scope } from "./reference-templates.js";
import { isPath, locateFile } from "./single-file.js";
import { ALL, type ByteRange, bounds, type Store, sliceRange } from "./store.js";

interface Generator {
  key: string;
  url: string;
  offset?: string;
  length?: string;
  dimensions: Record<string, unknown[] | { start?: number; stop: number; step?: number }>;
}

const MOST_GENERATED = 5_000_000;

function invalid(why: string, cause?: unknown): never {
  throw new ZarrError("INVALID_METADATA", `the references ${why}`, { cause });
}

function parse(text: string | Uint8Array): unknown {
  const encoding = text[0] === 0xff ? "utf-16le" : text[0] === 0xfe ? "utf-16be" : "utf-8";
  try {
    return JSON.parse(
      typeof text === "string"
        ? text.trim()
        : new TextDecoder(encoding, { fatal: true }).decode(text),
    );
  } catch (cause) {
    return invalid(`are not JSON in UTF-8: ${messageOf(cause)}`, cause);
  }
}

function* generate(generator: Generator, templates: Scope): Iterable<[string, unknown]> {
  if (typeof generator?.key !== "string" || !generator.url || !generator.dimensions)
    invalid('need "key", "url" and "dimensions" in each entry of "gen"');
  const axes = Object.entries(generator.dimensions).map(
    ([name, range]): [string, number, (at: number) => unknown] => {
      if (Array.isArray(range)) return [name, range.length, (at) => range[at]];
      const { start = 0, stop, step = 1 } = range ?? {};
      return [name, Math.max(Math.ceil((stop - start) / step), 0), (at) => start + at * step];
    },
  );
  const total = axes.reduce((all, [, length]) => all * length, 1);
  if (Number.isNaN(total)) invalid('have a dimension in "gen" that is neither a list nor a range');
  if (total > MOST_GENERATED)
    throw new ZarrError(
      "LIMIT_EXCEEDED",
      `"gen" makes ${total} references, above the limit of ${MOST_GENERATED}`,
    );
  for (let index = 0; index < total; index++) {
    const scope = { ...templates };
    let rest = index;
    for (const [name, length, at] of axes)
      [scope[name], rest] = [at(rest % length), Math.floor(rest / length)];
    const span = [generator.offset, generator.length]
      .filter((part) => part !== undefined)
      .map((part) => Number(render(String(part), scope)));
    yield [render(generator.key, scope), [render(generator.url, scope), ...span]];
  }
}

export class References {
  readonly #entries: Map<string, unknown>;
  readonly #templates: Scope;
  readonly #folders = new Map<string, Store>();

  /** `origin` is where the references came from: a `file:` or HTTP URL. */
  private constructor(
    json: unknown,
    private readonly origin: string | undefined,
    private readonly options: ReferenceStoreOptions,
  ) {
    if (typeof json !== "object" || json === null || Array.isArray(json))
      invalid("must be a JSON object");
    const { version, refs, templates, gen } = json as {
      version?: unknown;
      refs?: object;
      templates?: Scope;
      gen?: Generator[];
    };
    if (version !== undefined && Number(version) !== 1)
      throw new ZarrError(
        "UNSUPPORTED",
        `references of version ${show(version)} are not supported`,
      );
    const versioned = version !== undefined || (typeof refs === "object" && !Array.isArray(refs));
    this.#templates = (versioned && templates) || {};
    this.#entries = new Map(Object.entries(versioned ? (refs ?? {}) : json));
    for (const generator of versioned && Array.isArray(gen) ? gen : []) {
      for (const [key, entry] of generate(generator, this.#templates))
        this.#entries.set(key, entry);
    }
  }

  static async open(
    source: object | string | URL,
    options: ReferenceStoreOptions,
  ): Promise<References> {
    if (
      source instanceof Uint8Array ||
      (typeof source === "string" && source.trim().startsWith("{"))
    )
      return new References(parse(source), undefined, options);
    if (typeof source !== "string" && !(source instanceof URL))
      return new References(source, undefined, options);
    const [store, key] = locateFile(String(source), options);
    const [bytes, origin] = [await store.get(key), store.locate?.(key)];
    if (!bytes) throw new ZarrError("NOT_FOUND", `there is no reference file at ${origin}`);
    return new References(
      parse(bytes),
      `${origin}${store instanceof FetchStore ? store.url.search : ""}`,
      options,
    );
  }

  list(prefix: string): string[] {
    return [...this.#entries.keys()]
      .map((key) => `/${key}`)
      .filter((key) => key.startsWith(prefix));
  }

  #target(key: string, given: string): [Store, string] {
    const { origin, options } = this;
    const remote = origin !== undefined && !isPath(origin);
    const relative = !/^([a-z][\w+.-]*:|[/\\])/i.test(given);
    let address = given;
    if (origin && relative)
      address = remote
        ? new URL(given.includes("?") ? given : given + new URL(origin).search, origin).href
        : origin.slice("file://".length).replace(/[^/\\]*$/, () => given);
    if (isPath(address) && (remote || !(origin || options.allowLocalFiles))) {
      const advice = remote
        ? "which a remote reference file may not"
        : "which needs { allowLocalFiles: true }";
      throw new ZarrError(
        "STORE_FAILED",
        `the reference ${key} points at the local file ${show(given)}, ${advice}`,
      );
    }
    // A remote file chooses the hosts, so it must not be able to send our credentials to them.
    const foreign = remote && !address.startsWith(`${new URL(origin).origin}/`);
    return locateFile(
      address,
      foreign ? { ...options, headers: undefined } : options,
      this.#folders,
    );
  }

  async read(key: string, range: ByteRange, signal?: AbortSignal): Promise<Uint8Array | undefined> {
    const entry = this.#entries.get(key.slice(1));
    if (entry === undefined) return undefined;
    if (!Array.isArray(entry)) return sliceRange(inline(key, entry), range);
    const [url, offset, length] = entry;
    const spanned =
      entry.length === 3 &&
      [offset, length].every((number) => Number.isSafeInteger(number) && number >= 0);
    if (typeof url !== "string" || !(spanned || entry.length === 1))
      invalid(`give ${key} as ${show(entry)}, not as [url] or [url, offset, length]`);
    const [store, file] = this.#target(key, render(url, this.#templates));
    // fsspec takes a length of 0 for the whole file.
    const [start, end] = spanned && length > 0 ? bounds(range, length) : [];
    const part =
      start === undefined ? range : { offset: offset + start, length: (end as number) - start };
    const bytes = await (part === ALL
      ? store.get(file, { signal })
      : store.getRange?.(file, part, { signal }));
    if (bytes && (part === range || bytes.length === (end as number) - (start as number)))
      return bytes;
    // The key exists, so a missing file is not a missing chunk.
    throw new ZarrError(
      "STORE_FAILED",
      `the reference ${key} points at ${store.locate?.(file)}, which is ${bytes ? "too short" : "missing"}`,
    );
  }
}

function inline(key: string, entry: unknown): Uint8Array {
  if (typeof entry !== "string") return new TextEncoder().encode(JSON.stringify(entry));
  try {
    return entry.startsWith("base64:")
      ? fromBase64(entry.slice("base64:".length))
      : new TextEncoder().encode(entry);
  } catch (cause) {
    return invalid(`give ${key} as base64 that is not valid`, cause);
  }
}
