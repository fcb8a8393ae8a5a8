// Formats output for people.

/**
 * Writes control characters as `\xNN`. Names and messages come from stores, and must neither steer
 * the terminal nor break the line.
 */
export function escapeControls(text: string): string {
  return text.replace(/\p{Cc}/gu, (character) => {
    const hex = character.charCodeAt(0).toString(16).padStart(2, "0");
    return `\\x${hex}`;
  });
}

/** Leaves the user name, the password, the query and the fragment out of each URL in a text. */
export function withoutUrlSecrets(text: string): string {
  return text
    .replace(/\b((?:https?|s3|gs|gcs|rediss?):\/\/)[^\s/]*@/gi, "$1")
    .replace(/(:\/\/)[^\s/:]*:[^\s/]*@/g, "$1")
    .replace(/(:\/\/[^\s?#"]*)[?#][^\s"]*/g, "$1");
}

/** A source or a target as it may be printed. A URL's query may be a secret, so it is left out. */
export function formatAddress(address: string): string {
  const isUrl = address.includes("://");
  return escapeControls(isUrl ? withoutUrlSecrets(address.split("?")[0]) : address);
}

/** Prints something on stderr that does not stop the command. */
export function warn(message: string): void {
  console.error(`zarr-wasm: ${escapeControls(withoutUrlSecrets(message))}`);
}
