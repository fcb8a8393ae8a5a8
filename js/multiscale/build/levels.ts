// How many levels a pyramid has, and by how much each shrinks.
import { refuse, show } from "../../base/errors.js";
import { entriesByName, type PyramidOptions } from "./options.js";

/** Halving any length leaves 1 within so many levels. */
const MOST_LEVELS = 64;

/** A dimension that shrinks, as the finest level has it. */
export interface ShrinkingDim {
  name: string;
  length: number;
  chunk: number;
  factor: number;
}

/**
 * How far one level is downsampled, by dimension. A dimension that is not listed has a factor of 1.
 */
export interface LevelPlan {
  /** How many pixels of the level before make one of its own. */
  widths: Map<string, number>;
  /** How many pixels of the finest level make one of its own. */
  factors: Map<string, number>;
  /** Set if a last, short window is to be left out, as some writers do. */
  lengths?: Map<string, number>;
}

/** The factor of each dimension that shrinks. `usual` are those that do by default. */
export function factorsOf(
  { dims, factor = 2 }: PyramidOptions,
  { names, usual }: { names: string[]; usual: string[] },
): Map<string, number> {
  const own = typeof factor === "number" ? new Map() : entriesByName("factor", factor, names);
  const shrinking = dims ?? [...usual, ...own.keys()];
  if (!Array.isArray(shrinking) || !shrinking.every((dim) => names.includes(dim))) {
    refuse(`dims must be a list of some of ${show(names)}, not ${show(dims)}`);
  }
  const otherwise = typeof factor === "number" ? factor : 2;
  const factors = new Map<string, number>(shrinking.map((dim) => [dim, own.get(dim) ?? otherwise]));
  for (const [dim, given] of [...factors, ...own]) {
    if (!Number.isSafeInteger(given) || given < 1) {
      refuse(`the factor of ${show(dim)} must be a whole number above 0, not ${show(given)}`);
    }
    if (given > 1 && !factors.has(dim)) refuse(`factor names ${show(dim)}, which is not in dims`);
    if (given === 1) factors.delete(dim);
  }
  if (factors.size === 0) refuse("a pyramid needs a dimension that shrinks by a factor above 1");
  return factors;
}

function lengthAt({ factors }: LevelPlan, { name, length }: ShrinkingDim): number {
  return Math.ceil(length / (factors.get(name) ?? 1));
}

/** A dimension that is down to one pixel stays as it is, so that the pixel stays in its place. */
function levelAfter(finer: LevelPlan, dims: ShrinkingDim[]): LevelPlan {
  const level: LevelPlan = { widths: new Map(), factors: new Map(finer.factors) };
  for (const dim of dims.filter((own) => lengthAt(finer, own) > 1)) {
    level.widths.set(dim.name, dim.factor);
    level.factors.set(dim.name, dim.factor * (finer.factors.get(dim.name) ?? 1));
  }
  return level;
}

/** The finest comes first. */
export function planLevels(dims: ShrinkingDim[], count: number | undefined): LevelPlan[] {
  if (count !== undefined && !(Number.isInteger(count) && count >= 1 && count <= MOST_LEVELS)) {
    refuse(`levels must be a whole number from 1 to ${MOST_LEVELS}, not ${show(count)}`);
  }
  let last: LevelPlan = { widths: new Map(), factors: new Map() };
  const levels = [last];
  const fitsOneChunk = (): boolean => dims.every((dim) => lengthAt(last, dim) <= dim.chunk);
  while (count === undefined ? !fitsOneChunk() : levels.length < count) {
    last = levelAfter(last, dims);
    levels.push(last);
  }
  return levels;
}

/** A source in one large chunk would otherwise give a pyramid of one level, and no sign of why. */
export function oneLevelWarnings(levels: LevelPlan[], options: PyramidOptions): string[] {
  if (levels.length > 1 || options.levels !== undefined || options.chunks) return [];
  return ["the pyramid has one level, as that fits one chunk; for more, give smaller chunks"];
}

/** How far the centre of a level's first pixel lies from that of the finest, in its pixels. */
export function centreOffset(factor: number, { takesFirst }: { takesFirst: boolean }): number {
  return takesFirst ? 0 : (factor - 1) / 2;
}
