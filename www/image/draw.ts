// Draws tiles on the canvas. What has not been loaded is hatched, and NaN is left transparent.
import type { Theme } from "../theme.js";
import type { Camera } from "./camera.js";
import type { Colouring } from "./colours.js";
import { makePair, type Pair, X, Y } from "./pair.js";
import { cornersOf, type Tile } from "./tile.js";

/** Tiles, and how to colour them. */
export interface Layer {
  tiles: Tile[];
  colouring: Colouring;
}

export interface Scene {
  camera: Camera;
  theme: Theme;
  /** Tiles of the plane that showed before. They are drawn faintly, as they were coloured. */
  outdated: Tile[];
  /** Later tiles cover earlier ones. */
  image: Layer;
  overlay?: Layer;
}

/** One frame colours tiles for no longer than this, so that the page keeps answering. */
const COLOURING_BUDGET_MS = 6;
const OUTDATED_ALPHA = 0.3;
const HATCH_PIXELS = 9;
const HATCH_COLOURS: Record<Theme, { ground: string; line: string }> = {
  light: { ground: "#c9ced6", line: "#b0b7c2" },
  dark: { ground: "#2a303a", line: "#3d4553" },
};

export function toDevicePixels(cssPixels: Pair): Pair {
  return makePair((direction) => Math.round(cssPixels[direction] * devicePixelRatio));
}

/** The tile in colour. It is kept with the tile until the colours change. */
export function pictureOf(tile: Tile, { key, paint }: Colouring): OffscreenCanvas {
  if (tile.picture?.colourKey === key) return tile.picture.canvas;
  const canvas = tile.picture?.canvas ?? new OffscreenCanvas(...tile.sampleCounts);
  const image = new ImageData(...tile.sampleCounts);
  paint(tile, image.data);
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  tile.picture = { colourKey: key, canvas };
  return canvas;
}

const hatchings = new Map<Theme, CanvasPattern>();

function hatching(context: CanvasRenderingContext2D, theme: Theme): CanvasPattern {
  const known = hatchings.get(theme);
  if (known) return known;
  const side = Math.round(HATCH_PIXELS * devicePixelRatio);
  const cell = new OffscreenCanvas(side, side);
  const cellContext = cell.getContext("2d") as OffscreenCanvasRenderingContext2D;
  cellContext.fillStyle = HATCH_COLOURS[theme].ground;
  cellContext.fillRect(0, 0, side, side);
  cellContext.strokeStyle = HATCH_COLOURS[theme].line;
  cellContext.stroke(new Path2D(`M0,${side}L${side},0`));
  const pattern = context.createPattern(cell, "repeat") as CanvasPattern;
  hatchings.set(theme, pattern);
  return pattern;
}

function drawTile(
  context: CanvasRenderingContext2D,
  tile: Tile,
  { camera, clearsBeneath }: { camera: Camera; clearsBeneath: boolean },
): void {
  if (!tile.picture) return;
  // The corners are whole pixels, so that no seam shows between tiles.
  const corners = cornersOf(tile);
  const [left, top] = toDevicePixels(camera.toScreen(corners.start));
  const [right, bottom] = toDevicePixels(camera.toScreen(corners.end));
  // From here on, the unit square is the tile's place on the canvas.
  context.setTransform(right - left, 0, 0, bottom - top, left, top);
  if (clearsBeneath) context.clearRect(0, 0, 1, 1);
  // The last sample may stand for fewer elements than the others, and is then drawn in part.
  const sourceWidth = tile.extent[X] / tile.step[X];
  const sourceHeight = tile.extent[Y] / tile.step[Y];
  context.drawImage(tile.picture.canvas, 0, 0, sourceWidth, sourceHeight, 0, 0, 1, 1);
}

/** Colours as many tiles as the budget allows, and says whether that was all of them. */
function colourTiles(layers: Layer[]): boolean {
  const deadline = performance.now() + COLOURING_BUDGET_MS;
  for (const { tiles, colouring } of layers) {
    for (const tile of tiles.toReversed()) {
      if (tile.picture?.colourKey === colouring.key) continue;
      if (performance.now() > deadline) return false;
      pictureOf(tile, colouring);
    }
  }
  return true;
}

/** Draws one frame. Returns false if some tiles are still to be coloured, in further frames. */
export function drawScene(canvas: HTMLCanvasElement, scene: Scene): boolean {
  const { camera, theme, outdated, image, overlay } = scene;
  const isComplete = colourTiles(overlay ? [image, overlay] : [image]);
  const [width, height] = toDevicePixels(camera.viewport.screenSize);
  if (canvas.width !== width) canvas.width = width;
  if (canvas.height !== height) canvas.height = height;
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  context.clearRect(0, 0, width, height);
  context.save();
  context.imageSmoothingEnabled = false;

  const shown = camera.planeOnScreen;
  const [left, top] = toDevicePixels(shown.start);
  const [right, bottom] = toDevicePixels(shown.end);
  context.beginPath();
  context.rect(left, top, right - left, bottom - top);
  context.clip();
  context.fillStyle = hatching(context, theme);
  context.fill();

  context.globalAlpha = OUTDATED_ALPHA;
  for (const tile of outdated) drawTile(context, tile, { camera, clearsBeneath: false });
  context.globalAlpha = 1;
  for (const tile of image.tiles) drawTile(context, tile, { camera, clearsBeneath: true });
  for (const tile of overlay?.tiles ?? [])
    drawTile(context, tile, { camera, clearsBeneath: false });
  context.restore();
  return isComplete;
}
