// Finds out which conditional writes a server honours, by trying them on an object of its own.
// A success proves nothing, since a server may ignore a header. So each condition must also be
// seen to refuse a write.
import { sameBytes } from "../../../base/bytes.js";
import { unlessCode, ZarrError } from "../../../base/errors.js";
import { encodeUtf8 } from "../../../base/text.js";
import type { Version, VersionedBytes } from "../../store.js";
import { inBrowser, isTransient, NoResponseError } from "../client.js";
import { statusError } from "../explanation.js";
import type { ConditionalWriteMode, ConditionalWriteSupport } from "../options.js";
import type { HttpReader } from "../reader.js";
import { versionOf } from "../response.js";
import { probeKeyBeside } from "./probe-key.js";
import {
  type Condition,
  conditionFor,
  RefusedCondition,
  RefusedWrite,
  sendWrite,
} from "./write-request.js";

/** In the order in which they are tried. */
const MODES: ConditionalWriteMode[] = ["generation", "etag", "unquoted-etag"];

/** Whether a write was made or its condition failed, or else why the server would not take it. */
type Outcome = boolean | { refusal: string };

function noSupport(reason: string): ConditionalWriteSupport {
  return { mode: "none", deletes: false, reason };
}

class ServerTest {
  /** Whether a PUT was refused for its condition, as it seemed. */
  hasMetRefusal = false;
  readonly #reader: HttpReader;
  readonly #key: string;
  #writeCount = 0;
  /** What the last PUT that succeeded has stored. */
  #storedBytes: Uint8Array | undefined;

  constructor(reader: HttpReader, key: string) {
    this.#reader = reader;
    this.#key = key;
  }

  async run(): Promise<ConditionalWriteSupport> {
    await this.#put();
    try {
      return await this.#findMode();
    } finally {
      // Whoever may not delete may still write. Listings leave out the few bytes that then stay.
      const deleting = sendWrite(this.#reader, { key: this.#key, bytes: null });
      await unlessCode(deleting, "READ_ONLY", "STORE_FAILED");
    }
  }

  async #findMode(): Promise<ConditionalWriteSupport> {
    const version = await this.#readBack();
    if (!version?.strong) return this.#giveUp("its ETags are weak, missing or hidden by CORS");
    const refusals: string[] = [];
    for (const mode of MODES) {
      const condition = conditionFor(mode, version.tag);
      if (!condition) continue;
      const outcome = await this.#tryCondition(condition);
      if (outcome === true) return this.#checkRefusals(mode, condition, refusals);
      if (outcome !== false) refusals.push(outcome.refusal);
    }
    return this.#giveUp(refusals[0] ?? "it refuses If-Match even with the right ETag");
  }

  /** Even without conditions, a writer must be able to read what it has replaced. */
  async #giveUp(reason: string): Promise<ConditionalWriteSupport> {
    await this.#put();
    await this.#readBack();
    return noSupport(reason);
  }

  /** `outdated` has let one write through, and so must hold no longer. */
  async #checkRefusals(
    mode: ConditionalWriteMode,
    outdated: Condition,
    earlierRefusals: string[],
  ): Promise<ConditionalWriteSupport> {
    await this.#readBack();
    for (const condition of [outdated, conditionFor(mode, null) as Condition]) {
      const outcome = await this.#tryCondition(condition);
      if (outcome === false) continue;
      const [header] = Object.keys(condition);
      const problem = outcome === true ? `it ignores ${header}` : outcome.refusal;
      return noSupport([...earlierRefusals, problem].join(", and "));
    }
    const request = { key: this.#key, bytes: null, condition: outdated };
    const deleting = outcomeOf(sendWrite(this.#reader, request), RefusedWrite);
    return { mode, deletes: (await deleting) === false };
  }

  async #tryCondition(condition: Condition): Promise<Outcome> {
    const outcome = await outcomeOf(this.#put(condition));
    this.hasMetRefusal ||= typeof outcome !== "boolean";
    return outcome;
  }

  async #put(condition?: Condition): Promise<boolean> {
    // Each has another length, since some servers make an ETag from the size and the second.
    const bytes = encodeUtf8(`test${".".repeat(this.#writeCount++)}`);
    const isWritten = await sendWrite(this.#reader, { key: this.#key, bytes, condition });
    if (isWritten) this.#storedBytes = bytes;
    return isWritten;
  }

  /** The version of what was just written. If a cache hides that, it goes round the cache. */
  async #readBack(): Promise<Version | undefined> {
    const { endpoint } = this.#reader.client;
    const hadCache = endpoint.hasCache;
    let stored = await this.#read();
    if (!sameBytes(stored?.bytes, this.#storedBytes) && !hadCache) {
      endpoint.hasCache = true;
      stored = await this.#read();
      // Where that does not help, it may do harm: a signature may cover the query.
      endpoint.hasCache = sameBytes(stored?.bytes, this.#storedBytes);
    }
    if (sameBytes(stored?.bytes, this.#storedBytes)) return stored?.version;
    const problem = `${this.#reader.url.origin} does not serve what was just written to it`;
    // Some servers hide every name that starts with a dot.
    if (this.#writeCount === 1) throw new RefusedWrite("STORE_FAILED", `${problem}, as a test`);
    throw new ZarrError(
      "UNSAFE_WRITE",
      `${problem}, so writes would be lost; write to the server behind its cache`,
    );
  }

  /** Undefined also if the server refuses the request. */
  async #read(): Promise<VersionedBytes | undefined> {
    const url = this.#reader.requestUrl(this.#key);
    const response = await this.#reader.client.send(url, { fresh: true });
    if (isTransient(response.status)) throw statusError("GET", url, response);
    const isServed = response.status < 300;
    return isServed ? { bytes: response.bytes, version: versionOf(response) } : undefined;
  }
}

async function outcomeOf(writing: Promise<boolean>, Refusal = RefusedCondition): Promise<Outcome> {
  try {
    return await writing;
  } catch (error) {
    // In a browser, a header that CORS does not allow looks like a network failure.
    const mayBeCors = error instanceof NoResponseError && inBrowser();
    if (error instanceof Refusal || mayBeCors) return { refusal: error.message };
    throw error;
  }
}

/**
 * Tests the server in the folder of `key`. Throws a `RefusedWrite` if it may not write there.
 *
 * A refusal may be a passing fault, such as a token that is being renewed. A store keeps the result
 * for good, so one that rests on a refusal counts only the second time.
 */
export async function testConditionalWrites(
  reader: HttpReader,
  key: string,
): Promise<ConditionalWriteSupport> {
  const firstTest = new ServerTest(reader, probeKeyBeside(key));
  try {
    const support = await firstTest.run();
    if (support.mode !== "none" || !firstTest.hasMetRefusal) return support;
  } catch (error) {
    if (!(error instanceof RefusedWrite)) throw error;
  }
  return new ServerTest(reader, probeKeyBeside(key)).run();
}
