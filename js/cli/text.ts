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

/** A source or a target as it may be printed. A URL's query may be a secret, so it is left out. */
export function formatAddress(address: string): string {
  return escapeControls(address.includes("://") ? address.split("?")[0] : address);
}
