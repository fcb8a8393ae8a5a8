// A diagram of an array's last three axes as a box, with a line at each chunk's edge and a stronger
// one at each shard's. The front face has its top left corner at the origin, and the third axis
// runs up and to the right.
import type { JSX } from "preact";
import type * as zarr from "zarr-wasm";
import { product } from "../numbers.js";
import { formatCount, formatShape } from "../text/format.js";

/** More cells than this along an axis cannot be told apart. */
const MAX_DRAWN_CELLS = 40;
const MAX_NAME_CHARACTERS = 12;

// The box's sizes, in the units of the SVG.
const MAX_WIDTH = 150;
const MAX_HEIGHT = 110;
const MAX_DEPTH = 60;
const MIN_SIDE = 16;
const HEIGHT_OF_ONE_AXIS = 20;

/** The array's axes that the box shows. One that the array lacks is negative. */
interface BoxAxes {
  x: number;
  y: number;
  z: number;
}

interface Box extends BoxAxes {
  width: number;
  height: number;
  depth: number;
}

/** Sides grow with the square root of their lengths, so that short axes still show. */
function boxOf(shape: number[]): Box {
  const axes: BoxAxes = { x: shape.length - 1, y: shape.length - 2, z: shape.length - 3 };
  const longest = Math.max(...shape.slice(-3));
  const sideOf = (axis: number, maxSide: number): number =>
    Math.max(maxSide * Math.sqrt(shape[axis] / longest), MIN_SIDE);
  return {
    ...axes,
    width: sideOf(axes.x, MAX_WIDTH),
    height: axes.y < 0 ? HEIGHT_OF_ONE_AXIS : sideOf(axes.y, MAX_HEIGHT),
    depth: axes.z < 0 ? 0 : sideOf(axes.z, MAX_DEPTH),
  };
}

function cellCounts(shape: number[], cellShape: number[]): number[] {
  return shape.map((length, axis) => Math.ceil(length / cellShape[axis]));
}

/** Where edges are drawn along an axis, as fractions of it. Of too many, some are passed over. */
function edgeFractions(shape: number[], cellShape: number[], axis: number): number[] {
  if (axis < 0) return [];
  const length = shape[axis];
  const cellsPerEdge = Math.ceil(length / cellShape[axis] / MAX_DRAWN_CELLS);
  const spacing = cellShape[axis] * cellsPerEdge;
  const edgeCount = Math.ceil(length / spacing) - 1;
  return Array.from({ length: edgeCount }, (_, index) => ((index + 1) * spacing) / length);
}

/** The SVG path of the edges between chunks or shards. Each edge runs over two faces. */
function cellEdgesPath(box: Box, shape: number[], cellShape: number[]): string {
  const { width, height, depth } = box;
  const toBack = `l${depth},${-depth}`;
  const columns = edgeFractions(shape, cellShape, box.x).map(
    (fraction) => `M${fraction * width},${height}V0${toBack}`,
  );
  const rows = edgeFractions(shape, cellShape, box.y).map(
    (fraction) => `M0,${fraction * height}H${width}${toBack}`,
  );
  const layers = edgeFractions(shape, cellShape, box.z).map(
    (fraction) => `M${fraction * depth},${-fraction * depth}h${width}v${height}`,
  );
  return [...columns, ...rows, ...layers].join("");
}

function axisLabel({ shape, dimensionNames }: zarr.ZarrArray, axis: number): string | undefined {
  if (axis < 0) return undefined;
  const name = dimensionNames?.[axis] ?? "";
  const shown = name.length > MAX_NAME_CHARACTERS ? `${name.slice(0, MAX_NAME_CHARACTERS)}…` : name;
  return `${shown} ${shape[axis]}`;
}

/** How much of an axis the first chunk covers. */
function firstChunkFraction({ shape, chunks }: zarr.ZarrArray, axis: number): number {
  return axis < 0 ? 1 : Math.min(chunks[axis] / shape[axis], 1);
}

function captionOf({ shape, chunks, shards }: zarr.ZarrArray): string {
  const chunkCounts = cellCounts(shape, chunks);
  let caption = formatCount(product(chunkCounts), "chunk");
  if (chunkCounts.length > 1) caption += ` (${formatShape(chunkCounts)})`;
  if (shards) caption += ` in ${formatCount(product(cellCounts(shape, shards)), "shard")}`;
  const hasTooManyEdges = chunkCounts.slice(-3).some((count) => count > MAX_DRAWN_CELLS);
  if (hasTooManyEdges) caption += "; not every edge is drawn";
  return caption;
}

/** The diagram, for an array that has at least one axis and one element. */
export function ChunkGrid({ array }: { array: zarr.ZarrArray }): JSX.Element {
  const { shape, chunks, shards } = array;
  const box = boxOf(shape);
  const { width, height, depth } = box;
  const outline = `M0,0l${depth},${-depth}h${width}v${height}l${-depth},${depth}H0z`;
  const edgesBetweenFaces = `M0,0H${width}V${height}M${width},0l${depth},${-depth}`;
  const shardEdges = shards ? cellEdgesPath(box, shape, shards) : "";
  const depthLabelPlace = `${width + depth / 2 + 11} ${height - depth / 2 + 11}`;
  return (
    <figure class="grid">
      <svg
        viewBox={`-24 ${-depth - 4} 270 ${height + depth + 24}`}
        role="img"
        aria-label={`A grid of ${formatShape(cellCounts(shape, chunks))} chunks`}
      >
        <path class="faces" d={outline} />
        <rect
          class="first"
          width={width * firstChunkFraction(array, box.x)}
          height={height * firstChunkFraction(array, box.y)}
        />
        <path class="chunks" d={cellEdgesPath(box, shape, chunks)} />
        <path class="shards" d={edgesBetweenFaces + shardEdges} />
        <text x={width / 2} y={height + 14}>
          {axisLabel(array, box.x)}
        </text>
        <text transform={`translate(-7 ${height / 2}) rotate(-90)`}>{axisLabel(array, box.y)}</text>
        <text transform={`translate(${depthLabelPlace}) rotate(-45)`}>
          {axisLabel(array, box.z)}
        </text>
      </svg>
      <figcaption>{captionOf(array)}</figcaption>
    </figure>
  );
}
