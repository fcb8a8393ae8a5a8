// Tells the user where a selected dataset may hold less than they expect.
import { type Dataset, ZarrError, type ZarrGroup } from "../api/index.js";

/** Tells the user of something that does not stop the work. */
export type Warn = (message: string) => void;

/** Warns of each dimension that is empty, as after a range that runs the wrong way. */
export function warnIfEmpty({ sizes }: Dataset, warn: Warn): void {
  for (const [dim, length] of Object.entries(sizes)) {
    if (length > 0) continue;
    warn(`nothing is selected along "${dim}"; a range must run in its coordinate's direction`);
  }
}

/** Throws if the dataset has left an array out, which would otherwise go unnoticed. */
export function checkNothingOmitted({ omitted }: Dataset): void {
  const [name] = Object.keys(omitted);
  if (name === undefined) return;
  const advice = "name the variables that you want with --variables";
  throw new ZarrError("INVALID_METADATA", `"${name}" is no variable (${omitted[name]}); ${advice}`);
}

/** Warns of the groups inside a group, which are no part of its dataset. */
export async function warnOfSubgroups(group: ZarrGroup, warn: Warn): Promise<void> {
  const members = await group.members();
  const names = members.filter(({ kind }) => kind === "group").map(({ name }) => `"${name}"`);
  if (names.length > 0) warn(`the groups below are left out: ${names.join(", ")}`);
}
