// Puts text or bytes into a module. There, they need no bundler to be configured.
import { writeFileSync } from "node:fs";
import { compress } from "lzma1";

/** Higher levels only use a larger window, which files of this size do not fill. */
const LZMA_LEVEL = 7;

/**
 * Writes a module whose default export is the text, and its declaration.
 * @param {string} pathWithoutExtension
 * @param {string} text
 */
export function writeTextModule(pathWithoutExtension, text) {
  writeFileSync(`${pathWithoutExtension}.js`, `export default ${JSON.stringify(text)};\n`);
  const declaration = "declare const text: string;\nexport default text;\n";
  writeFileSync(`${pathWithoutExtension}.d.ts`, declaration);
}

/**
 * The text that js/core/unpack.ts turns back into these bytes.
 * @param {Uint8Array} bytes
 */
export function pack(bytes) {
  return Buffer.from(compress(bytes, LZMA_LEVEL)).toString("base64");
}
