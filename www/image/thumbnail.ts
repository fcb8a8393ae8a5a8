// A small picture of a microscope's image, from its coarsest level.
import * as zarr from "zarr-wasm";
import { viewMicroscopy } from "../data/pyramid.js";
import { compositeColouring } from "./colours.js";
import { distributionOf } from "./distribution.js";
import { pictureOf } from "./draw.js";
import { makePair, type Pair, X, Y } from "./pair.js";
import { type Plane, readTile, type TileRegion } from "./tile.js";

const THUMBNAIL_SAMPLES = 96;
/** An image whose coarsest level is larger than this gets no picture. */
const MAX_LEVEL_ELEMENTS = 2048 * 2048;

/** It shows the middle of a volume, at the first time, in the image's own colours. */
export async function readThumbnail(
  group: zarr.ZarrGroup,
  path: string,
  signal: AbortSignal,
): Promise<OffscreenCanvas | undefined> {
  const image = await zarr.openMultiscale(group, { path, signal });
  const { axes, levels, channelSet } = viewMicroscopy(image);
  const level = levels[levels.length - 1];
  const imageAxes: Pair = [axes.length - 1, axes.length - 2];
  const extent = makePair((direction) => level.values.shape[imageAxes[direction]]);
  if (!channelSet || extent[X] * extent[Y] > MAX_LEVEL_ELEMENTS) return undefined;

  const { channels } = channelSet;
  const plane: Plane = {
    levels,
    axes: imageAxes,
    position: axes.map(({ name, length }) => (name === "z" ? Math.floor(length / 2) : 0)),
    reductions: [],
    channelAxis: channelSet.axis,
    channels: [...channels.keys()].filter((index) => channels[index].isActive),
  };
  const stride = Math.ceil(Math.max(...extent) / THUMBNAIL_SAMPLES);
  const region: TileRegion = {
    level,
    extent,
    start: [0, 0],
    step: [stride, stride],
    factors: [1, 1],
    offsets: [0, 0],
  };
  const tile = await readTile(plane, region, { signal });
  const looks = plane.channels.map((index, layer) => {
    const { colour, window } = channels[index];
    const automatic = () => distributionOf([tile.layers[layer].numbers])?.automatic;
    return { colour, window: window ?? automatic() ?? { low: 0, high: 1 } };
  });
  return pictureOf(tile, compositeColouring(looks));
}
