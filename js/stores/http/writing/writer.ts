// The writing half of a store over HTTP. It chooses how to make a write conditional on its server.
import { abortable } from "../../../base/abort.js";
import { sameBytes } from "../../../base/bytes.js";
import { ZarrError } from "../../../base/errors.js";
import { Lru } from "../../../base/lru.js";
import { OutdatedRead, type RewriteOptions } from "../../rewrite.js";
import type { StoreOptions } from "../../store.js";
import { type HttpClient, inBrowser, unlessNoResponse } from "../client.js";
import { AMAZON_ORIGIN, AZURE_HOST, GOOGLE_HOST } from "../endpoint.js";
import type { ConditionalWriteSupport, FetchStoreOptions } from "../options.js";
import type { HttpReader } from "../reader.js";
import { versionOf } from "../response.js";
import { testConditionalWrites } from "./server-test.js";
import {
  conditionFor,
  RefusedCondition,
  RefusedWrite,
  readFresh,
  sendWrite,
  type WriteRequest,
} from "./write-request.js";

/** A write that is to be made only if the key has the version `expected`, or with null none. */
interface GuardedWrite extends WriteRequest {
  expected: string | null;
}

/** After this many refusals of one version of a key, other writers are not the likely cause. */
const MOST_REFUSALS_OF_ONE_VERSION = 8;
const MOST_COUNTED_VERSIONS = 1024;

/** What HTTP defines, which is all there is to go by where a server cannot be tested. */
const STANDARD_SUPPORT: ConditionalWriteSupport = { mode: "etag", deletes: true };

/** The tests that have begun. A store and its parents have one client, and so one test. */
const tests = new WeakMap<HttpClient, Promise<ConditionalWriteSupport>>();

/** What the large services document, which needs no test. */
function documentedSupport({ href, hostname }: URL): ConditionalWriteSupport | undefined {
  if (AMAZON_ORIGIN.test(href) || AZURE_HOST.test(hostname)) return STANDARD_SUPPORT;
  // In a browser, it depends on the bucket's CORS rules.
  if (GOOGLE_HOST.test(hostname) && !inBrowser()) return { mode: "generation", deletes: true };
  return undefined;
}

/** Sets and deletes the keys that a reader reads. */
export class HttpWriter {
  readonly #reader: HttpReader;
  readonly #choice: NonNullable<FetchStoreOptions["conditionalWrites"]>;
  /** What is taken to hold without a test. */
  #assumed: ConditionalWriteSupport | undefined;
  /** Whether the server has refused a test that was made to find its cache. */
  #hasRefusedTest = false;
  /** How often each version of a key has been refused. */
  readonly #refusalCounts = new Lru<number>(MOST_COUNTED_VERSIONS);

  constructor(reader: HttpReader, { conditionalWrites: choice = "auto" }: FetchStoreOptions) {
    this.#reader = reader;
    this.#choice = choice;
    if (choice === "auto") this.#assumed = documentedSupport(reader.url);
    else if (choice !== "required") this.#assumed = { mode: choice, deletes: true };
  }

  /** What a test of the server shows, as a copy that the caller may change. */
  async checkConditionalWrites({ signal }: StoreOptions = {}): Promise<ConditionalWriteSupport> {
    return { ...(await abortable(this.#testServer("/"), signal)) };
  }

  /** Tests the server in the folder of `key`, unless that has been done. */
  #testServer(key: string): Promise<ConditionalWriteSupport> {
    const { client } = this.#reader;
    const known = tests.get(client);
    if (known) return known;
    const testing = testConditionalWrites(this.#reader, key).catch((error) => {
      tests.delete(client);
      throw error;
    });
    tests.set(client, testing);
    return testing;
  }

  /** Sets a key, or with null deletes it. */
  async write(key: string, bytes: Uint8Array | null, options: RewriteOptions = {}): Promise<void> {
    const { signal, basedOn } = options;
    // An operation must not fail half done, at its first write that has a condition.
    if (this.#choice === "required") await this.#requiredSupport(key, signal);
    if (basedOn) await this.#checkNotFromCache(key, basedOn, signal);
    await sendWrite(this.#reader, { key, bytes, signal });
  }

  /**
   * Throws an `OutdatedRead` if a cache has served these bytes in place of the key's. Only the test
   * of the server shows a cache that sends no `Age` header, or whose header CORS hides.
   */
  async #checkNotFromCache(key: string, bytes: Uint8Array, signal?: AbortSignal): Promise<void> {
    if (this.#assumed || this.#hasRefusedTest) return;
    try {
      await abortable(this.#testServer(key), signal);
    } catch (error) {
      if (!(error instanceof RefusedWrite)) throw error;
      this.#hasRefusedTest = true;
    }
    if (!this.#reader.client.endpoint.hasCache) return;
    const stored = await readFresh(this.#reader, key, signal);
    if (sameBytes(stored?.bytes, bytes)) return;
    throw new OutdatedRead("STORE_FAILED", `${this.#reader.locate(key)} has changed`);
  }

  /** As `Store.setIf`. */
  async writeIf(
    key: string,
    bytes: Uint8Array | null,
    expected: string | null,
    { signal }: StoreOptions = {},
  ): Promise<boolean> {
    const write = { key, bytes, expected, signal };
    if (this.#choice === "required") {
      return this.#writeWith(await this.#requiredSupport(key, signal), write);
    }
    if (!this.#assumed) return this.#writeAfterTest(write);
    try {
      return await this.#writeWith(this.#assumed, write);
    } catch (error) {
      if (!(error instanceof RefusedCondition)) throw error;
      if (this.#choice !== "auto") {
        const advice = `the server may not have conditionalWrites: "${this.#choice}"; try "auto"`;
        throw new ZarrError("STORE_FAILED", `${error.message}: ${advice}`);
      }
      // Google refuses its own header in a request that is signed as for S3.
      this.#assumed = undefined;
      return this.#writeAfterTest(write);
    }
  }

  async #requiredSupport(key: string, signal?: AbortSignal): Promise<ConditionalWriteSupport> {
    const support = await abortable(this.#testServer(key), signal);
    if (support.mode !== "none") return support;
    throw new ZarrError(
      "UNSAFE_WRITE",
      `conditional writes are required, but ${this.#reader.url.origin} has none: ${support.reason}`,
    );
  }

  async #writeAfterTest(write: GuardedWrite): Promise<boolean> {
    let support: ConditionalWriteSupport;
    try {
      support = await abortable(this.#testServer(write.key), write.signal);
    } catch (error) {
      if (!(error instanceof RefusedWrite)) throw error;
      // Either this write is refused too, and says why, or the server takes only certain keys.
      return this.#writeUntested(write, STANDARD_SUPPORT);
    }
    return this.#writeWith(support, write);
  }

  /** Makes the write with the conditions of `support` if the server takes them, or else without. */
  async #writeUntested(write: GuardedWrite, support: ConditionalWriteSupport): Promise<boolean> {
    try {
      const isWritten = await this.#writeWith(support, write);
      this.#assumed = support;
      return isWritten;
    } catch (error) {
      if (!(error instanceof RefusedCondition)) throw error;
      return this.#writeUntested(write, { mode: "none", deletes: false });
    }
  }

  async #writeWith(support: ConditionalWriteSupport, write: GuardedWrite): Promise<boolean> {
    const isHonoured = write.bytes !== null || support.deletes;
    const condition = isHonoured ? conditionFor(support.mode, write.expected) : undefined;
    // A look just before the write catches most conflicts, but not all.
    if (!condition) {
      return (await this.#hasExpectedVersion(write)) && sendWrite(this.#reader, write);
    }
    const isWritten = await sendWrite(this.#reader, { ...write, condition });
    await this.#checkProgress(write, isWritten);
    return isWritten;
  }

  async #hasExpectedVersion({ key, expected, signal }: GuardedWrite): Promise<boolean> {
    const reader = this.#reader;
    if (expected !== null) {
      // This spares a download, where HEAD works.
      const request = { method: "HEAD", fresh: true, retriesWithoutResponse: 0, signal };
      const head = await unlessNoResponse(reader.client.send(reader.requestUrl(key), request));
      if (head?.status === 200 && versionOf(head)?.tag === expected) return true;
    }
    const stored = await readFresh(reader, key, signal);
    return stored ? stored.version?.tag === expected : expected === null;
  }

  /** Throws if the server keeps refusing the very version that it serves. */
  async #checkProgress(write: GuardedWrite, isWritten: boolean): Promise<void> {
    if (write.expected === null) return;
    const id = `${write.key} ${write.expected}`;
    const refusalCount = isWritten ? 0 : (this.#refusalCounts.get(id) ?? 0) + 1;
    if (refusalCount === 0) this.#refusalCounts.delete(id);
    else this.#refusalCounts.set(id, refusalCount, 1);
    if (refusalCount < MOST_REFUSALS_OF_ONE_VERSION) return;
    this.#refusalCounts.delete(id);
    if (!(await this.#hasExpectedVersion(write))) return;
    throw new ZarrError(
      "STORE_FAILED",
      `the server keeps refusing to replace the version of ${this.#reader.locate(write.key)} ` +
        "that it serves: either a cache serves an old one, or the server needs another " +
        "conditionalWrites mode",
    );
  }
}
