// The demo's OME-Zarr image: cells in three stains, with their nuclei as labels. The numbers in the
// formulas are chosen only to look plausible.
import * as zarr from "zarr-wasm";
import { FAST_COMPRESSOR, SYNTHETIC_ATTRS, smoothNoise, whiteNoise } from "./synthetic.js";

const DEPTH = 7;
const SIDE = 768;
const VOXELS = DEPTH * SIDE * SIDE;
const CHANNELS = [
  { label: "Nuclei", color: "3D7BFF", window: { start: 120, end: 2600 } },
  { label: "Membrane", color: "2BE86B", window: { start: 120, end: 2200 } },
  { label: "Mitochondria", color: "FF3DAE", window: { start: 120, end: 2400 } },
];
const BACKGROUND = 96;

/** There is one cell in each square of a grid, and each pixel belongs to the nearest. */
const CELLS_PER_SIDE = 9;
const CELL_SPACING = SIDE / CELLS_PER_SIDE;
const OUTLINE_NOISE = { seed: 3, octaves: 1 };
const CHROMATIN_NOISE = { seed: 7, octaves: 1 };
const STRAND_NOISE = { seed: 11, octaves: 1 };

interface Cell {
  id: number;
  x: number;
  y: number;
  z: number;
  /** That of its nucleus, in pixels. */
  radius: number;
  brightness: number;
}

interface Volumes {
  /** All channels, one after the other. */
  stains: Uint16Array;
  ids: Uint16Array;
}

function makeCell(index: number): Cell {
  const column = index % CELLS_PER_SIDE;
  const row = Math.floor(index / CELLS_PER_SIDE);
  return {
    id: index + 1,
    x: (column + 0.2 + 0.6 * whiteNoise(index, 0)) * CELL_SPACING,
    y: (row + 0.2 + 0.6 * whiteNoise(index, 1)) * CELL_SPACING,
    z: 2.2 + 1.6 * whiteNoise(index, 2),
    radius: 14 + 7 * whiteNoise(index, 3),
    brightness: 0.55 + 0.45 * whiteNoise(index, 4),
  };
}

/** The cell that a point belongs to, and how far the point is from its centre and its edge. */
function nearestCell(cells: Cell[], x: number, y: number) {
  let cell = cells[0];
  let nearest = Infinity;
  let second = Infinity;
  const ownRow = Math.floor(y / CELL_SPACING);
  const ownColumn = Math.floor(x / CELL_SPACING);
  for (let row = Math.max(ownRow - 1, 0); row <= Math.min(ownRow + 1, CELLS_PER_SIDE - 1); row++) {
    const lastColumn = Math.min(ownColumn + 1, CELLS_PER_SIDE - 1);
    for (let column = Math.max(ownColumn - 1, 0); column <= lastColumn; column++) {
      const other = cells[row * CELLS_PER_SIDE + column];
      const distance = Math.sqrt((x - other.x) ** 2 + (y - other.y) ** 2);
      second = Math.min(second, Math.max(distance, nearest));
      if (distance < nearest) cell = other;
      nearest = Math.min(nearest, distance);
    }
  }
  return { cell, toCentre: nearest, toEdge: (second - nearest) / 2 };
}

/** Draws one pixel at every depth. */
function drawColumn({ stains, ids }: Volumes, cells: Cell[], x: number, y: number): void {
  const warpedX = x + 5 * smoothNoise(x / 30, y / 30, OUTLINE_NOISE);
  const warpedY = y + 5 * smoothNoise(y / 30, x / 30, OUTLINE_NOISE);
  const { cell, toCentre, toEdge } = nearestCell(cells, warpedX, warpedY);
  const chromatin = 1 + 0.3 * smoothNoise(x / 3, y / 3, CHROMATIN_NOISE);
  const membrane = (1900 * (0.4 + 0.6 * chromatin)) / (1 + (toEdge / 1.6) ** 2) + 130;
  const ridge = Math.max(1 - 7 * Math.abs(smoothNoise(x / 7, y / 7, STRAND_NOISE)), 0);
  const strands = 2600 * ridge * Math.exp(-((toCentre / (2 * cell.radius)) ** 4));
  const radiiSquaredInPlane = (toCentre / cell.radius) ** 2;
  for (let z = 0; z < DEPTH; z++) {
    const voxel = (z * SIDE + y) * SIDE + x;
    const depthSquared = ((z - cell.z) / 4) ** 2;
    const radiiSquared = radiiSquaredInPlane + depthSquared;
    const cubed = radiiSquared * radiiSquared * radiiSquared;
    const nucleus = 1 / (1 + cubed * cubed * cubed);
    const noise = BACKGROUND + 48 * whiteNoise(voxel);
    const focus = 1 / (1 + depthSquared);
    stains[voxel] = noise + 2600 * cell.brightness * chromatin * nucleus;
    stains[VOXELS + voxel] = noise + membrane * focus * (1 - nucleus);
    stains[2 * VOXELS + voxel] = noise + strands * cell.brightness * focus * (1 - nucleus);
    if (radiiSquared < 1) ids[voxel] = cell.id;
  }
}

function makeVolumes(): Volumes {
  const volumes = {
    stains: new Uint16Array(CHANNELS.length * VOXELS),
    ids: new Uint16Array(VOXELS),
  };
  const cells = Array.from({ length: CELLS_PER_SIDE ** 2 }, (_, index) => makeCell(index));
  for (let y = 0; y < SIDE; y++) {
    for (let x = 0; x < SIDE; x++) drawColumn(volumes, cells, x, y);
  }
  return volumes;
}

function asVariable(data: Uint16Array, sizes: Record<string, number>): zarr.Variable {
  const image = { dims: Object.keys(sizes), shape: Object.values(sizes), data };
  return zarr.dataset({ variables: { image } }).variable("image");
}

/** Writes the image and its labels as pyramids of sharded arrays. */
export async function writeMicroscopy(store: zarr.Store, path: string): Promise<void> {
  const { stains, ids } = makeVolumes();
  const sizes = { z: DEPTH, y: SIDE, x: SIDE };
  const layout = {
    convention: "ome",
    chunks: { z: 1, y: 256, x: 256 },
    shards: { z: DEPTH, y: 256, x: 256 },
    compressor: FAST_COMPRESSOR,
  } as const;
  await zarr.pyramid(asVariable(stains, { c: CHANNELS.length, ...sizes }), store, {
    ...layout,
    path,
    chunks: { ...layout.chunks, c: 1 },
    shards: { ...layout.shards, c: 1 },
    axes: ["c", ...Object.keys(sizes).map((name) => ({ name, unit: "micrometer" }))],
    scale: { z: 2, y: 0.25, x: 0.25 },
    channels: CHANNELS,
    attrs: SYNTHETIC_ATTRS,
  });
  await zarr.pyramid(asVariable(ids, sizes), store, { ...layout, path: `${path}/labels/nuclei` });
}
