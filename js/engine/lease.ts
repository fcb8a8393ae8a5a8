// A lock for stores that have conditional writes and no locks, such as HTTP. It is a small object that
// its holder keeps rewriting; one that stops changing is taken over. No clocks are compared.
import { ZarrError } from "../errors.js";
import type { Folder, Stored } from "../stores/folder.js";
import { backOff, linkedController } from "./abort.js";
import { inBackground, uniqueName } from "./runtime.js";

const NAME = ".zarr-wasm.lease";
const RENEW_MS = 2000;
const EXPIRE_MS = 15_000;

const text = (stored: Stored | undefined): string => new TextDecoder().decode(stored?.bytes);

/** Runs `task` with the folder's lease. Its signal aborts if the lease is lost. */
export async function withLease<T>(folder: Folder, signal: AbortSignal | undefined, task: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const owner = uniqueName();
  let beats = 0;
  const read = (): Promise<Stored | undefined> => folder.get(NAME, { fresh: true });
  const isMine = (stored: Stored | undefined): boolean => text(stored).startsWith(owner);
  const claim = (over: Stored | undefined): Promise<boolean> => folder.replace(NAME, over, new TextEncoder().encode(`${owner} ${beats++}`));

  let seen = { text: "", since: 0 };
  for (let attempt = 0; ; attempt++) {
    signal?.throwIfAborted();
    const held = await read();
    if (text(held) !== seen.text) seen = { text: text(held), since: performance.now() };
    // A claim whose answer was lost may have landed.
    if (isMine(held)) break;
    if ((!held || performance.now() - seen.since > EXPIRE_MS) && (await claim(held))) break;
    await backOff(attempt, 5, 250, signal);
  }

  const [controller, unlink] = linkedController(signal);
  let renewal = Promise.resolve();
  const renew = async (): Promise<void> => {
    const held = await read();
    if (isMine(held) && (await claim(held))) return;
    throw new ZarrError("STORE_FAILED", `${folder.label(NAME)} was taken over while this program was stalled; try again`);
  };
  const timer = inBackground(setInterval(() => (renewal = renewal.then(renew).catch((error) => controller.abort(error))), RENEW_MS));
  try {
    return await task(controller.signal);
  } finally {
    clearInterval(timer);
    unlink();
    // A lease that cannot be removed expires.
    await renewal.then(read).then((held) => isMine(held) && folder.replace(NAME, held, null)).catch(() => {});
  }
}
