import type { Camera, Pair } from "./camera.js";
import { paint } from "./colours.js";
import { cornersOf, type Tile } from "./tiles.js";

export interface Look {
  colours: string;
  palette: Uint32Array;
  range: Pair;
}

function pictureOf(tile: Tile, { colours, palette, range }: Look): OffscreenCanvas {
  const look = `${colours} ${range}`;
  if (tile.painted?.look !== look) {
    const canvas = tile.painted?.canvas ?? new OffscreenCanvas(...tile.size);
    canvas.getContext("2d")?.putImageData(paint(tile.values, tile.size, palette, range), 0, 0);
    tile.painted = { look, canvas };
  }
  return tile.painted.canvas;
}

export function draw(
  canvas: HTMLCanvasElement,
  camera: Camera,
  axes: Pair,
  tiles: Tile[],
  look: Look,
): void {
  const [width, height] = camera.size.map((length) => Math.round(length * devicePixelRatio));
  Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  context.imageSmoothingEnabled = false;
  for (const tile of tiles) {
    // Whole pixels, so that no seam shows between tiles.
    const [[left, top], [right, bottom]] = cornersOf(tile, axes).map((corner) =>
      camera.toScreen(corner).map((at) => Math.round(at * devicePixelRatio)),
    );
    context.setTransform(right - left, 0, 0, bottom - top, left, top);
    context.clearRect(0, 0, 1, 1);
    context.drawImage(
      pictureOf(tile, look),
      0,
      0,
      tile.extent[0] / tile.step[0],
      tile.extent[1] / tile.step[1],
      0,
      0,
      1,
      1,
    );
  }
}
