// Finds out how far a move has come, and refuses one that may not go on.
import { show, ZarrError } from "../../../base/errors.js";
import { LEASE_KEY } from "../../../storage/lease.js";
import type { Location } from "../../../storage/location.js";
import { COPY_RECORD, readRemovalMark } from "../marks.js";
import { nodeAt, occupantOf } from "../occupant.js";
import { namesIn } from "../paths.js";

export interface Move {
  source: Location;
  target: Location;
  signal?: AbortSignal;
}

/**
 * - `fresh`: the source opens, and the target is vacant.
 * - `copying`: the source opens, and the target holds part of it from an earlier attempt.
 * - `copied`: both open, since an earlier attempt ended before it deleted the source.
 * - `arrived`: only the target opens, and an earlier attempt has left something to clear up.
 */
export type MoveState = "fresh" | "copying" | "copied" | "arrived";

/** A location as the marks of a move name it. */
export function pathInStore({ segments }: Location): string {
  return segments.join("/");
}

export function occupied(target: Location, what: string): ZarrError {
  return new ZarrError(
    "ALREADY_EXISTS",
    `${target.label()} already holds ${what}; delete that first, or move to another path`,
  );
}

export async function checkTargetVacant(target: Location, signal?: AbortSignal): Promise<void> {
  const { kind, unfinished, names } = await occupantOf(target, signal);
  if (kind) throw occupied(target, `a Zarr ${kind}`);
  if (unfinished === "copy") throw occupied(target, "an unfinished copy");
  if (unfinished) throw occupied(target, "an unfinished move, overwrite or delete");
  const parent = target.parent();
  const siblings = parent && (await namesIn(parent.location, signal));
  if (parent && siblings?.includes(parent.name)) throw occupied(target, "a file");
  if (!names?.length) return;
  // On disk, folders with nothing in them do not count.
  const keys = (await target.list({ followLinks: false, signal })) ?? [];
  const other = keys.find((key) => key !== LEASE_KEY && key !== COPY_RECORD && !key.endsWith("/"));
  if (other !== undefined) throw occupied(target, `files such as ${show(other)}`);
}

/** Whether the source's mark says that its content is whole at the target. */
export async function isSourceReleased({ source, target, signal }: Move): Promise<boolean> {
  return (await readRemovalMark(source, signal))?.movedTo === pathInStore(target);
}

export async function stateOf(move: Move): Promise<MoveState> {
  const { source, target, signal } = move;
  const hasSource = (await nodeAt(source, signal)).kind !== undefined;
  const hasTarget = (await nodeAt(target, signal)).kind !== undefined;
  const isBegun = (await readRemovalMark(target, signal))?.movedFrom === pathInStore(source);
  if (hasTarget && (isBegun || (await isSourceReleased(move)))) {
    return hasSource ? "copied" : "arrived";
  }
  if (!hasSource) {
    throw new ZarrError("NOT_FOUND", `there is no array or group to move at ${source.label()}`);
  }
  if (isBegun) return "copying";
  await checkTargetVacant(target, signal);
  return "fresh";
}
