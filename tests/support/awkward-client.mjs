// The reader's side of the awkward-server cases, the same in Node and in a page.
import * as zarr from "zarr-wasm";

/** The first column of the given rows, one read for each list, or the error. */
export async function attempt({ url, options, reads }) {
  try {
    const array = await zarr.openArray(new zarr.FetchStore(url, options));
    const values = [];
    for (const rows of reads) values.push(...(await array.get([rows, 0])).data);
    return { values };
  } catch (error) {
    return { code: error.code, message: error.message };
  }
}
