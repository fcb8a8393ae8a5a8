// The listing half of a store over HTTP.
import { hasCode } from "../../../base/errors.js";
import type { ListOptions } from "../../store.js";
import type { HttpReader } from "../reader.js";
import { BucketListing } from "./bucket-listing.js";
import { readFolderIndex } from "./folder-index.js";

/** Lists a bucket, or for a caller that can do with less, a plain server's folder. */
export class HttpListing {
  readonly #reader: HttpReader;
  readonly #bucket: BucketListing;

  constructor(reader: HttpReader) {
    this.#reader = reader;
    this.#bucket = new BucketListing(reader.client, reader.url);
  }

  /** Throws UNSUPPORTED if the server has no listing that will do. */
  async *list(prefix: string, options: ListOptions): AsyncIterable<string> {
    const { shallow, allowIncomplete, signal } = options;
    try {
      yield* this.#bucket.list(prefix, options);
    } catch (error) {
      if (!hasCode(error, "UNSUPPORTED") || !shallow || !allowIncomplete) throw error;
      const names = await readFolderIndex(this.#reader, prefix, signal);
      if (!names) throw error;
      for (const name of names) yield prefix + name;
    }
  }
}
