// Formats output for people.

const BYTE_UNITS = ["B", "kB", "MB", "GB", "TB", "PB", "EB"];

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

/** A size to three digits, such as `1.23 MB`. */
export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(bytes || 1) / 3), BYTE_UNITS.length - 1);
  const amount = Number((bytes / 1000 ** power).toPrecision(3));
  return `${amount} ${BYTE_UNITS[power]}`;
}

/** A shape such as `(80, 60)`. */
export function formatShape(shape: readonly unknown[]): string {
  return `(${shape.join(", ")})`;
}

/** A count with its noun, such as `1 task` or `2 tasks`. */
export function formatCount(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
