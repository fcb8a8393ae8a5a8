import { inBackground } from "../base/platform.js";

/** Lets a reply arrive that was only held up by a busy calling thread. */
const LAST_CHANCE_MS = 200;
const LONGEST_TIMER_MS = 2 ** 30;

/** Doubles whenever a worker is given up on, in case it was only slow. */
let patience = 1;

/** Takes a worker's silence for its death, where nothing else would report that. */
export class Watchdog {
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly onSilence: () => void) {}

  #after(milliseconds: number, callback: () => void): void {
    this.#timer = inBackground(setTimeout(callback, Math.min(milliseconds, LONGEST_TIMER_MS)));
  }

  /** Expects the next sign of life within this time. */
  expect(milliseconds: number): void {
    this.stop();
    const giveUp = (): void => {
      patience *= 2;
      this.onSilence();
    };
    this.#after(milliseconds * patience, () => this.#after(LAST_CHANCE_MS, giveUp));
  }

  stop(): void {
    clearTimeout(this.#timer);
  }
}
