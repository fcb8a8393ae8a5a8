import { settings } from "../base/settings.js";

/** How much of the estimate each measurement keeps, so that a few long strings are forgotten. */
const KEPT_SHARE = 0.95;

/**
 * What one call has learned of the length of its strings, which no metadata gives. Until it knows,
 * it has little in flight: one step at first, and one more for each that has ended.
 */
export class StringSizes {
  #bytesEach: number | undefined;
  #endedCount = 0;

  get isMeasured(): boolean {
    return this.#bytesEach !== undefined;
  }

  /** How many steps may be in flight. */
  get mostSteps(): number {
    return Math.min(this.#endedCount + 1, settings.concurrency);
  }

  /** What a string is expected to take, where `nominal` is the least that it counts for. */
  bytesEach(nominal: number): number {
    return Math.max(Math.ceil(this.#bytesEach ?? 0), nominal);
  }

  noteSize({ bytes, count }: { bytes: number; count: number }): void {
    this.#bytesEach = Math.max(bytes / count, KEPT_SHARE * (this.#bytesEach ?? 0));
  }

  noteStepEnded(): void {
    this.#endedCount++;
  }
}
