// Keeps blocks of strings within the budget, although the plan could not know their length.
//
// A block reserves what its strings are expected to take. If they turn out longer and there is no
// room, it is dropped and tried again: later, or in halves that hold whole objects of the target.
import { linkedController } from "../base/abort.js";
import { halvesOf } from "../base/halves.js";
import { type Box, product } from "../base/shape.js";
import { Budget } from "../runtime/budget.js";

/** Fills a box and writes it. It calls `onHeld` with the bytes of all the strings so far. */
export type RunBox = (box: Box, signal: AbortSignal, onHeld: OnHeld) => Promise<void>;
export type OnHeld = (held: { bytes: number; count: number }) => void;

export interface StringBlockOptions {
  /** What all the blocks may hold at once. */
  bytes: number;
  /** What the plan counts a string as. */
  nominalBytes: number;
  /** The shape of the target's objects, and where the source starts in the target. */
  objectShape: number[];
  origin: number[];
}

export class StringBlocks {
  readonly #budget: Budget;
  #heldBytes = 0;

  constructor(private readonly options: StringBlockOptions) {
    this.#budget = new Budget(options.bytes);
  }

  /** How many blocks may be under way. */
  get mostBlocks(): number {
    return this.#budget.strings.mostSteps;
  }

  /** Undefined if the box lies in one object. */
  #halves(box: Box): Box[] | undefined {
    const { objectShape, origin } = this.options;
    return halvesOf(box, { lengths: objectShape, phase: origin });
  }

  /** Gives what the box held when it had to be dropped, or undefined once it is written. */
  async #attempt(box: Box, reserved: number, outer: AbortSignal, runBox: RunBox) {
    const budget = this.#budget;
    const { controller, unlink } = linkedController(outer);
    const mustFinish = reserved >= budget.bytes && !this.#halves(box);
    let ownBytes = 0;
    let isDropped = false;
    try {
      await budget.reserve(reserved, outer, (reservation) =>
        runBox(box, controller.signal, (held) => {
          budget.strings.noteSize(held);
          reservation.growTo(held.bytes);
          this.#heldBytes += held.bytes - ownBytes;
          ownBytes = held.bytes;
          if (mustFinish || ownBytes <= reserved || this.#heldBytes <= budget.bytes) return;
          isDropped = true;
          controller.abort();
        }),
      );
      budget.strings.noteStepEnded();
      return undefined;
    } catch (error) {
      if (!isDropped || outer.aborted) throw error;
      return ownBytes;
    } finally {
      this.#heldBytes -= ownBytes;
      unlink();
    }
  }

  async run(box: Box, signal: AbortSignal, runBox: RunBox): Promise<void> {
    const { strings, bytes: mostBytes } = this.#budget;
    let leastBytes = 0;
    for (;;) {
      const expected = product(box.shape) * strings.bytesEach(this.options.nominalBytes);
      const bytes = Math.max(expected, leastBytes);
      const halves = bytes > mostBytes ? this.#halves(box) : undefined;
      if (halves) {
        for (const half of halves) await this.run(half, signal, runBox);
        return;
      }
      const heldBytes = await this.#attempt(box, bytes, signal, runBox);
      if (heldBytes === undefined) return;
      leastBytes = 2 * heldBytes;
    }
  }
}
