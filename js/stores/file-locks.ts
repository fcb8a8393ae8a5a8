// Locks between processes that share a folder.
//
// The lock on `name` is the folder `.name.zarr-wasm-lock` beside it. A process makes a folder there, its
// claim, and holds the lock if it then sees no claim that conflicts; of two that race, at least one sees
// the other. A claim is removed by its unique name, so breaking a dead one cannot harm a live one.
import { backOff } from "../base/abort.js";
import { hasCode } from "../base/errors.js";
import { isMetadataKey } from "../base/metadata-files.js";
import { builtin, inBackground, uniqueName } from "../base/platform.js";
import { inFolder, nodeModules, pruneFolders, TAKEN_OVER } from "./file-tree.js";
import type { LockOptions } from "./store.js";

const HEARTBEAT_MS = 2000;
/** A claim whose timestamp a waiter sees stand still for this long is dead, whatever its process id says. */
const EXPIRE_MS = 10_000;

let cachedMachine: string | undefined;

/** Names the set of processes whose ids this one can check: a host, and on Linux a PID namespace. */
function machine(): string {
  if (cachedMachine === undefined) {
    const fs = builtin("fs");
    const namespace = fs?.existsSync("/proc/self/ns/pid")
      ? fs.readlinkSync("/proc/self/ns/pid")
      : "";
    cachedMachine = `${builtin("os")?.hostname()}${namespace}`
      .replace(/[^a-z0-9]/gi, "")
      .slice(-80);
  }
  return cachedMachine;
}

function hasExited(claim: string): boolean {
  const [, host, pid] = claim.split("-");
  try {
    return host === machine() && !process.kill(Number(pid), 0);
  } catch (error) {
    return hasCode(error, "ESRCH");
  }
}

/** When a waiter first saw each claim with its present timestamp. */
type Sightings = Map<string, { modified: number; since: number }>;

async function removeIfDead(claim: string, name: string, sightings: Sightings): Promise<void> {
  const { fs } = nodeModules();
  const modified = (await fs.stat(claim).catch(() => undefined))?.mtimeMs;
  if (modified === undefined) return;
  const seen = sightings.get(name);
  if (seen?.modified !== modified) sightings.set(name, { modified, since: performance.now() });
  const expired = seen?.modified === modified && performance.now() - seen.since > EXPIRE_MS;
  if (expired || hasExited(name))
    await fs.rm(claim, { recursive: true, force: true, maxRetries: 3 });
}

export class FileLocks {
  /** The claims that this store holds: exclusive ones by file, and those on whole nodes with their folders. */
  readonly #held = new Map<string, string>();
  readonly #onNodes = new Map<string, { folder: string; shared?: boolean }>();

  constructor(private readonly root: string) {}

  /**
   * Throws if a lock under which the file is being changed has been taken over. Returns an exclusive
   * claim that covers it: a file that is staged there cannot land once the claim has been removed.
   */
  async fence(file: string): Promise<string | undefined> {
    const { fs, path } = nodeModules();
    const covering = [...this.#onNodes].filter(([, { folder }]) => file.startsWith(folder));
    const own = this.#held.get(file);
    for (const claim of [own, ...covering.map(([node]) => node)]) {
      // A claim that its holder has given up meanwhile is gone too, and is no fault.
      const gone =
        claim &&
        (await fs.access(claim).then(
          () => false,
          () => true,
        ));
      if (gone && (claim === own || this.#onNodes.has(claim))) throw new Error(TAKEN_OVER);
    }
    return (
      own ??
      covering.find(
        ([, { folder, shared }]) => !shared && folder === path.dirname(file) + path.sep,
      )?.[0]
    );
  }

  async hold<T>(file: string, task: () => Promise<T>, { shared, signal }: LockOptions): Promise<T> {
    const { fs, path } = nodeModules();
    const lock = path.join(path.dirname(file), `.${path.basename(file)}.zarr-wasm-lock`);
    const name = [shared ? "s" : "x", machine(), process.pid, uniqueName()].join("-");
    const claim = path.join(lock, name);
    const withdraw = (): Promise<void> => fs.rmdir(claim).catch(() => {});
    const heartbeat = inBackground(
      setInterval(() => fs.utimes(claim, new Date(), new Date()).catch(() => {}), HEARTBEAT_MS),
    );
    try {
      const sightings: Sightings = new Map();
      for (let attempt = 0; ; attempt++) {
        await inFolder(lock, () => fs.mkdir(claim, { recursive: true }));
        const claims = await fs.readdir(lock).catch((error): string[] => {
          if (!hasCode(error, "ENOENT")) throw error;
          return [];
        });
        const rivals = claims.filter(
          (other) => other !== name && !(shared && other.startsWith("s")),
        );
        if (rivals.length === 0 && claims.includes(name)) break;
        // An exclusive claim stays while shared ones drain, so that they cannot starve it.
        if (rivals.some((other) => !other.startsWith("s"))) await withdraw();
        for (const other of rivals) await removeIfDead(path.join(lock, other), other, sightings);
        await backOff(attempt, { firstMs: 2, mostMs: 50, signal });
      }
      if (!shared) this.#held.set(file, claim);
      if (isMetadataKey(path.basename(file)))
        this.#onNodes.set(claim, { folder: path.dirname(file) + path.sep, shared });
      return await task();
    } finally {
      clearInterval(heartbeat);
      if (this.#held.get(file) === claim) this.#held.delete(file);
      this.#onNodes.delete(claim);
      await withdraw();
      await pruneFolders(lock, this.root);
    }
  }
}
