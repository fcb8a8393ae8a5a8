// The stored dataset that a save writes into.
import { forEachConcurrent } from "../../base/concurrent.js";
import { show, ZarrError } from "../../base/errors.js";
import { sameItems } from "../../base/shape.js";
import type { CopySource } from "../../copy/source.js";
import { modelOf } from "../../model/array-model.js";
import { isPacked } from "../../model/cf-attributes.js";
import { compile } from "../../model/compile.js";
import { readAppendMark } from "../../ops/hierarchy/append-mark.js";
import { expectKind, type OpenNode, standalone } from "../../ops/hierarchy/group.js";
import { settleLocked } from "../../ops/hierarchy/settle.js";
import { withKeysAsStored } from "../../ops/nested-keys.js";
import { inNodeTransactions, type TransactionOptions } from "../../storage/coordinator.js";
import type { Location } from "../../storage/location.js";
import type { StoredNode } from "../../storage/node.js";
import { requireNode } from "../../storage/probe.js";
import type { Transaction } from "../../storage/transaction.js";
import { conventionsOf } from "../conventions.js";
import { type DatasetData, liesAlong, type VariableData, type Variables } from "../dataset-data.js";
import { openMemberArrays } from "../member-arrays.js";
import { type Inheritance, inheritedCoordinates, withInherited } from "../tree.js";
import { toVariables } from "../variables.js";
import { convertVariable } from "./conversion.js";
import type { SaveSettings } from "./options.js";

export interface TargetDataset {
  group: OpenNode;
  /** As their own metadata has them now, whatever the consolidated copy says. */
  arrays: Map<string, StoredNode>;
  variables: Variables;
  /** The members that are no variables, each with the reason. */
  omitted: Map<string, ZarrError>;
  /** The coordinates among the variables that belong to groups above. They are only compared. */
  inheritance: Inheritance;
}

/** What the steps of a save into a stored dataset share. */
export interface TargetContext {
  target: TargetDataset;
  signal?: AbortSignal;
}

/** A stored dataset, as it was read once the arrays that a save touches had been locked. */
export interface LockedDataset {
  target: TargetDataset;
  /** It holds the lock on the dataset's appends. */
  transaction: Transaction;
  /** It holds that lock, and the lock of this array. */
  transactionOf(name: string): Transaction;
}

export async function openTargetDataset(
  location: Location,
  { zarrFormat, signal }: Pick<SaveSettings, "zarrFormat" | "signal">,
): Promise<TargetDataset> {
  location.checkWritable();
  const metadata = await requireNode(location, { zarrFormat, signal, fresh: true });
  const group = expectKind(standalone({ location, metadata, options: {} }), "group");
  const openOwn = async (name: string, ownSignal: AbortSignal): Promise<StoredNode> => {
    const member = location.child(name);
    const options = { zarrFormat: metadata.format, consolidated: false, fresh: true };
    const own = await requireNode(member, { ...options, signal: ownSignal });
    return expectKind(standalone({ location: member, metadata: own, options: {} }), "array");
  };
  const { arrays, unreadable } = await openMemberArrays(group, openOwn, signal);
  const inheritance = await inheritedCoordinates(group, arrays, signal);
  const { variables, omitted } = toVariables(withInherited(arrays, inheritance), { decode: true });
  return { group, arrays, variables, omitted: new Map([...unreadable, ...omitted]), inheritance };
}

/** The dataset in its committed state. `transaction` holds the lock on its appends. */
export async function openSettledDataset(
  location: Location,
  settings: SaveSettings,
  transaction: Transaction,
): Promise<TargetDataset> {
  if (await readAppendMark(location, settings.signal)) await settleLocked(location, transaction);
  const target = await openTargetDataset(location, settings);
  if (![...target.arrays.values()].some(({ metadata }) => metadata.isUndecided)) return target;
  // Somebody has deleted the mark.
  await settleLocked(location, transaction);
  return openTargetDataset(location, settings);
}

/** The array of a variable, which may be a coordinate in a group above. */
function storedArray({ arrays, inheritance }: TargetDataset, name: string) {
  return arrays.get(name) ?? inheritance.arrays.get(name);
}

/** The stored arrays that saving `data` writes or compares. */
function touchedArrays({ arrays }: TargetDataset, data: DatasetData): string[] {
  return [...arrays.keys()].filter((name) => data.variables.has(name));
}

/** Locks the arrays of `found` that saving `data` touches, and reads the dataset again. */
export async function withArraysLocked<T>(
  found: TargetDataset,
  data: DatasetData,
  options: SaveSettings & TransactionOptions & { outer: Transaction },
  work: (locked: LockedDataset) => Promise<T>,
): Promise<T> {
  const { location } = found.group;
  const { outer, scope, signal } = options;
  const names = touchedArrays(found, data);
  const locations = names.map((name) => location.child(name));
  const outcome = await inNodeTransactions(locations, { outer, scope, signal }, async (held) => {
    const target = await openTargetDataset(location, options);
    if (!sameItems(touchedArrays(target, data), names)) return { changed: target };
    await forEachConcurrent(names, { signal }, async (name, ownSignal) => {
      const array = target.arrays.get(name) as StoredNode;
      target.arrays.set(name, await withKeysAsStored(array, ownSignal));
    });
    const byName = new Map(names.map((name, index) => [name, held[index]]));
    const transactionOf = (name: string): Transaction => byName.get(name) as Transaction;
    return { result: await work({ target, transaction: outer, transactionOf }) };
  });
  return outcome.changed ? withArraysLocked(outcome.changed, data, options, work) : outcome.result;
}

/** A variable's elements as the stored variable of its name takes them, and that one's array. */
export async function sourceFor(
  name: string,
  variable: VariableData,
  { target, signal }: TargetContext,
): Promise<{ source: CopySource; array: StoredNode }> {
  const array = storedArray(target, name);
  const old = target.variables.get(name);
  const reason = target.omitted.get(name);
  if (reason) throw reason;
  if (!array || !old) {
    if (variable.isCoord && target.inheritance.failure) throw target.inheritance.failure;
    throw new ZarrError(
      "NOT_FOUND",
      `the stored dataset has no variable ${show(name)}; drop it, or save with { mode: "add" }`,
    );
  }
  if (variable.attrs.compress !== old.attrs.compress) {
    throw new ZarrError(
      "INVALID_VALUE",
      `${show(name)} does not stack the levels that the stored one does`,
    );
  }
  const { dtype } = modelOf(array);
  const form = { dtype, conventions: conventionsOf(old, dtype) };
  const { expression, cast } = convertVariable(name, variable, form);
  const compiled = await compile(expression, { signal });
  // A label that was rounded would name another place. Packing is meant to round, and may do so to
  // a coordinate that does not label a dimension.
  const areLabels = variable.isCoord && (liesAlong(variable, name) || !isPacked(old.encoding));
  const sources = compiled.sources.map((source) => ({
    ...source,
    conversion: source.conversion && { ...source.conversion, areLabels },
  }));
  return { source: { ...compiled, sources, cast }, array };
}
