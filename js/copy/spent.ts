// Gives back the memory of files that a copy has finished with.
//
// The collector lets tens of megabytes of buffers pile up first, which a budget would have to allow for.
// Only those of a FileSystemStore can be freed, since any other store may still hold what it gave or took.
import { FileSystemStore } from "../stores/file-system.js";
import { Folder } from "../stores/folder.js";
import type { Store } from "../stores/store.js";

const LEAST_BYTES = 64 << 10;
let closed: MessagePort | undefined;

export const isOnDisk = ({ store }: Folder): boolean => store.constructor === FileSystemStore;

/** A buffer that is sent to a closed port is freed at once. */
export function free({ buffer }: Uint8Array): void {
  if (buffer.byteLength < LEAST_BYTES) return;
  if (!closed) {
    closed = new MessageChannel().port1;
    closed.close();
  }
  closed.postMessage(null, [buffer as ArrayBuffer]);
}

/** A folder on disk whose reads are shared with nobody else, and freed when the last user of their key is done. */
export class Loans {
  readonly folder: Folder;
  readonly #byKey = new Map<string, { users: number; read: Uint8Array[] }>();

  constructor({ store, segments }: Folder) {
    const noted = async (
      key: string,
      request: ReturnType<Store["get"]>,
    ): Promise<Uint8Array | undefined> => {
      const bytes = await request;
      if (bytes) this.#byKey.get(key)?.read.push(bytes);
      return bytes;
    };
    const lender: Store = {
      get: (key, options) => noted(key, store.get(key, options)),
      getRange:
        store.getRange &&
        ((key, range, options) => noted(key, store.getRange?.(key, range, options))),
      locate: store.locate?.bind(store),
    };
    this.folder = new Folder(lender, segments);
  }

  async during(name: string, use: () => Promise<void>): Promise<void> {
    const key = this.folder.prefix + name;
    const loan = this.#byKey.get(key) ?? { users: 0, read: [] };
    this.#byKey.set(key, loan);
    loan.users++;
    try {
      await use();
    } finally {
      if (--loan.users === 0 && this.#byKey.delete(key)) loan.read.forEach(free);
    }
  }
}
