// Output for people.

/** Names and messages come from stores, and must not steer the terminal. */
export function oneLine(text: string): string {
  return text.replace(
    /\p{Cc}/gu,
    (char) => `\\x${char.charCodeAt(0).toString(16).padStart(2, "0")}`,
  );
}

export function formatBytes(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(bytes || 1) / 3), 6);
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${["B", "kB", "MB", "GB", "TB", "PB", "EB"][power]}`;
}

export const formatShape = (shape: readonly unknown[]): string => `(${shape.join(", ")})`;

export const counted = (count: number, noun: string): string =>
  `${count} ${noun}${count === 1 ? "" : "s"}`;

/** On stderr: redrawn in place on a terminal, and a line for each tenth elsewhere. */
export class ProgressBar {
  readonly #start = performance.now();
  #shown = -1;

  readonly update = ({ done, total }: { done: number; total: number }): void => {
    const [share, { isTTY }] = [done / total, process.stderr];
    const step = Math.floor(share * (isTTY ? 200 : 10));
    if (step === this.#shown) return;
    this.#shown = step;
    const bar = "#".repeat(Math.floor(30 * share)).padEnd(30, ".");
    const line = `[${bar}] ${Math.floor(100 * share)}% ${done}/${total} ${((performance.now() - this.#start) / 1000).toFixed(0)} s`;
    process.stderr.write(isTTY ? `\r${line}` : `${line}\n`);
  };

  close(): void {
    if (process.stderr.isTTY && this.#shown >= 0) process.stderr.write("\n");
  }
}
