// The connection to an IndexedDB database, and the batching of requests into transactions.
import { messageOf, show, ZarrError } from "../../base/errors.js";
import { nextTurn } from "../../base/platform.js";
import type { ByteRange, ReadOptions } from "../store.js";
import { LAYOUT_VERSION, resultOf, TABLE_NAMES, Tables, type Write } from "./tables.js";

/** A write that is waiting for its transaction. */
interface PendingWrite extends Write {
  resolve(wasApplied: boolean): void;
  reject(error: unknown): void;
}

function foreignDatabaseError(name: string, cause?: unknown): ZarrError {
  return new ZarrError(
    "UNSUPPORTED",
    `the database ${show(name)} was made by a newer zarr-wasm or by another program`,
    { cause },
  );
}

/** Explains a full quota. Any other failure is returned as it is. */
function explainWriteFailure(name: string, cause: unknown): unknown {
  if ((cause as Error)?.name !== "QuotaExceededError") return cause;
  const message =
    `the browser's storage quota is full, so ${show(name)} was not written; ` +
    `free some space or store less (${messageOf(cause)})`;
  return new ZarrError("STORE_FAILED", message, { cause });
}

/** Opens the database, and creates it if there is none. */
async function connect(name: string): Promise<IDBDatabase> {
  if (!globalThis.indexedDB) {
    throw new ZarrError("UNSUPPORTED", "there is no IndexedDB here; in Node, use a path");
  }
  const request = indexedDB.open(name, LAYOUT_VERSION);
  request.onupgradeneeded = () => {
    for (const table of TABLE_NAMES) request.result.createObjectStore(table);
  };
  const connection = await resultOf(request).catch((error) => {
    throw error?.name === "VersionError" ? foreignDatabaseError(name, error) : error;
  });
  if (!connection.objectStoreNames.contains("pages")) {
    connection.close();
    throw foreignDatabaseError(name);
  }
  return connection;
}

/** Waits for a transaction to end, and says whether it was committed. */
function whenEnded(transaction: IDBTransaction): Promise<boolean> {
  return new Promise((resolve) => {
    transaction.oncomplete = () => resolve(true);
    transaction.onabort = () => resolve(false);
  });
}

/** The database behind an `IndexedDBStore`. It is opened on first use. */
export class Database {
  readonly #name: string;
  #connection: Promise<IDBDatabase> | undefined;
  readonly #pendingWrites: PendingWrite[] = [];
  #flushing: Promise<void> | undefined;
  /** The transaction that is about to begin, which a read that starts now shares. */
  #nextReading: Promise<Tables> | undefined;

  constructor(name: string) {
    this.#name = name;
  }

  /** A range of the key's bytes, or undefined if it does not exist. */
  async read(
    key: string,
    range: ByteRange,
    options?: ReadOptions,
  ): Promise<Uint8Array | undefined> {
    this.#nextReading ??= this.#beginReading();
    const tables = await this.#nextReading;
    return tables.read(key, range, options);
  }

  /** The keys that start with `prefix`. */
  async list(prefix: string, limit?: number): Promise<string[]> {
    const tables = await this.#begin("readonly");
    return tables.list(prefix, limit);
  }

  /**
   * Commits a write, and says whether the key had the expected tag. Writes that arrive while one
   * transaction commits share the next.
   */
  write(write: Write): Promise<boolean> {
    return new Promise((resolve, reject) => {
      this.#pendingWrites.push({ ...write, resolve, reject });
      this.#flushing ??= this.#flush();
    });
  }

  /** Closes the connection. The next use opens it again. */
  async close(): Promise<void> {
    // A request that is still waiting would open it again, and so bring a deleted database back.
    await Promise.allSettled([this.#nextReading, this.#flushing]);
    await this.#disconnect();
  }

  async #disconnect(): Promise<void> {
    const opening = this.#connection;
    this.#connection = undefined;
    const connection = await opening?.catch(() => undefined);
    connection?.close();
  }

  async #open(): Promise<IDBDatabase> {
    const connection = await connect(this.#name);
    // An open connection would block another tab that deletes or upgrades the database.
    connection.onversionchange = () => void this.#disconnect();
    connection.onclose = () => void this.#disconnect();
    return connection;
  }

  async #begin(mode: IDBTransactionMode): Promise<Tables> {
    this.#connection ??= this.#open().catch((error) => {
      this.#connection = undefined;
      throw error;
    });
    const connection = await this.#connection;
    return new Tables(connection.transaction(TABLE_NAMES, mode));
  }

  /** A transaction costs more than a small read, so the reads of one turn share one. */
  async #beginReading(): Promise<Tables> {
    await new Promise<void>(nextTurn);
    this.#nextReading = undefined;
    return this.#begin("readonly");
  }

  async #flush(): Promise<void> {
    // Let the other writes that the caller is making right now join the first batch.
    await Promise.resolve();
    while (this.#pendingWrites.length > 0) {
      const batch = this.#pendingWrites.splice(0);
      try {
        const wereApplied = await this.#commit(batch);
        for (const [index, write] of batch.entries()) write.resolve(wereApplied[index]);
      } catch (cause) {
        const error = explainWriteFailure(this.#name, cause);
        for (const write of batch) write.reject(error);
      }
    }
    this.#flushing = undefined;
  }

  /** Makes the writes in one transaction, and says of each whether it was applied. */
  async #commit(batch: Write[]): Promise<boolean[]> {
    const tables = await this.#begin("readwrite");
    const { transaction } = tables;
    const ended = whenEnded(transaction);
    const wereApplied: boolean[] = [];
    let failure: unknown;
    try {
      for (const write of batch) wereApplied.push(await tables.write(write));
    } catch (error) {
      failure = error;
      if (!transaction.error) transaction.abort();
    }
    const wasCommitted = await ended;
    if (wasCommitted) return wereApplied;
    throw transaction.error ?? failure ?? new Error("the transaction was aborted");
  }
}
