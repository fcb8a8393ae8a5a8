let decoder: TextDecoder | undefined;

/**
 * Decodes bytes that may not be text at all, such as a server's response or a name in a zip. What
 * is not UTF-8 becomes U+FFFD instead of an error, and a leading byte order mark is dropped.
 */
export function decodeUtf8Lossy(bytes: Uint8Array): string {
  decoder ??= new TextDecoder();
  return decoder.decode(bytes);
}
