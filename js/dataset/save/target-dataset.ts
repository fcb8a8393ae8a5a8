// The stored dataset that a save writes into.
import { show, ZarrError } from "../../base/errors.js";
import type { CopySource } from "../../copy/source.js";
import { modelOf } from "../../model/array-model.js";
import { compile } from "../../model/compile.js";
import { expectKind, type OpenNode, openNode } from "../../ops/hierarchy/group.js";
import { readAll } from "../../ops/read.js";
import type { Location } from "../../storage/location.js";
import type { StoredNode } from "../../storage/node.js";
import { conventionsOf, storedDtypeOf } from "../conventions.js";
import type { VariableData, Variables } from "../dataset-data.js";
import { openMemberArrays, toVariables } from "../open.js";
import { convertVariable } from "./conversion.js";
import type { SaveSettings } from "./options.js";

/** While an append changes the arrays' shapes, this file holds the old length. */
export const APPEND_MARK = ".zarr-wasm.append";

export interface TargetDataset {
  group: OpenNode;
  /** As their own metadata has them now, whatever the consolidated copy says. */
  arrays: Map<string, StoredNode>;
  variables: Variables;
}

export async function openTargetDataset(
  location: Location,
  { zarrFormat, signal }: SaveSettings,
): Promise<TargetDataset> {
  location.checkWritable();
  const group = expectKind(await openNode(location, { zarrFormat, signal }), "group");
  const options = { signal, consolidated: false, zarrFormat: group.metadata.format };
  const arrays = await openMemberArrays(group, options);
  return { group, arrays, variables: toVariables(arrays, { decode: true }) };
}

/** A variable's elements as the stored variable of its name takes them, and that one's array. */
export async function sourceFor(
  name: string,
  variable: VariableData,
  { target, signal }: { target: TargetDataset; signal?: AbortSignal },
): Promise<{ source: CopySource; array: StoredNode }> {
  const array = target.arrays.get(name);
  const old = target.variables.get(name);
  if (!array || !old) {
    throw new ZarrError(
      "NOT_FOUND",
      `the stored dataset has no variable ${show(name)}; leave it out with pick`,
    );
  }
  if (variable.attrs.compress !== old.attrs.compress) {
    throw new ZarrError(
      "INVALID_VALUE",
      `${show(name)} does not stack the levels that the stored one does`,
    );
  }
  const stored = await storedDtypeOf(variable, signal);
  const { dtype } = modelOf(array);
  // A label that was rounded would name another place.
  const becomesInteger =
    stored.kind === "float" && dtype.kind !== "float" && old.dtype.kind !== "float";
  if (variable.isCoord && becomesInteger) {
    const labels = (await readAll(variable.expression, { signal })) as Float64Array;
    if (!labels.every(Number.isInteger)) {
      throw new ZarrError(
        "INVALID_VALUE",
        `the coordinate ${show(name)} has fractions, but is stored as ${dtype.name}`,
      );
    }
  }
  const form = { dtype, conventions: conventionsOf(old, dtype) };
  const { expression, cast } = convertVariable(name, variable, { stored, target: form });
  return { source: { ...(await compile(expression, { signal })), cast }, array };
}
