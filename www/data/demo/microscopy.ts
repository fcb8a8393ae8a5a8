// The demo's OME-Zarr pyramid: cells with a bright nucleus and a faint membrane. The numbers in the
// formulas are chosen only to look plausible.
import * as zarr from "zarr-wasm";
import {
  FAST_COMPRESSOR,
  SYNTHETIC_ATTRS,
  smoothNoise,
  tabulate,
  whiteNoise,
} from "./synthetic.js";

const DEPTH = 10;
const SIDE = 768;
const DIMENSION_NAMES = ["z", "y", "x"];
/** How much each level is thinned along y and x. */
const LEVEL_FACTORS = [1, 2, 4];

/** There is one cell in each square of a grid. */
const CELLS_PER_SIDE = 12;
const CELL_SPACING = SIDE / CELLS_PER_SIDE;
/** Nothing of a cell lies further from its centre: in pixels, and in multiples of its radius. */
const CELL_REACH_PIXELS = 40;
const CELL_REACH_RADII = 1.15;
const PROFILE_STEPS_PER_RADIUS = 200;
const OUTLINE_NOISE = { seed: 3, octaves: 1 };
const TEXTURE_NOISE = { seed: 7, octaves: 1 };

interface Cell {
  x: number;
  y: number;
  z: number;
  radius: number;
  brightness: number;
}

function makeCell(index: number): Cell {
  const column = index % CELLS_PER_SIDE;
  const row = Math.floor(index / CELLS_PER_SIDE);
  return {
    x: (column + 0.15 + 0.7 * whiteNoise(index, 0)) * CELL_SPACING,
    y: (row + 0.15 + 0.7 * whiteNoise(index, 1)) * CELL_SPACING,
    z: 2 + 7 * whiteNoise(index, 2),
    radius: 20 + 14 * whiteNoise(index, 3),
    brightness: 1200 + 2200 * whiteNoise(index, 4),
  };
}

/** A cell's brightness by the distance from its centre, in two-hundredths of its radius. */
function radialProfile(): Float64Array {
  return tabulate(230, (distance) => {
    const nucleus = 0.8 / (1 + (distance / 90) ** 10);
    const membrane = 0.35 / (1 + ((distance - 190) / 8) ** 2);
    return nucleus + membrane;
  });
}

function drawCell(volume: Uint16Array, cell: Cell, profile: Float64Array): void {
  const top = Math.max(Math.ceil(cell.y - CELL_REACH_PIXELS), 0);
  const bottom = Math.min(cell.y + CELL_REACH_PIXELS, SIDE);
  const left = Math.max(Math.ceil(cell.x - CELL_REACH_PIXELS), 0);
  const right = Math.min(cell.x + CELL_REACH_PIXELS, SIDE);
  for (let y = top; y < bottom; y++) {
    for (let x = left; x < right; x++) {
      const wobble = 0.1 * smoothNoise(x / 22, y / 22, OUTLINE_NOISE);
      const radiiInPlane = Math.sqrt((x - cell.x) ** 2 + (y - cell.y) ** 2) / cell.radius + wobble;
      if (radiiInPlane >= CELL_REACH_RADII) continue;
      const brightness = cell.brightness * (1 + 0.3 * smoothNoise(x / 4, y / 4, TEXTURE_NOISE));
      for (let z = 0; z < DEPTH; z++) {
        const radii = Math.sqrt(radiiInPlane ** 2 + ((z - cell.z) / 9) ** 2);
        const falloff = profile[Math.floor(radii * PROFILE_STEPS_PER_RADIUS)] ?? 0;
        volume[(z * SIDE + y) * SIDE + x] += brightness * falloff;
      }
    }
  }
}

function makeVolume(): Uint16Array {
  const volume = new Uint16Array(DEPTH * SIDE * SIDE);
  for (let index = 0; index < volume.length; index++) volume[index] = 96 + 32 * whiteNoise(index);
  const profile = radialProfile();
  for (let index = 0; index < CELLS_PER_SIDE ** 2; index++) {
    drawCell(volume, makeCell(index), profile);
  }
  return volume;
}

function omeAttributes(): object {
  const axes = DIMENSION_NAMES.map((name) => ({ name, type: "space", unit: "micrometer" }));
  const datasets = LEVEL_FACTORS.map((factor, level) => ({
    path: `${level}`,
    coordinateTransformations: [{ type: "scale", scale: [2, 0.25 * factor, 0.25 * factor] }],
  }));
  return { version: "0.5", multiscales: [{ axes, datasets }] };
}

/** Writes the image as a group of sharded arrays, one for each level. */
export async function writeMicroscopy(root: zarr.ZarrGroup, path: string): Promise<void> {
  const volume = makeVolume();
  const attrs = { ome: omeAttributes(), ...SYNTHETIC_ATTRS };
  const group = await root.createGroup(path, { attrs });
  const layout = {
    chunks: [1, 128, 128],
    shards: [4, 256, 256],
    compressor: FAST_COMPRESSOR,
    dimensionNames: DIMENSION_NAMES,
  };
  const shape = [DEPTH, SIDE, SIDE];
  const finest = await group.createArray("0", { shape, dtype: "uint16", ...layout });
  await finest.set(null, volume);
  for (let level = 1; level < LEVEL_FACTORS.length; level++) {
    const thinned = zarr.slice(null, null, LEVEL_FACTORS[level]);
    const coarser = finest.view([null, thinned, thinned]);
    await zarr.copy(coarser, root.store, { path: `${path}/${level}`, ...layout });
  }
}
