// Remembers which keys this thread has written, so that nothing read before a write is used after it.

/** Beyond this many keys the oldest are forgotten, and all that was read before them counts as stale. */
const MOST_REMEMBERED = 1 << 16;

const writing = new Map<string, number>();
let written = new Map<string, number>();
let writtenEarlier = new Map<string, number>();
let [clock, lastRotation, forgottenUpTo] = [0, 0, 0];

/** A moment, to be taken before a read. */
export function now(): number {
  return clock;
}

export function changedSince(id: string, moment: number): boolean {
  return writing.has(id) || (written.get(id) ?? writtenEarlier.get(id) ?? forgottenUpTo) > moment;
}

/** Runs a write to the key with this id. One that fails may have landed, so it counts too. */
export async function changing<T>(id: string, write: () => Promise<T>): Promise<T> {
  writing.set(id, (writing.get(id) ?? 0) + 1);
  try {
    return await write();
  } finally {
    const others = (writing.get(id) as number) - 1;
    if (others > 0) writing.set(id, others);
    else writing.delete(id);
    if (written.size >= MOST_REMEMBERED / 2) {
      [writtenEarlier, written, forgottenUpTo, lastRotation] = [
        written,
        new Map(),
        lastRotation,
        clock,
      ];
    }
    written.set(id, ++clock);
  }
}
