// Takes the place of unpack.ts in the package's entry for Node. Nothing is downloaded there, so the
// wasm is embedded without compression, and a program starts sooner.

export function unpack(text: string): Uint8Array<ArrayBuffer> {
  return Buffer.from(text, "base64");
}
