// A codec that the library imports by its URL. Decoding gives ones in a worker, and else zeros.
export const encode = (bytes) => bytes;
export const decode = (bytes) => bytes.fill(globalThis.document ? 0 : 1);
