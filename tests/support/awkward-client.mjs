// The reader's side of the awkward-server cases, the same in Node and in a page.
import * as zarr from "zarr-wasm";

/**
 * Opens the array at `url` and reads the first column, once for each list of rows in `reads`.
 * Returns all the values, or the code and message of the first error.
 */
export async function attempt({ url, options, reads }) {
  try {
    const array = await zarr.openArray(new zarr.FetchStore(url, options));
    const values = [];
    for (const rows of reads) {
      const { data } = await array.get([rows, 0]);
      values.push(...data);
    }
    return { values };
  } catch (error) {
    return { code: error.code, message: error.message };
  }
}

/** Makes each `[key, range]` request in turn of one store, and returns the text of each. */
export async function readRanges({ url, requests }) {
  const store = new zarr.FetchStore(url, { retries: 1 });
  const texts = [];
  for (const [key, range] of requests) {
    texts.push(new TextDecoder().decode(await store.getRange(key, range)));
  }
  return texts;
}
