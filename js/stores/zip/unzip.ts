import { loadCore } from "../../engine/builds.js";
import type { ZipEntry } from "./central-directory.js";
import { METHOD } from "./records.js";

/**
 * Inflates an entry if it is deflated, and checks its size and CRC. It takes the bytes while they
 * are still being read, so that the wasm loads meanwhile.
 */
export async function unzip(entry: ZipEntry, reading: Promise<Uint8Array>): Promise<Uint8Array> {
  const [compressed, core] = await Promise.all([reading, loadCore("read")]);
  const isDeflated = entry.method === METHOD.deflated;
  try {
    return core.call((wasm) => {
      wasm.input(0, compressed.length).set(compressed);
      const content = wasm.unzip(isDeflated, entry.uncompressedSize, entry.crc);
      return isDeflated ? content.slice() : compressed;
    }, "CORRUPT_CHUNK");
  } finally {
    core.releaseIfSwollen();
  }
}
