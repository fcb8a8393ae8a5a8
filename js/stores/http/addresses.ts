// Puts keys and parameters into URLs, and takes them out.

/** A URL as messages may show it: without its query, which may hold a signature. */
export function withoutQuery(url: string): string {
  return url.split("?")[0];
}

/** Adds `name=value`, already encoded, to a URL's query. */
export function withParameter(url: string, parameter: string): string {
  return url + (url.includes("?") ? "&" : "?") + parameter;
}

function percentEncode(character: string): string {
  return `%${character.charCodeAt(0).toString(16).toUpperCase()}`;
}

/** Encodes a key for the path of a URL, keeping its slashes. */
export function encodeKey(key: string): string {
  // `encodeURIComponent` leaves these characters alone, but S3 signs them in their encoded form.
  const encoded = encodeURIComponent(key).replace(/[!'()*]/g, percentEncode);
  return encoded.replaceAll("%2F", "/");
}

/** Decodes one segment of a URL's path. A `%` that starts no escape stands for itself. */
export function decodeSegment(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}
