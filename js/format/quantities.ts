// Sizes and counts as text.

const BYTE_UNITS = ["B", "kB", "MB", "GB", "TB", "PB", "EB"];

/** A size to three digits, such as `1.23 MB`. */
export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(bytes || 1) / 3), BYTE_UNITS.length - 1);
  const amount = Number((bytes / 1000 ** power).toPrecision(3));
  return `${amount} ${BYTE_UNITS[power]}`;
}

/** A count with its noun, such as `1 task` or `2 tasks`. */
export function formatCount(
  count: number,
  noun: string,
  formatNumber: (count: number) => string = String,
): string {
  return `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
}
