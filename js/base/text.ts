// Between bytes and text. Documents that people may have saved again in another encoding, such as
// metadata and reference sets, are decoded by the core instead; see src/text.rs.

let decoder: TextDecoder | undefined;

/** Throws a `TypeError` if the bytes are not UTF-8. A leading U+FEFF is kept as a character. */
export function decodeUtf8(bytes: Uint8Array): string {
  decoder ??= new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
  return decoder.decode(bytes);
}

export function encodeUtf8(text: string): Uint8Array {
  return new TextEncoder().encode(text);
}
