// The wasm is embedded in the package as text: LZMA, in base64.
//
// A browser's own decompressors are asynchronous, and synchronous calls must start the core too.
import { fromBase64 } from "../base/bytes.js";
import unpackerWasm from "./generated/unpacker-wasm.js";

/** The exports of unpacker/src/lib.rs. */
interface Unpacker {
  memory: WebAssembly.Memory;
  allocate(length: number): number;
  unpack(input: number, inputLength: number, output: number, outputLength: number): void;
}

/** Where the header of an LZMA stream states the unpacked length. */
const LENGTH_OFFSET = 5;

let unpackerModule: WebAssembly.Module | undefined;

export function unpack(text: string): Uint8Array<ArrayBuffer> {
  const packed = fromBase64(text);
  const length = new DataView(packed.buffer).getUint32(LENGTH_OFFSET, true);
  unpackerModule ??= new WebAssembly.Module(fromBase64(unpackerWasm));
  const unpacker = new WebAssembly.Instance(unpackerModule).exports as unknown as Unpacker;
  const input = unpacker.allocate(packed.length);
  const output = unpacker.allocate(length);
  new Uint8Array(unpacker.memory.buffer).set(packed, input);
  unpacker.unpack(input, packed.length, output, length);
  return new Uint8Array(unpacker.memory.buffer, output, length);
}
