// Draws tiles on the canvas.
import type { Camera } from "./camera.js";
import { type ColourScale, colourize, colourScaleKey } from "./colours.js";
import { makePair, type Pair, X, Y } from "./pair.js";
import { cornersOf, type Tile } from "./tile.js";

function toDevicePixels(cssPixels: Pair): Pair {
  return makePair((direction) => Math.round(cssPixels[direction] * devicePixelRatio));
}

/** The tile in colour. It is kept with the tile until the colours change. */
function pictureOf(tile: Tile, colourScale: ColourScale): OffscreenCanvas {
  const colourKey = colourScaleKey(colourScale);
  if (tile.picture?.colourKey === colourKey) return tile.picture.canvas;
  const canvas = tile.picture?.canvas ?? new OffscreenCanvas(...tile.sampleCounts);
  const pixels = colourize(tile.values, tile.sampleCounts, colourScale);
  canvas.getContext("2d")?.putImageData(pixels, 0, 0);
  tile.picture = { colourKey, canvas };
  return canvas;
}

/** Clears the canvas and draws the tiles in order, so that later ones cover earlier ones. */
export function drawTiles(
  canvas: HTMLCanvasElement,
  camera: Camera,
  tiles: Tile[],
  colourScale: ColourScale,
): void {
  const [width, height] = toDevicePixels(camera.viewport.screenSize);
  canvas.width = width;
  canvas.height = height;
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  context.imageSmoothingEnabled = false;
  for (const tile of tiles) {
    // The corners are whole pixels, so that no seam shows between tiles.
    const corners = cornersOf(tile);
    const [left, top] = toDevicePixels(camera.toScreen(corners.start));
    const [right, bottom] = toDevicePixels(camera.toScreen(corners.end));
    // From here on, the unit square is the tile's place on the canvas.
    context.setTransform(right - left, 0, 0, bottom - top, left, top);
    context.clearRect(0, 0, 1, 1);
    // The last sample may stand for fewer elements than the others, and is then drawn in part.
    const sourceWidth = tile.extent[X] / tile.step[X];
    const sourceHeight = tile.extent[Y] / tile.step[Y];
    context.drawImage(pictureOf(tile, colourScale), 0, 0, sourceWidth, sourceHeight, 0, 0, 1, 1);
  }
}
