// Finds out what node a folder holds.
import { linkedController } from "../base/abort.js";
import { PerhapsAbsent, show, withContext, ZarrError } from "../base/errors.js";
import { checkMetadataSize } from "../base/settings.js";
import { anyCore, loadCore } from "../engine/builds.js";
import { changedSince, now } from "../engine/changes.js";
import type { Files, NodeInfo } from "../engine/core-types.js";
import { coreLimits } from "../engine/core-types.js";
import type { Folder } from "../stores/folder.js";

/** A node's metadata at one moment. */
export interface Snapshot {
  files: Files;
  info: NodeInfo;
  readAt: number;
  /** Whether it comes from consolidated metadata, which another writer may have left stale. */
  copied?: boolean;
}

export interface ProbeOptions {
  zarrFormat?: number;
  /** Leaves out the files that only the other kind has. */
  only?: "array" | "group";
  consolidated?: boolean;
  signal?: AbortSignal;
  fresh?: boolean;
}

export const METADATA_FILES = ["zarr.json", ".zarray", ".zgroup", ".zattrs", ".zmetadata"];

export function toSnapshot(
  folder: Folder | undefined,
  files: Files,
  readAt: number,
): Snapshot | undefined {
  try {
    for (const [name, bytes] of files) checkMetadataSize(name, bytes.length);
    const info: NodeInfo | undefined = anyCore().call(
      (wasm) => wasm.readNode(files, Math.min(coreLimits()[0], 1e6)),
      "INVALID_METADATA",
    );
    return info && { files, info, readAt };
  } catch (error) {
    throw folder ? withContext(folder.label(), error) : error;
  }
}

function filesToProbe({ zarrFormat, only, consolidated = true }: ProbeOptions): string[] {
  if (zarrFormat !== undefined && zarrFormat !== 2 && zarrFormat !== 3) {
    throw new ZarrError("INVALID_VALUE", `zarrFormat must be 2 or 3, not ${show(zarrFormat)}`);
  }
  const unwanted =
    only === "array" ? [".zgroup", ".zmetadata"] : only === "group" ? [".zarray"] : [];
  if (!consolidated) unwanted.push(".zmetadata");
  return METADATA_FILES.filter(
    (name) => !unwanted.includes(name) && zarrFormat !== (name === "zarr.json" ? 2 : 3),
  );
}

/**
 * Asks for every metadata file at once, so that it takes one round trip whatever the format. Gives the
 * node, or undefined, or the reason why the store's "no" cannot be relied on.
 */
export async function probe(
  folder: Folder,
  options: ProbeOptions = {},
): Promise<Snapshot | PerhapsAbsent | undefined> {
  const { controller, unlink } = linkedController(options.signal);
  const readAt = now();
  const request = (name: string): Promise<Uint8Array | Error | undefined> =>
    folder.get(name, { signal: controller.signal, fresh: options.fresh }).then(
      (stored) => stored?.bytes,
      (error) => error ?? new Error(),
    );
  const requests = new Map(filesToProbe(options).map((name) => [name, request(name)]));
  const files: Files = [];
  let doubt: PerhapsAbsent | undefined;
  const has = async (name: string): Promise<boolean> => {
    const answer = await requests.get(name);
    options.signal?.throwIfAborted();
    if (answer instanceof PerhapsAbsent) doubt ??= answer;
    else if (answer instanceof Uint8Array) files.push([name, answer]);
    else if (answer) throw answer;
    return answer instanceof Uint8Array;
  };
  try {
    await loadCore("read");
    if (!(await has("zarr.json"))) {
      if (!(await has(".zarray"))) await has(".zgroup").then(() => has(".zmetadata"));
      await has(".zattrs");
      // A server that says plainly when other keys are absent means something else by this.
      const attrs = await requests.get(".zattrs");
      if (
        attrs instanceof PerhapsAbsent &&
        files.length > 0 &&
        (await Promise.all(requests.values())).includes(undefined)
      ) {
        throw new ZarrError("STORE_FAILED", attrs.message, { cause: attrs });
      }
    }
    return toSnapshot(folder, files, readAt) ?? doubt;
  } catch (error) {
    controller.abort();
    throw error;
  } finally {
    // Requests that are no longer needed are left to finish, which keeps their connections open.
    unlink();
  }
}

/** The node, or undefined if the store does not show one. */
export async function findNode(
  folder: Folder,
  options?: ProbeOptions,
): Promise<Snapshot | undefined> {
  const found = await probe(folder, options);
  return found instanceof PerhapsAbsent ? undefined : found;
}

export async function requireNode(folder: Folder, options: ProbeOptions): Promise<Snapshot> {
  const found = await probe(folder, options);
  if (found && !(found instanceof PerhapsAbsent)) return found;
  const format = options.zarrFormat ? ` v${options.zarrFormat}` : "";
  const why =
    found?.message ??
    `looked for ${filesToProbe(options)
      .filter((name) => name !== ".zattrs")
      .join(", ")}`;
  throw new ZarrError(
    found?.code ?? "NOT_FOUND",
    `no Zarr${format} ${options.only ?? "array or group"} opens at ${folder.label()}: ${why}`,
    { cause: found },
  );
}

/** The same node as the store has it now. */
export async function reread(
  folder: Folder,
  { info }: Snapshot,
  signal?: AbortSignal,
  consolidated = true,
): Promise<Snapshot> {
  const snapshot = await requireNode(folder, {
    zarrFormat: info.format,
    only: info.kind,
    consolidated,
    signal,
    fresh: true,
  });
  if (snapshot.info.kind === info.kind) return snapshot;
  throw new ZarrError(
    "NOT_FOUND",
    `the ${info.kind} at ${folder.label()} has been replaced by another kind of node`,
  );
}

/** Whether this program has changed the node since. */
export function isEdited(folder: Folder, { files, readAt }: Snapshot): boolean {
  return files.some(([name]) => changedSince(folder.id(name), readAt));
}

export function isOutdated(folder: Folder, snapshot: Snapshot): boolean {
  return snapshot.copied === true || isEdited(folder, snapshot);
}
