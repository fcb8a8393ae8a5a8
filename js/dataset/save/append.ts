// Lengthens all of a stored dataset's variables as one step.
//
// The values are written beyond the shapes first. The shapes then change one by one, and the
// consolidated metadata last, which is the moment that readers see. Meanwhile a mark holds the old
// length, so that an append that was cut short is taken back by the next one rather than counted.
import { show, unlessCode, withContext, ZarrError } from "../../base/errors.js";
import { decodeUtf8, encodeUtf8 } from "../../base/text.js";
import { copyIntoArrays } from "../../copy/into-arrays.js";
import type { Descendant } from "../../core/types.js";
import { modelOf } from "../../model/array-model.js";
import {
  consolidate,
  updateConsolidated,
  updateConsolidatedAncestors,
} from "../../ops/hierarchy/consolidated.js";
import { editOwnFiles } from "../../ops/hierarchy/edit.js";
import {
  isConsolidated,
  type OpenNode,
  openDescendant,
  refreshed,
} from "../../ops/hierarchy/group.js";
import { inNodeTransaction, inTransaction } from "../../storage/coordinator.js";
import type { Location } from "../../storage/location.js";
import type { StoredNode } from "../../storage/node.js";
import type { Transaction } from "../../storage/transaction.js";
import { type DatasetData, dimsOf, sizesOf, type Variables } from "../dataset-data.js";
import type { SaveSettings } from "./options.js";
import { placeVariables } from "./placement.js";
import { renumberedVariables } from "./renumber.js";
import { APPEND_MARK, openTargetDataset, type TargetDataset } from "./target-dataset.js";

/** The content of the mark. */
interface DimensionLength {
  dim: string;
  length: number;
}

interface Appending {
  /** It holds the lock on the mark, so appends take turns. */
  transaction: Transaction;
  signal?: AbortSignal;
}

function refuse(message: string): never {
  throw new ZarrError("INVALID_VALUE", message);
}

/** Sets the dimension's length in each array that has it, and gives their new metadata. */
async function setLength(
  { arrays, variables }: TargetDataset,
  { dim, length }: DimensionLength,
  outer: Transaction,
): Promise<Descendant[]> {
  const changed: Descendant[] = [];
  for (const [name, variable] of variables) {
    const dims = dimsOf(variable);
    if (!dims.includes(dim)) continue;
    const array = arrays.get(name) as StoredNode;
    const shape = modelOf(array).shape.map((old, axis) => (dims[axis] === dim ? length : old));
    const files = await inNodeTransaction(array.location, { outer }, (transaction) =>
      editOwnFiles(array, { shape }, { transaction }),
    );
    changed.push({ path: name, files });
  }
  return changed;
}

/** Undoes the shapes of an append that was cut short, and says whether there was one. */
async function takeBack(
  target: TargetDataset,
  { transaction, signal }: Appending,
): Promise<boolean> {
  const stored = await target.group.location.get(APPEND_MARK, { signal, fresh: true });
  if (!stored || stored.bytes.length === 0) return false;
  const mark: DimensionLength = JSON.parse(decodeUtf8(stored.bytes));
  const found = [...target.variables].find(([, variable]) => dimsOf(variable).includes(mark.dim));
  if (!found) return false;
  const [name, variable] = found;
  // If the consolidated metadata has moved on, the append landed and only its mark was left.
  const committedShape = modelOf(await openDescendant(target.group, name, {})).shape;
  if (committedShape[dimsOf(variable).indexOf(mark.dim)] !== mark.length) return false;
  await setLength(target, mark, transaction);
  return true;
}

function checkAllAreAppended(target: TargetDataset, appended: Variables, dim: string): void {
  for (const [name, variable] of target.variables) {
    const count = dimsOf(variable).filter((own) => own === dim).length;
    if (count > 0 && !appended.has(name)) {
      refuse(
        `the stored variable ${show(name)} has ${show(dim)} too, so it must be appended to as well`,
      );
    }
    if (count > 1) refuse(`${show(name)} has ${show(dim)} twice, so it cannot be appended to`);
  }
}

/** Makes the new length visible, and returns the group as it then is. */
async function commit(
  target: TargetDataset,
  { dim, oldLength, newLength }: { dim: string; oldLength: number; newLength: number },
  { transaction: outer, signal }: Appending,
): Promise<OpenNode> {
  const { group } = target;
  const { location } = group;
  const { format } = group.metadata;
  if (!isConsolidated(group)) await consolidate(group, { signal, outer });
  const mark = encodeUtf8(JSON.stringify({ dim, length: oldLength }));
  await outer.set(location, APPEND_MARK, mark, { signal });
  const descendants = await setLength(target, { dim, length: newLength }, outer);
  const change = async () => ({ removed: [], added: descendants });
  await inNodeTransaction(location, { outer }, (transaction) =>
    updateConsolidated(location, { format, transaction, change }),
  );

  // The append has landed, and must not be reported as failed and then be repeated. A mark that
  // stays is harmless, and a handle that could not be refreshed reads its catalogue again anyway.
  await outer.removeMarker(location, APPEND_MARK).catch(() => {});
  const current = (await unlessCode(refreshed(group), "STORE_FAILED")) ?? group;
  try {
    await updateConsolidatedAncestors(location, { format, outer, descendants });
  } catch (error) {
    const state = `${location.label()} was appended to, but not its copy in the group above`;
    throw withContext(`${state}; do not repeat it, but call consolidate`, error);
  }
  return current;
}

export function saveAppending(
  data: DatasetData,
  location: Location,
  settings: SaveSettings,
): Promise<OpenNode> {
  const { signal } = settings;
  const dim = settings.appendDim as string;
  const addedLength =
    sizesOf(data.variables).get(dim) ??
    refuse(`appendDim is ${show(dim)}, which is not a dimension of the dataset`);
  location.checkWritable();

  return inTransaction(location, APPEND_MARK, { scope: "folder", signal }, async (transaction) => {
    let target = await openTargetDataset(location, settings);
    if (await takeBack(target, { transaction, signal })) {
      target = await openTargetDataset(location, settings);
    }
    const oldLength =
      sizesOf(target.variables, "INVALID_METADATA").get(dim) ??
      refuse(`the stored dataset has no dimension ${show(dim)} to append along`);
    const variables = await renumberedVariables(data, { target, signal });
    checkAllAreAppended(target, variables, dim);
    const starts = new Map([[dim, oldLength]]);
    const arrays = await placeVariables(variables, { target, starts, isAppending: true, signal });
    // An append only adds to what it may be reading, so its source may lie in its target.
    await copyIntoArrays(location, arrays, { ...settings, transaction });
    const lengths = { dim, oldLength, newLength: oldLength + addedLength };
    return commit(target, lengths, { transaction, signal });
  });
}
