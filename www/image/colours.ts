// Turns values into colours.
import { rgb } from "d3-color";
import * as scales from "d3-scale-chromatic";
import type { LabelColor } from "zarr-wasm";
import type { Numbers } from "../data/values.js";
import type { ValueRange } from "../numbers.js";
import { X } from "./pair.js";
import type { Tile } from "./tile.js";

/** One way of colouring tiles. */
export interface Colouring {
  /** It differs between any two colourings that give other colours. */
  key: string;
  /** Fills the pixels of a new, transparent image. */
  paint(tile: Tile, pixels: Uint8ClampedArray): void;
}

/** How one channel is shown. */
export interface ChannelLook {
  /** As CSS has it. */
  colour: string;
  window: ValueRange;
}

/** The map that is used unless the view names another. */
export const DEFAULT_COLOUR_MAP = "viridis";
const PALETTE_SIZE = 256;
const OPAQUE = 255;
/** All but the highest bit of each of a pixel's four bytes. */
const LOW_BITS = 0x7f7f7f7f;
/** How opaque the inside of an object is, where labels lie over an image. */
const LABEL_FILL_ALPHA = 48;
/** Steps of it round the colour wheel keep neighbouring ids far apart. */
const GOLDEN_RATIO = 0.618_033_988_749_895;

/** Each map gives a CSS colour for a fraction from 0 to 1. */
export const COLOUR_MAPS = new Map<string, (fraction: number) => string>([
  ["viridis", scales.interpolateViridis],
  ["magma", scales.interpolateMagma],
  ["inferno", scales.interpolateInferno],
  ["cividis", scales.interpolateCividis],
  ["turbo", scales.interpolateTurbo],
  ["blue-red", (fraction) => scales.interpolateRdBu(1 - fraction)],
  ["grey", (fraction) => rgb(255 * fraction, 255 * fraction, 255 * fraction).toString()],
]);

/** A colour as the four bytes of a pixel in an image's memory. */
function packColour([red, green, blue, alpha]: number[]): number {
  return new Uint32Array(Uint8ClampedArray.of(red, green, blue, alpha).buffer)[0];
}

function channelsOfColour(colour: string): number[] {
  const { r, g, b } = rgb(colour);
  return [r, g, b];
}

/** Colours the first layer by a map. NaN is left transparent. */
export function mapColouring(mapName: string, { low, high }: ValueRange): Colouring {
  const colourAt = COLOUR_MAPS.get(mapName) ?? scales.interpolateViridis;
  const lastColour = PALETTE_SIZE - 1;
  const palette = Uint32Array.from({ length: PALETTE_SIZE }, (_, index) =>
    packColour([...channelsOfColour(colourAt(index / lastColour)), OPAQUE]),
  );
  const coloursPerUnit = PALETTE_SIZE / (high - low || 1);
  const paint = ({ layers: [{ numbers }] }: Tile, bytes: Uint8ClampedArray): void => {
    const pixels = new Uint32Array(bytes.buffer);
    for (let index = 0; index < pixels.length; index++) {
      const colour = (numbers[index] - low) * coloursPerUnit;
      // NaN passes none of these tests.
      if (colour > lastColour) pixels[index] = palette[lastColour];
      else if (colour >= 0) pixels[index] = palette[colour | 0];
      else if (colour < 0) pixels[index] = palette[0];
    }
  };
  return { key: `${mapName} ${low} ${high}`, paint };
}

/** Adds two pixels byte by byte. A byte that would overflow stays at 255. */
function addPixels(a: number, b: number): number {
  const lowSums = (a & LOW_BITS) + (b & LOW_BITS);
  const overflows = ((a & b) | ((a | b) & lowSums)) & ~LOW_BITS;
  const sums = lowSums ^ ((a ^ b) & ~LOW_BITS);
  return sums | Math.imul(overflows >>> 7, 0xff);
}

/** The pixels of a colour, from black to full. */
function shadesOf(colour: string): Int32Array {
  const full = channelsOfColour(colour);
  const bytes = new Uint8Array(4 * PALETTE_SIZE).fill(OPAQUE);
  for (let shade = 0; shade < PALETTE_SIZE; shade++) {
    for (const [index, part] of full.entries()) {
      bytes[4 * shade + index] = Math.round((part * shade) / (PALETTE_SIZE - 1));
    }
  }
  return new Int32Array(bytes.buffer);
}

function addChannel(pixels: Int32Array, numbers: Numbers, look: ChannelLook): void {
  const shades = shadesOf(look.colour);
  const brightest = PALETTE_SIZE - 1;
  const { low, high } = look.window;
  const shadesPerUnit = brightest / (high - low || 1);
  for (let index = 0; index < numbers.length; index++) {
    const shade = (numbers[index] - low) * shadesPerUnit + 0.5;
    // NaN passes none of these tests, and adds nothing.
    let light = 0;
    if (shade > brightest) light = shades[brightest];
    else if (shade >= 0) light = shades[shade | 0];
    else if (shade < 0) light = shades[0];
    pixels[index] = addPixels(pixels[index], light);
  }
}

/** Adds up the light of each layer. A pixel that is NaN in all of them is left transparent. */
export function compositeColouring(looks: ChannelLook[]): Colouring {
  const paint = ({ layers }: Tile, bytes: Uint8ClampedArray): void => {
    const pixels = new Int32Array(bytes.buffer);
    if (layers.length === 0) pixels.fill(packColour([0, 0, 0, OPAQUE]));
    for (const [index, { numbers }] of layers.entries()) addChannel(pixels, numbers, looks[index]);
  };
  return { key: JSON.stringify(looks), paint };
}

/**
 * Gives each object a colour: the one that the image asks for, or one that follows from its id.
 * Over an image only the outlines are opaque, and the background, which is 0, is clear.
 */
export function labelColouring(
  stated: LabelColor[],
  { isOverlay }: { isOverlay: boolean },
): Colouring {
  const statedById = new Map(stated.map(({ value, rgba }) => [Number(value), rgba]));
  const colourOf = (id: number, alpha: number): number => {
    if (id === 0) return packColour([0, 0, 0, isOverlay ? 0 : OPAQUE]);
    const usual = () => channelsOfColour(scales.interpolateSinebow((id * GOLDEN_RATIO) % 1));
    const [red, green, blue, ownAlpha = OPAQUE] = statedById.get(id) ?? usual();
    return packColour([red, green, blue, (alpha * ownAlpha) / OPAQUE]);
  };
  const paint = ({ layers: [{ numbers }], sampleCounts }: Tile, bytes: Uint8ClampedArray): void => {
    const pixels = new Uint32Array(bytes.buffer);
    const width = sampleCounts[X];
    const known = new Map<number, { fill: number; outline: number }>();
    for (let index = 0; index < pixels.length; index++) {
      const id = numbers[index];
      let colours = known.get(id);
      if (!colours) {
        const outline = colourOf(id, OPAQUE);
        colours = { outline, fill: isOverlay ? colourOf(id, LABEL_FILL_ALPHA) : outline };
        known.set(id, colours);
      }
      const column = index % width;
      const isOutline =
        (column > 0 && numbers[index - 1] !== id) ||
        (column < width - 1 && numbers[index + 1] !== id) ||
        (numbers[index - width] ?? id) !== id ||
        (numbers[index + width] ?? id) !== id;
      pixels[index] = isOutline ? colours.outline : colours.fill;
    }
  };
  return { key: `labels ${isOverlay}`, paint };
}
