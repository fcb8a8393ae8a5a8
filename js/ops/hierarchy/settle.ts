// Brings a dataset whose append was cut short to its committed state, which is the one in its
// consolidated metadata. Whoever is about to change the dataset or one of its arrays does so first.
import { linkedController } from "../../base/abort.js";
import { forEachConcurrent } from "../../base/concurrent.js";
import { hasCode, show, ZarrError } from "../../base/errors.js";
import { sameItems } from "../../base/shape.js";
import { filesWithShape } from "../../core/editing.js";
import type { Descendant } from "../../core/types.js";
import { knownModelOf, modelOf } from "../../model/array-model.js";
import {
  inNodeTransaction,
  inTransaction,
  type TransactionOptions,
} from "../../storage/coordinator.js";
import type { Location } from "../../storage/location.js";
import { fileNamed, type NodeMetadata, parseMetadata, withFile } from "../../storage/node.js";
import { findNode } from "../../storage/probe.js";
import type { Transaction } from "../../storage/transaction.js";
import { isFlagged, withFlag, withoutFlag } from "../../storage/undecided.js";
import { withKeysAsStored } from "../nested-keys.js";
import { APPEND_MARK, type AppendMark, readAppendMark, STAGED_FOLDER } from "./append-mark.js";
import { catalogueOf } from "./catalogue.js";
import { findAncestor, updateConsolidated, updateConsolidatedAncestors } from "./consolidated.js";
import { chunkKeys } from "./keys.js";
import { updateNetcdfDimensions } from "./netcdf-dimensions.js";

/** How long a reader waits for the lock of an append that has committed. */
const READER_WAIT_MS = 2000;

/** An array, with its metadata at some moment. */
export interface PlacedArray {
  location: Location;
  metadata: NodeMetadata;
}

/** A dataset's group, while its appends are locked out. */
export interface LockedGroup {
  location: Location;
  format: 2 | 3;
  transaction: Transaction;
}

/** Stores a shape in the array's own file, and with `isUndecided` flags it as not committed. */
export async function storeShape(
  { location, metadata }: PlacedArray,
  shape: number[],
  { transaction, isUndecided }: { transaction: Transaction; isUndecided: boolean },
): Promise<void> {
  const { mainFile } = metadata;
  await transaction.modify(location, mainFile, {}, (before) => {
    if (!before) throw new ZarrError("NOT_FOUND", `${location.label(mainFile)} has been deleted`);
    const files = filesWithShape(withFile(metadata.files, mainFile, withoutFlag(before)), shape);
    const after = fileNamed(files, mainFile) as Uint8Array;
    return isUndecided ? withFlag(after) : after;
  });
  await updateNetcdfDimensions({ location, metadata }, shape, transaction);
}

function findAsStored(location: Location, format: 2 | 3): Promise<NodeMetadata | undefined> {
  return findNode(location, { zarrFormat: format, kind: "array", fresh: true, asStored: true });
}

/** Copies these members' own metadata into the group's in one write, and returns the copies. */
export async function commitMembers(group: LockedGroup, names: string[]): Promise<Descendant[]> {
  const { location, format } = group;
  let added: Descendant[] = [];
  // The files are read again each time, since over HTTP attributes are edited without a lock.
  const change = async () => {
    const found = await Promise.all(
      names.map((name) => findAsStored(location.child(name), format)),
    );
    added = found.flatMap((metadata, index) => {
      const files = metadata?.files.map(({ name, bytes }) => ({ name, bytes: withoutFlag(bytes) }));
      return files ? [{ path: names[index], files }] : [];
    });
    return { removed: [], added };
  };
  await inNodeTransaction(location, { outer: group.transaction }, (transaction) =>
    updateConsolidated(location, { format, transaction, change }),
  );
  return added;
}

/** Replaces each of the array's objects by the one in `staged`. It can be repeated. */
export async function applyStaged(
  array: PlacedArray,
  staged: Location,
  outer: Transaction,
): Promise<void> {
  const { location } = array;
  // A few at a time, since each is held in memory.
  await forEachConcurrent(await chunkKeys(array, {}), { limit: 4 }, async (key) => {
    const stored = await staged.get(key, { fresh: true });
    await inTransaction(location, key, { outer }, (transaction) =>
      transaction.put(location, key, stored?.bytes.slice() ?? null),
    );
  });
}

/** `arrays`, by name, say which keys there may be, where the store cannot list. */
export async function discardStaged(
  { location, transaction }: Omit<LockedGroup, "format">,
  arrays: Map<string, PlacedArray>,
): Promise<void> {
  if (!location.canDelete) return;
  const folder = location.child(STAGED_FOLDER);
  const listed = await folder.list();
  const keys = listed ?? [];
  for (const [name, array] of listed ? [] : arrays) {
    for (const key of await chunkKeys(array, {})) keys.push(`${name}/${key}`);
  }
  await forEachConcurrent(keys, {}, (key) => transaction.delete(folder, key));
}

/** The arrays directly in a group, as its consolidated metadata has them. */
function committedArrays(location: Location, group: NodeMetadata): Map<string, PlacedArray> {
  const catalogue = catalogueOf(group);
  const arrays = new Map<string, PlacedArray>();
  for (const name of catalogue?.memberNames() ?? []) {
    const member = location.child(name);
    const metadata = parseMetadata(catalogue?.filesOf(name) ?? [], { location: member });
    if (metadata?.kind === "array") arrays.set(name, { location: member, metadata });
  }
  return arrays;
}

/** Undefined if the array does not have the dimension. */
function lengthAlong(array: PlacedArray, dim: string): number | undefined {
  const { shape, dimensionNames } = modelOf(array);
  return shape[dimensionNames?.indexOf(dim) ?? -1];
}

/** Whether the mark's append has committed, and has set aside values that are to be moved in. */
function areStagedValuesDue(
  mark: AppendMark | "damaged" | undefined,
  committed: Map<string, PlacedArray>,
): boolean {
  if (typeof mark !== "object" || !mark.staged) return false;
  const { newLength } = mark.staged;
  return [...committed.values()].some((array) => lengthAlong(array, mark.dim) === newLength);
}

/** Whether the array's own metadata is an append's doing, and may not be the committed one. */
function isUnsettled(
  own: PlacedArray,
  committed: PlacedArray,
  { mark, group }: { mark: AppendMark | "damaged" | undefined; group: Location },
): boolean {
  if (isFlagged(own.metadata)) return true;
  // An append's shape may lack the flag: another library that rewrites the file drops it, and a
  // store may come from a version of this library that sets none.
  if (!mark || own.metadata.layoutJson === committed.metadata.layoutJson) return false;
  if (sameItems(modelOf(own).shape, modelOf(committed).shape)) return false;
  if (mark !== "damaged") return lengthAlong(committed, mark.dim) === mark.length;
  throw new ZarrError(
    "INVALID_METADATA",
    `${group.label(APPEND_MARK)} is damaged, and the shape of ${own.location.label()} is not ` +
      `the consolidated ${show(modelOf(committed).shape)}; delete the file to keep its own shape`,
  );
}

/** Takes back an append that did not commit, or completes one that did. */
export async function settleLocked(location: Location, outer: Transaction): Promise<void> {
  const metadata = await findNode(location, { kind: "group", fresh: true });
  if (metadata?.kind !== "group") return;
  const { format } = metadata;
  const group = { location, format, transaction: outer };
  const mark = await readAppendMark(location);
  const arrays = committedArrays(location, metadata);
  const { staged } = typeof mark === "object" ? mark : {};
  const stagedArrays = new Map([...arrays].filter(([name]) => staged?.names.includes(name)));
  const isStagedDue = areStagedValuesDue(mark, arrays);

  const settled: string[] = [];
  for (const [name, committed] of arrays) {
    const findUnsettled = async (): Promise<PlacedArray | undefined> => {
      const stored = await findAsStored(committed.location, format);
      const own = stored && { location: committed.location, metadata: stored };
      return own && isUnsettled(own, committed, { mark, group: location }) ? own : undefined;
    };
    if (!(await findUnsettled())) continue;
    settled.push(name);
    await inNodeTransaction(committed.location, { outer, scope: "folder" }, async (transaction) => {
      // It may have been replaced while its lock was awaited.
      const own = await findUnsettled();
      if (!own) return;
      if (isStagedDue && stagedArrays.has(name)) {
        const array = await withKeysAsStored({ ...own, options: {} });
        await applyStaged(array, location.child(STAGED_FOLDER).child(name), transaction);
      }
      await storeShape(own, modelOf(committed).shape, { transaction, isUndecided: false });
    });
  }
  if (!mark && settled.length === 0) return discardStaged(group, stagedArrays);
  const descendants = await commitMembers(group, settled);
  try {
    await updateConsolidatedAncestors(location, { format, outer, descendants });
  } finally {
    // A group above that cannot be written must not hold up the dataset for ever.
    await outer.removeMarker(location, APPEND_MARK);
  }
  await discardStaged(group, stagedArrays);
}

/** Runs `work` while no append to the dataset runs. Take this lock before those of its arrays. */
export function withAppendsLocked<T>(
  group: Location,
  signal: AbortSignal | undefined,
  work: (transaction: Transaction) => Promise<T>,
): Promise<T> {
  return inTransaction(group, APPEND_MARK, { scope: "folder", signal }, work);
}

/** Waits for an append that is running, and settles one that was cut short. Hold no lock. */
export function settleDataset(group: Location, signal?: AbortSignal): Promise<void> {
  return withAppendsLocked(group, signal, (transaction) => settleLocked(group, transaction));
}

/** Runs `settleDataset` if the group has the mark of an append. */
export async function settleIfMarked(group: Location, signal?: AbortSignal): Promise<void> {
  if (await readAppendMark(group, signal)) await settleDataset(group, signal);
}

/**
 * For a reader: settles the dataset if its append has committed and has yet to write over some
 * variables. Those stay as they are if the reader may not write, or if the append is slow to end.
 */
export async function completeForReader(group: Location, signal?: AbortSignal): Promise<void> {
  const metadata = await findNode(group, { kind: "group", fresh: true, signal });
  const mark = await readAppendMark(group, signal);
  if (!metadata || !areStagedValuesDue(mark, committedArrays(group, metadata))) return;
  const { controller, unlink } = linkedController(signal);
  const timer = setTimeout(() => controller.abort(), READER_WAIT_MS);
  try {
    await settleDataset(group, controller.signal);
  } catch (error) {
    signal?.throwIfAborted();
    const hasGivenUp = controller.signal.aborted && error === controller.signal.reason;
    if (!hasGivenUp && !hasCode(error, "READ_ONLY", "STORE_FAILED")) throw error;
  } finally {
    clearTimeout(timer);
    unlink();
  }
}

/** `settleIfMarked`, for the dataset that an array belongs to, if there is one. */
export async function settleAbove(array: PlacedArray, signal?: AbortSignal): Promise<void> {
  const { location, metadata } = array;
  const group = location.parent()?.location;
  if (!group || metadata.kind !== "array" || !knownModelOf(array).dimensionNames) return;
  const isOutsideStore = location.segments.length === 0;
  if (isOutsideStore) {
    const above = await findAncestor(group, { format: metadata.format, isOutsideStore, signal });
    if (!above?.consolidated) return;
  }
  await settleIfMarked(group, signal);
}

/** Thrown by work that has changed nothing yet, and finds that an append has flagged its array. */
export class UndecidedArray extends Error {}

/** Returns the array, or throws `UndecidedArray` if an append has not yet committed its shape. */
export function decided<Array extends PlacedArray>(array: Array): Array {
  if (array.metadata.isUndecided) throw new UndecidedArray();
  return array;
}

/** Runs `attempt`, and again after settling the dataset each time it throws `UndecidedArray`. */
export async function whenDecided<T>(
  group: () => Location,
  signal: AbortSignal | undefined,
  attempt: () => Promise<T>,
): Promise<T> {
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof UndecidedArray)) throw error;
    }
    await settleDataset(group(), signal);
  }
}

/** As `inNodeTransaction`, for work that passes the array it has read through `decided`. */
export function inArrayTransaction<T>(
  location: Location,
  options: Pick<TransactionOptions, "scope" | "signal" | "regionClaim">,
  work: (transaction: Transaction) => Promise<T>,
): Promise<T> {
  // An array is only undecided if the group above it has been found.
  const group = (): Location => location.parent()?.location as Location;
  return whenDecided(group, options.signal, () => inNodeTransaction(location, options, work));
}
