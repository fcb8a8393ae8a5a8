// A selection of a view. The rules are those of src/index/selection.rs, and one model tests both.
import { product } from "../array/dtype.js";
import { refuse, spanOf, toEntries } from "../array/selection.js";
import { show } from "../base/errors.js";
import type { Entry } from "../engine/core-types.js";
import { type Axis, type Choice, type Expression, namesOf, newAxis } from "./expression.js";

const ALL: Entry = { kind: "slice", numbers: /* @__PURE__ */ new Float64Array(3).fill(Number.NaN) };

/** An entry for every axis, in order. */
function inOrder(entries: Entry[], names: (string | null)[]): Entry[] {
  if (entries[0]?.dimension !== undefined) {
    const ordered: Entry[] = [];
    for (let axis = 0; axis < names.length; axis += spanOf(ordered.at(-1) as Entry)) {
      const isUnique = names.indexOf(names[axis]) === names.lastIndexOf(names[axis]);
      const entry = entries.find(({ dimension }) => isUnique && dimension === names[axis]);
      ordered.push(entry?.kind === "ellipsis" ? Object.assign(entry, ALL) : (entry ?? ALL));
    }
    const lost = entries.find((entry) => !ordered.includes(entry));
    if (lost)
      refuse(
        `there is no single dimension ${show(lost.dimension)}; the names are ${JSON.stringify(names)}`,
      );
    entries = ordered;
  }
  const spare = entries.reduce((left, entry) => left - spanOf(entry), names.length);
  if (spare < 0)
    refuse(`the selection indexes ${names.length - spare} axes, but there are ${names.length}`);
  const [dots = entries.length, second] = [...entries.keys()].filter(
    (at) => entries[at].kind === "ellipsis",
  );
  if (second) refuse('a selection can hold only one "..."');
  return entries.toSpliced(dots, 1, ...Array(spare).fill(ALL));
}

function choose({ kind, numbers, bits }: Entry, axes: Axis[], first: number): [Choice, Axis?] {
  const [rank, lengths] = [axes.length, axes.map((axis) => axis.length)];
  if (rank === 0) refuse("a mask or points must span at least one axis");
  const [{ length, chunk, name }] = axes;
  if (kind === "slice") {
    const step = Number.isNaN(numbers[2]) ? 1 : Math.max(-1e16, Math.min(numbers[2], 1e16));
    if (step === 0) refuse("the step of a slice cannot be 0");
    const ends = step > 0 ? [0, length] : [length - 1, -1];
    const [start, stop] = ends.map((end, at) => {
      const bound = numbers[at] < 0 ? numbers[at] + length : numbers[at];
      return Number.isNaN(bound)
        ? end
        : Math.max(Math.min(...ends), Math.min(bound, Math.max(...ends)));
    });
    const count = Math.max(Math.ceil((stop - start) / step), 0);
    return [
      { start: Math.max(start, 0), step: count > 1 ? step : 1 },
      newAxis(count, chunk / Math.abs(step), name),
    ];
  }
  let points: Float64Array;
  if (bits) {
    if (`${numbers}` !== `${lengths}`)
      refuse(
        `a mask of shape ${show([...numbers])} does not match ${show(lengths)} at axis ${first}`,
      );
    points = new Float64Array(rank * bits.reduce((sum, bit) => sum + Math.sign(bit), 0));
    for (let at = bits.length, end = points.length; at-- > 0; ) {
      for (
        let axis = rank, rest = at;
        bits[at] && axis-- > 0;
        rest = Math.floor(rest / lengths[axis])
      )
        points[--end] = rest % lengths[axis];
    }
  } else {
    points = numbers.map((index, at) => {
      const bound = lengths[at % rank];
      if (!(index >= -bound && index < bound))
        refuse(
          `index ${index} is out of bounds for axis ${show(axes[at % rank].name ?? first + (at % rank))} of length ${bound}`,
        );
      return index < 0 ? index + bound : index;
    });
  }
  if (kind === "index") return [{ index: points[0] }];
  const chunks = product(axes.map((axis) => axis.chunk));
  return [{ rank, points }, newAxis(points.length / rank, chunks, rank === 1 ? name : null)];
}

/** `scalar` says that it has only integers. */
export function selected(of: Expression, selection: unknown): Expression & { scalar: boolean } {
  const entries = toEntries(selection, of.axes.length, namesOf(of));
  let next = 0;
  const chosen = inOrder(entries, namesOf(of)).map((entry) => {
    const first = next;
    next += spanOf(entry);
    return choose(entry, of.axes.slice(first, next), first);
  });
  const axes = chosen.flatMap(([, axis]) => axis ?? []);
  const scalar = axes.length === 0 && !entries.some((entry) => entry.kind === "ellipsis");
  return { op: "select", of, choices: chosen.map(([choice]) => choice), axes, scalar };
}
