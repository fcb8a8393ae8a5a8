// Keys and bucket names as URLs.

export function encodeKey(key: string): string {
  // S3 signs these characters in their encoded form.
  const strict = (char: string): string => `%${char.charCodeAt(0).toString(16).toUpperCase()}`;
  return encodeURIComponent(key)
    .replace(/[!'()*]/g, strict)
    .replaceAll("%2F", "/");
}

/** A `%` that starts no escape stands for itself. */
export function decodeSegment(segment: string): string {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}

/** The HTTPS address of a public `s3://` or `gs://` one. Any other is returned as it is. */
export function toHttps(address: string): string {
  const [, scheme, bucket, key] = /^(s3|gs|gcs):\/\/([\w.-]+)(\/.*|)$/i.exec(address) ?? [];
  if (!scheme) return address;
  if (scheme.toLowerCase() !== "s3")
    return `https://storage.googleapis.com/${bucket}${encodeKey(key)}`;
  // Amazon's certificate does not cover a bucket name with dots in it.
  return `https://${bucket.includes(".") ? `s3.amazonaws.com/${bucket}` : `${bucket}.s3.amazonaws.com`}${encodeKey(key)}`;
}
