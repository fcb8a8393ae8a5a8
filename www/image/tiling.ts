// Which tiles a camera needs. Tiles follow the chunks, so that only chunks that show are fetched.
import type { Level, Subject } from "../data/subject.js";
import { clamp, product } from "../format.js";
import { Camera, type Pair } from "./camera.js";

/** A plane through the subject. */
export interface Cut {
  subject: Subject;
  axes: Pair;
  at: number[];
}

export interface Place {
  level: Level;
  /** Its first element, its extent and the step between its samples, in elements of its level. */
  start: Pair;
  extent: Pair;
  step: Pair;
}

/** One picture may decode this much, from this many chunks. The cache holds a little more. */
const MOST_BYTES = 192e6;
const MOST_CHUNKS = 2048;
const MOST_TILES = 400;
const [USUAL_SIDE, LONGEST_SIDE] = [256, 1024];

function chunkBytes({ subject }: Cut, { reader }: Level): number {
  return product(reader.chunks) * (subject.array.dtype.size ?? 8);
}

/** The size of a level's tiles at these steps, and how many of them one picture can afford. */
function gridOf(cut: Cut, level: Level, step: Pair): { sides: Pair; most: number } {
  const affordable = Math.max(Math.min(MOST_BYTES / chunkBytes(cut, level), MOST_CHUNKS), 1);
  const chunks = cut.axes.map((axis) => level.reader.chunks[axis]);
  const counts = chunks.map((chunk, at) =>
    clamp(
      Math.round((USUAL_SIDE * step[at]) / chunk),
      1,
      Math.max(Math.floor(Math.sqrt(affordable) / 8), 1),
    ),
  );
  const sides = chunks.map((chunk, at) =>
    Math.min(chunk * counts[at], LONGEST_SIDE * step[at]),
  ) as Pair;
  const perTile = product(sides.map((side, at) => side / chunks[at]));
  return { sides, most: clamp(Math.floor(affordable / perTile), 1, MOST_TILES) };
}

/** The coarsest level that still has a sample for each pixel, and the steps that thin it to about that. */
function resolutionFor({ subject: { levels }, axes }: Cut, camera: Camera): [Level, Pair] {
  const steps = camera.steps.map((step) => Math.abs(step) / devicePixelRatio);
  const level =
    levels.findLast(({ factors }) =>
      axes.every((axis, at) => factors[axis] <= Math.max(steps[at], 1)),
    ) ?? levels[0];
  return [
    level,
    axes.map(
      (axis, at) => 2 ** Math.max(Math.floor(Math.log2(steps[at] / level.factors[axis])), 0),
    ) as Pair,
  ];
}

/** Nearest to the centre first. `isPartial` says that more shows than can be afforded. */
export function placesFor(cut: Cut, camera: Camera): { places: Place[]; isPartial: boolean } {
  const [level, step] = resolutionFor(cut, camera);
  const { sides, most } = gridOf(cut, level, step);
  const [columns, rows] = cut.axes.map((axis, at) => {
    const [span, length] = [sides[at] * level.factors[axis], level.reader.shape[axis]];
    const [first, end] = [
      Math.floor(camera.visible[at][0] / span),
      Math.min(Math.ceil(camera.visible[at][1] / span), Math.ceil(length / sides[at])),
    ];
    const from = clamp(
      Math.round(camera.centre[at] / span - most / 2),
      first,
      Math.max(end - most, first),
    );
    const indices = Array.from(
      { length: clamp(end - from, 0, most) },
      (_, offset) => from + offset,
    );
    const cell = (index: number) => ({
      start: index * sides[at],
      extent: Math.min(sides[at], length - index * sides[at]),
      distance: Math.abs(((index + 0.5) * span - camera.centre[at]) / camera.steps[at]),
    });
    return { count: Math.max(end - first, 0), cells: indices.map(cell) };
  });
  const pairs = rows.cells.flatMap((row) =>
    columns.cells.map((column) => ({
      row,
      column,
      distance: Math.max(row.distance, column.distance),
    })),
  );
  const nearest = pairs.sort((a, b) => a.distance - b.distance).slice(0, most);
  const places = nearest.map(
    ({ row, column }): Place => ({
      level,
      step,
      start: [column.start, row.start],
      extent: [column.extent, row.extent],
    }),
  );
  return { places, isPartial: columns.count * rows.count > most };
}

/** The whole plane, or as much around its middle as can be afforded with room to spare. */
export function firstCamera(cut: Cut, size: Pair, plane: Pair, flipped: boolean): Camera {
  const at = (scale: number): Camera =>
    new Camera([plane[0] / 2, plane[1] / 2], scale, size, plane, flipped);
  let scale = Camera.fitting(size, plane);
  if (!placesFor(cut, at(scale)).isPartial) return at(scale);
  while (scale > 1 / 64 && placesFor(cut, at(2 * scale)).isPartial) scale /= 2;
  return at(scale);
}
