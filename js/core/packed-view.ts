// Writes a view as the words that src/wasm/packed_view.rs reads.
//
// The layout must not change: the digests in copy records and in plans are taken of these words.
// A node is its kind, its shape as a list, one argument, its children, and then what else its kind
// needs. A list is its length and then its items.
import type { Choice } from "./types.js";

/** A node of a view. `Op` in src/view/mod.rs says what each kind does. */
export type ViewNode = { shape: number[] } & (
  | { op: "array"; sourceId: number; chunks: number[] }
  | { op: "select"; of: ViewNode; choices: Choice[] }
  | { op: "transpose"; of: ViewNode; order: number[] }
  | { op: "reshape"; of: ViewNode }
  | { op: "concat"; parts: ViewNode[]; axis: number }
  | { op: "tiled"; of: ViewNode; axis: number; tile: number[]; phase: number[] }
  | { op: "spread"; of: ViewNode; axis: number; holeSourceId: number; places: Float64Array }
);

const KINDS = ["array", "select", "transpose", "reshape", "concat", "tiled", "spread"];
/** A choice starts with one of these, or else with the rank of its points. */
const INDEX = -1;
const RANGE = 0;

/** Numbers and lists, before they are laid out flat. */
type Items = (number | ArrayLike<number>)[];

function pushChoice(items: Items, choice: Choice): void {
  if (choice.kind === "index") items.push(INDEX, choice.index);
  else if (choice.kind === "range") items.push(RANGE, choice.start, choice.step);
  else items.push(choice.rank, choice.coordinates);
}

function pushNode(items: Items, node: ViewNode): void {
  items.push(KINDS.indexOf(node.op), node.shape);
  switch (node.op) {
    case "array":
      items.push(node.sourceId, node.chunks);
      break;
    case "select":
      items.push(node.choices.length);
      pushNode(items, node.of);
      for (const choice of node.choices) pushChoice(items, choice);
      break;
    case "transpose":
      items.push(0);
      pushNode(items, node.of);
      items.push(node.order);
      break;
    case "reshape":
      items.push(0);
      pushNode(items, node.of);
      break;
    case "concat":
      items.push(node.axis, node.parts.length);
      for (const part of node.parts) pushNode(items, part);
      break;
    case "tiled":
      items.push(node.axis);
      pushNode(items, node.of);
      items.push(node.tile, node.phase);
      break;
    case "spread":
      items.push(node.axis);
      pushNode(items, node.of);
      items.push(node.holeSourceId, node.places);
      break;
  }
}

export function packView(root: ViewNode): Float64Array {
  const items: Items = [];
  pushNode(items, root);
  let length = items.length;
  for (const item of items) {
    if (typeof item !== "number") length += item.length;
  }
  const words = new Float64Array(length);
  let position = 0;
  for (const item of items) {
    if (typeof item === "number") {
      words[position++] = item;
    } else {
      words[position++] = item.length;
      words.set(item, position);
      position += item.length;
    }
  }
  return words;
}
