import type { Progress } from "../api/index.js";

const BAR_WIDTH = 30;
/** How many times the bar is drawn in a whole run. */
const STEPS_ON_TERMINAL = 200;
const STEPS_IN_LOG = 10;

/** Shows progress on stderr: redrawn in place on a terminal, and a line each tenth elsewhere. */
export class ProgressBar {
  readonly #startTime = performance.now();
  readonly #delayMs: number;
  #drawnStep: number | undefined;

  /** With `delayMs`, work that ends sooner than that shows no bar. */
  constructor({ delayMs = 0 } = {}) {
    this.#delayMs = delayMs;
  }

  /** Draws the bar, if it has moved far enough. */
  update({ done, total }: Progress): void {
    if (performance.now() - this.#startTime < this.#delayMs) return;
    const { isTTY } = process.stderr;
    const fraction = done / total;
    const step = Math.floor(fraction * (isTTY ? STEPS_ON_TERMINAL : STEPS_IN_LOG));
    if (step === this.#drawnStep) return;
    this.#drawnStep = step;
    const bar = "#".repeat(Math.floor(BAR_WIDTH * fraction)).padEnd(BAR_WIDTH, ".");
    const percent = Math.floor(100 * fraction);
    const seconds = ((performance.now() - this.#startTime) / 1000).toFixed(0);
    const line = `[${bar}] ${percent}% ${done}/${total} ${seconds} s`;
    process.stderr.write(isTTY ? `\r${line}` : `${line}\n`);
  }

  /** Ends the bar's line on a terminal, so that other output can follow. It may be drawn again. */
  close(): void {
    if (!process.stderr.isTTY || this.#drawnStep === undefined) return;
    process.stderr.write("\n");
    this.#drawnStep = undefined;
  }
}
