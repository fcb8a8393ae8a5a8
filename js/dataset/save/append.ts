// Lengthens all of a stored dataset's variables as one transaction.
//
// 1. It locks out other appends, and then every other writer of the arrays that it changes.
// 2. It writes the values beyond the shapes. Those of variables that it replaces are set aside.
//    With `ifExists: "replace"`, it then writes over the steps that were there, as a region does.
// 3. It leaves a mark, and gives each array its new shape, flagged as undecided.
// 4. It commits, by one write of the consolidated metadata.
// 5. It moves in what it set aside, and removes the flags and the mark.
//
// Wherever it is cut short, readers go by the consolidated metadata, and the next writer takes it
// back or completes it; see js/ops/hierarchy/settle.ts.
import { show, unlessCode, withContext, ZarrError } from "../../base/errors.js";
import { sameItems } from "../../base/shape.js";
import { copyIntoArrays } from "../../copy/into-arrays.js";
import { checkNotReadBack } from "../../copy/overlap.js";
import { modelOf, modelOfMetadata } from "../../model/array-model.js";
import {
  APPEND_MARK,
  type AppendMark,
  encodeAppendMark,
  STAGED_FOLDER,
} from "../../ops/hierarchy/append-mark.js";
import { consolidate, updateConsolidatedAncestors } from "../../ops/hierarchy/consolidated.js";
import { type OpenNode, openDescendant, refreshed } from "../../ops/hierarchy/group.js";
import {
  applyStaged,
  commitMembers,
  discardStaged,
  settleLocked,
  storeShape,
  withAppendsLocked,
} from "../../ops/hierarchy/settle.js";
import { Location } from "../../storage/location.js";
import type { StoredNode } from "../../storage/node.js";
import { Transaction } from "../../storage/transaction.js";
import { type DatasetData, sizesOf } from "../dataset-data.js";
import { type AppendPlan, planAppend } from "./append-plan.js";
import type { SaveSettings } from "./options.js";
import {
  type LockedDataset,
  openSettledDataset,
  type TargetDataset,
  withArraysLocked,
} from "./target-dataset.js";

/** Whether the consolidated metadata has the present shapes, so that it can be gone back to. */
async function isConsolidatedAsStored({ group, arrays }: TargetDataset): Promise<boolean> {
  if (!group.metadata.consolidated) return false;
  for (const [name, array] of arrays) {
    const copy = await openDescendant(group, name, {});
    const isCopy = copy.metadata.isConsolidatedCopy && copy.metadata.kind === "array";
    if (!isCopy || !sameItems(modelOf(copy).shape, modelOf(array).shape)) return false;
  }
  return true;
}

class Append {
  readonly #location: Location;
  /** The arrays that are written over, by name. */
  readonly #replaced: Map<string, StoredNode>;
  readonly #stagingFolder: Location;

  constructor(
    private readonly locked: LockedDataset,
    private readonly plan: AppendPlan,
    private readonly settings: SaveSettings,
  ) {
    this.#location = locked.target.group.location;
    this.#replaced = new Map(plan.replaced.map(({ path }) => [path, this.#arrayAt(path)]));
    // What is set aside in a store that cannot delete would stay there for ever.
    this.#stagingFolder = this.#location.canDelete
      ? this.#location.child(STAGED_FOLDER)
      : new Location(new Map());
  }

  #arrayAt(path: string): StoredNode {
    return this.locked.target.arrays.get(path) as StoredNode;
  }

  async discardStaged(): Promise<void> {
    if (this.#replaced.size === 0) return;
    const group = { location: this.#location, transaction: this.locked.transaction };
    await discardStaged(group, this.#replaced);
  }

  /** Nothing that it writes can be seen, so a value that is refused changes no variable. */
  async writeValues(): Promise<void> {
    const { lengthened, replaced } = this.plan;
    const { transaction, transactionOf } = this.locked;
    await this.discardStaged();
    const placeOf = (path: string) => {
      const folder = this.#replaced.has(path) ? this.#stagingFolder : this.#location;
      return { location: folder.child(path), transaction: transactionOf(path) };
    };
    const writeEmptyChunks = this.settings.writeEmptyChunks || !this.#location.canDelete;
    const settings = { ...this.settings, writeEmptyChunks, transaction, placeOf };
    // An append only adds to what it may be reading, so its source may lie in its target.
    await copyIntoArrays(this.#location, [...lengthened, ...replaced], settings);
  }

  /** This is seen at once. If it is cut short, repeating the append completes it. */
  async rewriteKnownSteps(): Promise<void> {
    const { rewritten } = this.plan;
    if (rewritten.length === 0) return;
    const { transaction, transactionOf } = this.locked;
    const placeOf = (path: string) => ({
      location: this.#location.child(path),
      transaction: transactionOf(path),
    });
    await checkNotReadBack(this.#location, rewritten, {
      transaction,
      signal: this.settings.signal,
    });
    await copyIntoArrays(this.#location, rewritten, { ...this.settings, transaction, placeOf });
  }

  async #storeShapes({ isUndecided }: { isUndecided: boolean }): Promise<void> {
    for (const { path, metadata } of [...this.plan.lengthened, ...this.plan.replaced]) {
      const options = { transaction: this.locked.transactionOf(path), isUndecided };
      await storeShape(this.#arrayAt(path), modelOfMetadata(metadata).shape, options);
    }
  }

  #mark(): AppendMark {
    const { dim, oldLength, newLength } = this.plan;
    const names = [...this.#replaced.keys()];
    const isStagedInStore = names.length > 0 && this.#location.canDelete;
    return { dim, length: oldLength, staged: isStagedInStore ? { names, newLength } : undefined };
  }

  /** Makes the new length visible, and returns the group as it then is. */
  async commit(): Promise<OpenNode> {
    const { target, transaction, transactionOf } = this.locked;
    const { signal } = this.settings;
    const { group } = target;
    const location = this.#location;
    const { format } = group.metadata;
    if (!(await isConsolidatedAsStored(target))) {
      const paths = group.metadata.consolidated?.map(({ path }) => path);
      await consolidate(group, { paths, signal, outer: transaction });
    }
    await transaction.set(location, APPEND_MARK, encodeAppendMark(this.#mark()), { signal });
    await this.#storeShapes({ isUndecided: true });
    const names = this.plan.lengthened.map(({ path }) => path);
    const underAllLocks = Transaction.joining(
      [...names, ...this.#replaced.keys()].map(transactionOf),
    );
    const descendants = await commitMembers(
      { location, format, transaction: underAllLocks },
      names,
    );

    // The append has landed, and must not be repeated. Each error from here on says so.
    const unfinished = (what: string, error: unknown): unknown => {
      const state = `${location.label()} was appended to, but ${what}`;
      return withContext(`${state}; do not repeat it, but call consolidate`, error);
    };
    for (const [name, array] of this.#replaced) {
      await applyStaged(array, this.#stagingFolder.child(name), transactionOf(name)).catch(
        (error) => {
          throw unfinished(`${show(name)} is not yet written over`, error);
        },
      );
    }
    try {
      await updateConsolidatedAncestors(location, { format, outer: transaction, descendants });
    } catch (error) {
      throw unfinished("not its copy in the group above", error);
    } finally {
      // Flags and a mark that stay mislead nobody, and the next writer removes them.
      await this.#tidyUp().catch(() => {});
    }
    // A handle that could not be refreshed reads its catalogue again anyway.
    return (await unlessCode(refreshed(group), "STORE_FAILED")) ?? group;
  }

  async #tidyUp(): Promise<void> {
    await this.#storeShapes({ isUndecided: false });
    await this.locked.transaction.removeMarker(this.#location, APPEND_MARK);
    await this.discardStaged();
  }
}

export function checkCanAppend(data: DatasetData, { appendDim, ifExists }: SaveSettings): void {
  const dim = appendDim as string;
  const lacksLabels = ifExists !== undefined && !data.variables.has(dim);
  if (sizesOf(data.variables).has(dim) && !lacksLabels) return;
  const what = lacksLabels
    ? "a coordinate of the dataset, as ifExists needs"
    : "a dimension of the dataset";
  throw new ZarrError("INVALID_VALUE", `appendDim is ${show(dim)}, which is not ${what}`);
}

export function saveAppending(
  data: DatasetData,
  location: Location,
  settings: SaveSettings,
): Promise<OpenNode> {
  const { signal } = settings;
  checkCanAppend(data, settings);
  location.checkWritable();

  return withAppendsLocked(location, signal, async (outer) => {
    const found = await openSettledDataset(location, settings, outer);
    let isCommitting = false;
    const appendLocked = async (locked: LockedDataset): Promise<OpenNode> => {
      const plan = await planAppend(data, locked.target, settings);
      const append = new Append(locked, plan, settings);
      try {
        await append.writeValues();
        await append.rewriteKnownSteps();
      } catch (error) {
        // The cause matters more than a failure to clean up after it.
        await append.discardStaged().catch(() => {});
        throw error;
      }
      if (plan.lengthened.length === 0) return locked.target.group;
      isCommitting = true;
      return append.commit();
    };
    try {
      const options = { ...settings, outer, scope: "folder" } as const;
      return await withArraysLocked(found, data, options, appendLocked);
    } catch (error) {
      // Other libraries know nothing of flags, so they are not left for the next writer if that
      // can be helped.
      if (isCommitting) await settleLocked(location, outer).catch(() => {});
      throw error;
    }
  });
}
