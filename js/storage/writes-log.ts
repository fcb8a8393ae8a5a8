// Remembers which keys this thread has written, so that nothing read before a write is used after
// it. Time is a count of writes. A key is known by its `Location.id`.

/** Beyond this many keys the oldest are forgotten, and all that was read before counts as stale. */
const MOST_REMEMBERED_KEYS = 1 << 16;

let clock = 0;
/** How many writes of each key are under way. */
const writesInProgress = new Map<string, number>();
/** When each key was last written, in two generations. The older is dropped as a whole. */
let recentWrites = new Map<string, number>();
let olderWrites = new Map<string, number>();
let recentSince = 0;
let forgottenUpTo = 0;

/** The log's present time. Take it before a read, and later pass it to `isWrittenSince`. */
export function now(): number {
  return clock;
}

/** Whether the key may have been written after `moment`, or is being written now. */
export function isWrittenSince(id: string, moment: number): boolean {
  if (writesInProgress.has(id)) return true;
  const writtenAt = recentWrites.get(id) ?? olderWrites.get(id) ?? forgottenUpTo;
  return writtenAt > moment;
}

/** Like `isWrittenSince`, but counts only a write that has ended and is still in the log. */
export function hasEndedWriteSince(id: string, moment: number): boolean {
  return (recentWrites.get(id) ?? olderWrites.get(id) ?? 0) > moment;
}

/** Whether nothing at all has been written since then, which is quicker to find out. */
export function isQuietSince(moment: number): boolean {
  return moment >= clock && writesInProgress.size === 0;
}

/** The id under which it is logged that a key was removed, rather than written over. */
export function removalOf(id: string): string {
  return `removal of ${id}`;
}

function noteWritten(id: string): void {
  if (recentWrites.size >= MOST_REMEMBERED_KEYS / 2) {
    olderWrites = recentWrites;
    recentWrites = new Map();
    forgottenUpTo = recentSince;
    recentSince = clock;
  }
  clock++;
  recentWrites.set(id, clock);
}

/** Runs a write to the keys with these ids. One that fails may have landed, so it counts too. */
export async function loggingWrite<T>(ids: string[], write: () => Promise<T>): Promise<T> {
  for (const id of ids) writesInProgress.set(id, (writesInProgress.get(id) ?? 0) + 1);
  try {
    return await write();
  } finally {
    for (const id of ids) {
      const others = (writesInProgress.get(id) as number) - 1;
      if (others > 0) writesInProgress.set(id, others);
      else writesInProgress.delete(id);
      noteWritten(id);
    }
  }
}
