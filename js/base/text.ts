// Between bytes and text. Documents that people may have saved again in another encoding, such as
// metadata and reference sets, are decoded by the core instead; see src/text.rs.

const strictDecoder = /* @__PURE__ */ new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });
const lossyDecoder = /* @__PURE__ */ new TextDecoder();

/** Throws a `TypeError` if the bytes are not UTF-8. A leading U+FEFF is kept as a character. */
export function decodeUtf8(bytes: Uint8Array): string {
  return strictDecoder.decode(bytes);
}

/**
 * Decodes bytes that may not be text at all, such as a server's response or a name in a zip. What
 * is not UTF-8 becomes U+FFFD instead of an error, and a leading byte order mark is dropped.
 */
export function decodeUtf8Lossy(bytes: Uint8Array): string {
  return lossyDecoder.decode(bytes);
}

/** Engines limit the number of arguments of a call. */
const MOST_CODE_POINTS_AT_ONCE = 8192;

/** Decodes UTF-32, or Latin-1 if given bytes. Throws a `RangeError` at a number beyond Unicode. */
export function decodeCodePoints(codePoints: Uint8Array | Uint32Array): string {
  let text = "";
  for (let start = 0; start < codePoints.length; start += MOST_CODE_POINTS_AT_ONCE) {
    const part = codePoints.subarray(start, start + MOST_CODE_POINTS_AT_ONCE);
    text += Reflect.apply(String.fromCodePoint, undefined, part);
  }
  return text;
}

/** UTF-8 cannot hold such a string. `isWellFormed` would tell too, but needs Firefox 119. */
export function hasLoneSurrogate(text: string): boolean {
  return /\p{Surrogate}/u.test(text);
}

export function encodeUtf8(text: string): Uint8Array {
  return new TextEncoder().encode(text);
}
