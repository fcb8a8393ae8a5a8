// Finds out what node a folder holds.

import { linkedController } from "../base/abort.js";
import { PerhapsAbsent, show, ZarrError } from "../base/errors.js";
import { METADATA_FILES } from "../base/metadata-files.js";
import { isA } from "../base/realms.js";
import { core } from "../core/builds.js";
import type { MetadataFile } from "../core/types.js";
import type { Version } from "../stores/store.js";
import type { KeyReadOptions, Location } from "./location.js";
import { type NodeMetadata, parseMetadata, withFile } from "./node.js";
import { isFlagged } from "./undecided.js";
import { now } from "./writes-log.js";

export interface ProbeOptions extends KeyReadOptions {
  zarrFormat?: number;
  /** Leaves out the files that only the other kind of node has. */
  kind?: "array" | "group";
  /** False leaves out v2's `.zmetadata`. */
  consolidated?: boolean;
  /** Gives an array's own files even while an append has not committed them. */
  asStored?: boolean;
}

/** A file's bytes, the failure to read it, or undefined if it does not exist. */
type Answer = Uint8Array | { failure: unknown } | undefined;

function filesToProbe({ zarrFormat, kind, consolidated = true }: ProbeOptions): string[] {
  if (zarrFormat !== undefined && zarrFormat !== 2 && zarrFormat !== 3) {
    throw new ZarrError("INVALID_VALUE", `zarrFormat must be 2 or 3, not ${show(zarrFormat)}`);
  }
  return METADATA_FILES.filter((name) => {
    if (name === "zarr.json") return zarrFormat !== 2;
    if (zarrFormat === 3) return false;
    if (name === ".zarray") return kind !== "group";
    if (name === ".zgroup") return kind !== "array";
    if (name === ".zmetadata") return kind !== "array" && consolidated;
    return true;
  });
}

/** The answer's failure, if that may only mean that the file does not exist. */
function doubtIn(answer: Answer): PerhapsAbsent | undefined {
  const failure = answer && "failure" in answer ? answer.failure : undefined;
  return failure instanceof PerhapsAbsent ? failure : undefined;
}

/** Takes the files that make the node from the answers, waiting for no more than it must. */
async function chooseFiles(
  answers: Map<string, Promise<Answer>>,
  signal: AbortSignal | undefined,
): Promise<{ files: MetadataFile[]; doubt: PerhapsAbsent | undefined }> {
  const files: MetadataFile[] = [];
  let doubt: PerhapsAbsent | undefined;
  const take = async (name: string): Promise<boolean> => {
    const answer = await answers.get(name);
    signal?.throwIfAborted();
    if (isA(answer, "Uint8Array")) {
      files.push({ name, bytes: answer });
      return true;
    }
    if (answer && !doubtIn(answer)) throw answer.failure;
    doubt ??= doubtIn(answer);
    return false;
  };

  if (await take("zarr.json")) return { files, doubt };
  if (!(await take(".zarray"))) {
    await take(".zgroup");
    await take(".zmetadata");
  }
  await take(".zattrs");
  // A server that says plainly when other keys are absent means something else by this answer.
  const attrsDoubt = doubtIn(await answers.get(".zattrs"));
  if (attrsDoubt && files.length > 0 && (await Promise.all(answers.values())).includes(undefined)) {
    throw new ZarrError("STORE_FAILED", attrsDoubt.message, { cause: attrsDoubt });
  }
  return { files, doubt };
}

/** A flagged array with the main file that its group has for it; see undecided.ts. */
async function asCommitted(
  location: Location,
  own: NodeMetadata,
  signal: AbortSignal | undefined,
): Promise<NodeMetadata> {
  const { format, mainFile, readAt, version } = own;
  const above = location.parent();
  const options = { zarrFormat: format, kind: "group", fresh: true, asStored: true } as const;
  const group = above && (await findNode(above.location, { ...options, signal }));
  const copy = group?.consolidated?.find(
    ({ path, file }) => path === above?.name && file.name === mainFile,
  );
  const files = copy && withFile(own.files, mainFile, copy.file.bytes);
  const committed = files && parseMetadata(files.toReversed(), { location, readAt });
  // An array that has been taken out of its dataset has only its own metadata to go by.
  return committed?.kind === "array" ? { ...committed, version, isUndecided: true } : own;
}

/**
 * Asks for every metadata file at once, so that it takes one round trip whatever the format. Gives
 * the node, or undefined, or the reason why the store's "no" cannot be relied on.
 */
async function probe(
  location: Location,
  options: ProbeOptions,
): Promise<NodeMetadata | PerhapsAbsent | undefined> {
  const names = filesToProbe(options);
  const { controller, unlink } = linkedController(options.signal);
  const readAt = now();
  const versions = new Map<string, Version | undefined>();
  const request = (name: string): Promise<Answer> =>
    location.get(name, { signal: controller.signal, fresh: options.fresh }).then(
      (stored) => {
        versions.set(name, stored?.version);
        return stored?.bytes;
      },
      (failure) => ({ failure }),
    );
  const answers = new Map(names.map((name) => [name, request(name)]));
  try {
    // The first time, the core compiles while the requests are on their way.
    core();
    const { files, doubt } = await chooseFiles(answers, options.signal);
    const parsed = parseMetadata(files, { location, readAt });
    if (!parsed) return doubt;
    const own = { ...parsed, version: versions.get(parsed.mainFile) };
    if (options.asStored || !isFlagged(own)) return own;
    return await asCommitted(location, own, options.signal);
  } catch (error) {
    controller.abort();
    throw error;
  } finally {
    // Requests that are no longer needed are left to finish, which keeps their connections open.
    unlink();
  }
}

/** The node's metadata, or undefined if the store does not show one. */
export async function findNode(
  location: Location,
  options: ProbeOptions = {},
): Promise<NodeMetadata | undefined> {
  const found = await probe(location, options);
  return found instanceof PerhapsAbsent ? undefined : found;
}

/** The node's metadata. If there is none, the error says what was looked for. */
export async function requireNode(
  location: Location,
  options: ProbeOptions,
): Promise<NodeMetadata> {
  const found = await probe(location, options);
  if (found && !(found instanceof PerhapsAbsent)) return found;
  const format = options.zarrFormat ? ` v${options.zarrFormat}` : "";
  const kind = options.kind ?? "array or group";
  const mainFiles = filesToProbe(options).filter((name) => name !== ".zattrs");
  const why = found?.message ?? `looked for ${mainFiles.join(", ")}`;
  throw new ZarrError(
    found?.code ?? "NOT_FOUND",
    `no Zarr${format} ${kind} opens at ${location.label()}: ${why}`,
    { cause: found },
  );
}
