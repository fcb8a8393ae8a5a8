// A stack's points count among its own levels. To go into a stored dataset they must count among that one's.
import { product, stridesOf } from "../array/dtype.js";
import { show, ZarrError } from "../base/errors.js";
import { asStored, storedBox } from "../copy/compare.js";
import { type Column, type Contents, later } from "./column.js";
import { lengthsOf, placesOf } from "./gathering.js";
import { inMemory } from "./in-memory.js";
import { feedFor, type Stored } from "./stored.js";

/** The stored position of each of a level's labels. */
async function positionsOf(
  name: string,
  level: Column,
  stored: Stored,
  signal?: AbortSignal,
): Promise<number[]> {
  const [feed, array] = await feedFor(name, level, stored, signal);
  const known = new Map(
    Array.from(await storedBox(array, [0], array.shape, signal), (label, at) => [
      String(label),
      at,
    ]),
  );
  return Array.from(await asStored(feed, array, signal), (label, at) => {
    if (known.has(String(label))) return known.get(String(label)) as number;
    throw new ZarrError(
      "INVALID_VALUE",
      `the label at ${at} of the level ${show(name)} is not in the stored level, which cannot change`,
    );
  });
}

/** The columns without the stacks' levels, and with their points renumbered. */
export async function renumbered(
  { columns: given, stacks }: Contents,
  stored: Stored,
  signal?: AbortSignal,
): Promise<Map<string, Column>> {
  const columns = new Map(given);
  for (const [dim, { levels }] of stacks) {
    const { compress } = stored.columns.get(dim)?.attrs ?? {};
    const [ours, theirs] = [[...levels.keys()], String(compress).trim().split(/\s+/)];
    if (`${ours.toSorted()}` !== `${theirs.toSorted()}`)
      throw new ZarrError(
        "INVALID_VALUE",
        `${show(dim)} stacks ${show(ours)}, but the stored one ${compress ? `stacks ${show(theirs)}` : "does not"}`,
      );
    const positions: number[][] = [];
    for (const [name, level] of levels)
      positions.push(await positionsOf(name, level, stored, signal));
    const [lengths, points] = [lengthsOf(levels), columns.get(dim) as Column];
    const [from, to] = [
      stridesOf(lengths),
      stridesOf(theirs.map((name) => stored.arrays.get(name)?.shape[0] as number)),
    ];
    const steps = ours.map((name) => to[theirs.indexOf(name)]);
    const places = (await placesOf(points, product(lengths), signal)).map((place) =>
      positions.reduce(
        (sum, known, at) => sum + known[Math.floor(place / from[at]) % lengths[at]] * steps[at],
        0,
      ),
    );
    const { axes } = points.expression;
    for (const name of ours) columns.delete(name);
    columns.set(dim, {
      ...points,
      encoding: {},
      attrs: { compress },
      expression: later(axes, () => inMemory(dim, axes, places, "float64")),
    });
  }
  return columns;
}
