import { type Bindings, core, releaseCoreMemory } from "./builds.js";
import { retryWithDeflate } from "./plugins.js";

export interface ZipEntryCheck {
  isDeflated: boolean;
  /** The length and the CRC-32 of its content. */
  size: number;
  crc: number;
}

/** The content of a zip entry, checked against what the zip's directory says of it. */
export async function unzipEntry(stored: Uint8Array, entry: ZipEntryCheck): Promise<Uint8Array> {
  const unzip = (wasm: Bindings): Uint8Array => {
    wasm.storedBuffer(stored.length).set(stored);
    const content = wasm.unzip(entry.isDeflated, entry.size, entry.crc);
    return entry.isDeflated ? content.slice() : stored;
  };
  try {
    return await retryWithDeflate(() => core().call(unzip, { trapCode: "CORRUPT_CHUNK" }));
  } finally {
    releaseCoreMemory();
  }
}
