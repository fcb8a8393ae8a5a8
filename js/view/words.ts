// A view as the flat numbers that src/wasm/views.rs reads.
import { ZarrError } from "../base/errors.js";
import type { Handle } from "../hierarchy/node.js";
import { type Choice, chunksOf, type Expression, shapeOf } from "./expression.js";

/** Where a piece's elements come from: an array, or with `hole` one value, which is the array's fill if empty. */
export interface Leaf {
  handle: Handle;
  /** The array's shape when the view was made. */
  shape: number[];
  hole?: Uint8Array;
}

export interface Compiled {
  words: Float64Array;
  /** By id. The first is an array, whose data type they all have. */
  leaves: Leaf[];
}

const OPS = ["array", "select", "transpose", "reshape", "concat", "tiled", "spread"];
/** The core walks a view by recursion. */
const MOST_DEPTH = 1000;

type Words = (number | ArrayLike<number>)[];

function choiceWords(choice: Choice): Words {
  if ("index" in choice) return [-1, choice.index];
  return "start" in choice ? [0, choice.start, choice.step] : [choice.rank, choice.points];
}

/** A list is written after its length. */
function flatten(words: Words): Float64Array {
  const flat = new Float64Array(
    words.reduce<number>((sum, word) => sum + 1 + (typeof word === "number" ? 0 : word.length), 0),
  );
  let at = 0;
  for (const word of words) {
    flat[at++] = typeof word === "number" ? word : word.length;
    if (typeof word === "number") continue;
    flat.set(word, at);
    at += word.length;
  }
  return flat;
}

/** `unit` gives the shape in which an array is to be read, where that is not its chunks. */
export async function compile(
  root: Expression,
  signal?: AbortSignal,
  unit?: (handle: Handle) => number[],
): Promise<Compiled> {
  const [words, leaves, ids]: [Words, Leaf[], Map<object, number>] = [[], [], new Map()];
  const add = async (given: Expression, depth: number): Promise<void> => {
    if (depth > MOST_DEPTH)
      throw new ZarrError(
        "LIMIT_EXCEEDED",
        `the view is more than ${MOST_DEPTH} steps deep; copy it on the way`,
      );
    let view = given;
    while (view.op === "later") view = await view.load(signal);
    words.push(OPS.indexOf(view.op), shapeOf(view));
    if (view.op === "array") {
      const { handle } = view;
      if (!ids.has(handle.snapshot))
        ids.set(handle.snapshot, leaves.push({ handle, shape: shapeOf(view) }) - 1);
      words.push(ids.get(handle.snapshot) as number, unit?.(handle) ?? chunksOf(view));
      return;
    }
    words.push("axis" in view ? view.axis : view.op === "select" ? view.choices.length : 0);
    if (view.op === "concat") words.push(view.parts.length);
    for (const part of view.op === "concat" ? view.parts : [view.of]) await add(part, depth + 1);
    if (view.op === "select") words.push(...view.choices.flatMap(choiceWords));
    if (view.op === "transpose") words.push(view.order);
    if (view.op === "tiled") words.push(view.tile, view.phase);
    if (view.op === "spread")
      words.push(
        leaves.push({ ...leaves[0], hole: view.hole ?? new Uint8Array() }) - 1,
        view.places,
      );
  };
  await add(root, 0);
  return { words: flatten(words), leaves };
}

/** The box between these starts and ends of each axis. */
export function boxOf({ words, leaves }: Compiled, bounds: ArrayLike<number>): Compiled {
  const { offset, shape } = toBox(bounds);
  const head = flatten([OPS.indexOf("select"), shape, shape.length]);
  const tail = flatten(offset.flatMap((start) => choiceWords({ start, step: 1 })));
  const all = new Float64Array(head.length + words.length + tail.length);
  all.set(head);
  all.set(words, head.length);
  all.set(tail, head.length + words.length);
  return { words: all, leaves };
}

export function toBox(bounds: ArrayLike<number>): { offset: number[]; shape: number[] } {
  const offset = Array.from({ length: bounds.length / 2 }, (_, axis) => bounds[2 * axis]);
  return { offset, shape: offset.map((start, axis) => bounds[2 * axis + 1] - start) };
}
