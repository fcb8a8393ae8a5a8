// A lock for stores that have conditional writes and no locks, such as HTTP. It is a small object that
// its holder keeps rewriting; one that stops changing is taken over. No clocks are compared.

import { backOff } from "../base/abort.js";
import { ZarrError } from "../base/errors.js";
import { inBackground, uniqueName } from "../base/platform.js";
import { Folder, type Stored } from "../stores/folder.js";

const NAME = ".zarr-wasm.lease";
const RENEW_MS = 2000;
/** The holder stops writing well before anyone takes over, which leaves time for requests in flight. */
const TRUST_MS = 12_000;
const EXPIRE_MS = 20_000;

const text = (stored: Stored | undefined): string => new TextDecoder().decode(stored?.bytes);

/** Runs `task` with the folder's lease. The folder that it is given refuses writes once the lease may have been lost. */
export async function withLease<T>(
  folder: Folder,
  signal: AbortSignal | undefined,
  task: (leased: Folder) => Promise<T>,
): Promise<T> {
  const owner = uniqueName();
  let beats = 0;
  const read = (): Promise<Stored | undefined> => folder.get(NAME, { fresh: true });
  const isMine = (stored: Stored | undefined): boolean => text(stored).startsWith(owner);
  let [triedAt, heldAt] = [0, 0];
  const claim = (over: Stored | undefined): Promise<boolean> => {
    triedAt = performance.now();
    return folder.replace(NAME, over, new TextEncoder().encode(`${owner} ${beats++}`));
  };

  let seen = { text: "", since: 0 };
  for (let attempt = 0; ; attempt++) {
    signal?.throwIfAborted();
    const held = await read();
    if (text(held) !== seen.text) seen = { text: text(held), since: performance.now() };
    // A claim whose answer was lost may have landed.
    if (isMine(held)) break;
    if ((!held || performance.now() - seen.since > EXPIRE_MS) && (await claim(held))) break;
    await backOff(attempt, { firstMs: 5, mostMs: 250, signal });
  }

  heldAt = triedAt;
  let renewal = Promise.resolve();
  const renew = async (): Promise<void> => {
    const held = await read();
    if (isMine(held) && (await claim(held))) heldAt = triedAt;
  };
  const timer = inBackground(
    setInterval(() => (renewal = renewal.then(renew).catch(() => {})), RENEW_MS),
  );
  const fence = (): void => {
    if (performance.now() - heldAt < TRUST_MS) return;
    throw new ZarrError(
      "STORE_FAILED",
      `${folder.label(NAME)} could not be renewed in time and may have been taken over; try again`,
    );
  };
  try {
    return await task(new Folder(folder.store, folder.segments, fence));
  } finally {
    clearInterval(timer);
    // A lease that cannot be removed expires.
    await renewal
      .then(read)
      .then((held) => isMine(held) && folder.replace(NAME, held, null))
      .catch(() => {});
  }
}
