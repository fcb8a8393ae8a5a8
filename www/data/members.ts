// The names of a group's members, from wherever they can be had.
import * as zarr from "zarr-wasm";
import { hasCode } from "../problems/codes.js";

/** A node of a DataTree that is opened at its own URL is listed only in the group above it. */
async function namesAsDataset(group: zarr.ZarrGroup, signal: AbortSignal): Promise<string[]> {
  const { variableNames, omitted } = await zarr.openDataset(group, { signal });
  return [...variableNames, ...Object.keys(omitted)];
}

/** One whose metadata is damaged is among them. It is UNSUPPORTED if nothing lists them. */
export async function listMemberNames(
  group: zarr.ZarrGroup,
  signal: AbortSignal,
): Promise<string[]> {
  const unreadable: string[] = [];
  try {
    const members = await group.members({ signal, onUnreadable: (name) => unreadable.push(name) });
    return [...members.map(({ name }) => name), ...unreadable];
  } catch (error) {
    if (!hasCode(error, "UNSUPPORTED") || group.path !== "/") throw error;
    return namesAsDataset(group, signal);
  }
}
