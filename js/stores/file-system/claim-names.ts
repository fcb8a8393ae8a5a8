// The name of a claim says who holds it and what for, so that one listing shows every conflict.
//
// It is `KIND-MACHINE-PROCESS-RANDOM`, and then `-START_END` for each axis of its region, if any.
import { builtin, isSandboxed, uniqueName } from "../../base/platform.js";
import type { Box } from "../../base/shape.js";
import type { LockOptions } from "../store.js";
import { nodeModules } from "./files.js";

/** The part of an array that a writer works in, while it shares the array's lock. */
export interface RegionClaim {
  /** A box of whole stored objects. */
  box: Box;
  /** Whether it keeps others out of the box. If not, the writer takes the lock of each object. */
  isExclusive: boolean;
}

export interface ClaimOptions extends LockOptions {
  region?: RegionClaim;
}

const ClaimKind = {
  /** Conflicts with every other. */
  exclusive: "x",
  /** Conflicts with every other whose region it overlaps. */
  region: "r",
  shared: "s",
} as const;

const OWNER_FIELDS = 4;
const RADIX = 36;
/** A name has at most 255 bytes. A claim stands for the whole of any further axes. */
const MOST_REGION_AXES = 5;

let knownMachineName: string | undefined;

/** Names the processes whose ids this one can check: a host, and on Linux a PID namespace. */
export function machineName(): string {
  // A sandbox hides all that. With a name that nobody shares, only heartbeats show who is alive.
  if (isSandboxed()) knownMachineName ??= uniqueName();
  if (knownMachineName === undefined) {
    const { fs } = nodeModules();
    const link = "/proc/self/ns/pid";
    const namespace = fs.existsSync(link) ? fs.readlinkSync(link) : "";
    const name = `${builtin("os")?.hostname()}${namespace}`;
    knownMachineName = name.replace(/[^a-z0-9]/gi, "").slice(-80);
  }
  return knownMachineName;
}

function rangeFields({ offset, shape }: Box): string[] {
  return offset
    .slice(0, MOST_REGION_AXES)
    .map((start, axis) => `${start.toString(RADIX)}_${(start + shape[axis]).toString(RADIX)}`);
}

export function newClaimName({ shared, region }: ClaimOptions): string {
  const sharedKind = region?.isExclusive ? ClaimKind.region : ClaimKind.shared;
  const owner = [
    shared ? sharedKind : ClaimKind.exclusive,
    machineName(),
    process.pid,
    uniqueName(),
  ];
  return [...owner, ...(region ? rangeFields(region.box) : [])].join("-");
}

/** Other programs leave files in a lock's folder too, such as macOS's `._name` and `.DS_Store`. */
export function isClaimName(name: string): boolean {
  return /^[a-z]-/.test(name);
}

export function kindOf(claimName: string): string {
  return claimName[0];
}

function rangesOf(claimName: string): number[][] {
  const fields = claimName.split("-").slice(OWNER_FIELDS);
  return fields.map((field) => field.split("_").map((bound) => Number.parseInt(bound, RADIX)));
}

/** A claim with no region stands for the whole array. */
function areApart(name: string, otherName: string): boolean {
  const otherRanges = rangesOf(otherName);
  return rangesOf(name).some(([start, end], axis) => {
    const [otherStart, otherEnd] = otherRanges[axis] ?? [0, Infinity];
    return end <= otherStart || otherEnd <= start;
  });
}

export function areInConflict(name: string, otherName: string): boolean {
  const kinds = [kindOf(name), kindOf(otherName)];
  if (kinds.every((kind) => kind === ClaimKind.shared)) return false;
  const mayShare = kinds.every((kind) => kind === ClaimKind.shared || kind === ClaimKind.region);
  return !mayShare || !areApart(name, otherName);
}

/** Whether a claim stays while its rival goes. Small writers can then never starve a large one. */
export function outranks(name: string, rivalName: string): boolean {
  const ranking: string[] = [ClaimKind.shared, ClaimKind.region];
  const rankOf = (claimName: string): number =>
    ranking.includes(kindOf(claimName)) ? ranking.indexOf(kindOf(claimName)) : ranking.length;
  return rankOf(name) > rankOf(rivalName);
}
