// Decides how the image is coloured: by a colour map, by its channels' own colours, or by ids.
import { useMemo, useRef } from "preact/hooks";
import type { LabelColor } from "zarr-wasm";
import type { Channel } from "../data/channels.js";
import type { ValueRange } from "../numbers.js";
import type { View } from "../view.js";
import {
  COLOUR_MAPS,
  type Colouring,
  compositeColouring,
  DEFAULT_COLOUR_MAP,
  labelColouring,
  mapColouring,
} from "./colours.js";
import { type Distribution, distributionOf } from "./distribution.js";
import type { Tiles } from "./image-hooks.js";
import type { Plane } from "./tile.js";

/** One channel, as its controls show it. */
export interface ChannelState {
  channel: Channel;
  isShown: boolean;
  window: ValueRange;
  isAutomatic: boolean;
  /** Undefined until something of the channel has been loaded. */
  distribution?: Distribution;
}

export interface MapLook {
  mapName: string;
  range: ValueRange;
  isAutomatic: boolean;
  distribution?: Distribution;
}

export type Look = { colouring: Colouring } & (
  | ({ kind: "map" } & MapLook)
  | { kind: "channels"; channels: ChannelState[] }
  | { kind: "labels" }
);

/** How the view's `windows` asks for an automatic window. */
export const AUTOMATIC_WINDOW = "auto";
const RANGE_OF_NOTHING: ValueRange = { low: 0, high: 1 };

/** While playing, a range only grows, so that colours mean the same from frame to frame. */
function grown(distribution: Distribution, earlier: Distribution | undefined): Distribution {
  if (!earlier) return distribution;
  const low = Math.min(distribution.automatic.low, earlier.automatic.low);
  const high = Math.max(distribution.automatic.high, earlier.automatic.high);
  return { ...distribution, automatic: { low, high } };
}

/** The distribution of what shows of each channel, or of what last showed. */
function useDistributions(
  plane: Plane,
  tiles: Tiles,
  isPlaying: boolean,
): Map<number, Distribution> {
  const { loader, loaded, standIns } = tiles;
  const byChannel = useMemo(() => new Map<number, Distribution>(), [loader]);
  const measuredCount = useRef(0);
  useMemo(() => {
    // Each new range colours every tile again, so a picture that is arriving is measured seldom.
    if (loaded.length < measuredCount.current) measuredCount.current = 0;
    const isDue = standIns.length === 0 && loaded.length >= 2 * measuredCount.current;
    if (loader.isLoading && !isDue) return;
    measuredCount.current = loaded.length;
    for (const [layer, channel] of plane.channels.entries()) {
      const distribution = distributionOf(loaded.map(({ layers }) => layers[layer].numbers));
      const earlier = isPlaying ? byChannel.get(channel) : undefined;
      if (distribution) byChannel.set(channel, grown(distribution, earlier));
    }
  }, [useSameList(loaded), loader.isLoading]);
  return byChannel;
}

/** The list from the render before, if this one has the same items in any order. */
function useSameList<Item>(list: Item[]): Item[] {
  const kept = useRef(list);
  const items = new Set(kept.current);
  if (list.length !== items.size || !list.every((item) => items.has(item))) kept.current = list;
  return kept.current;
}

function chosenWindow(channel: Channel, text: string | undefined): ValueRange | undefined {
  if (text === AUTOMATIC_WINDOW) return undefined;
  const [low, high] = (text ?? "").split(":").map(Number.parseFloat);
  return Number.isFinite(low) && Number.isFinite(high) ? { low, high } : channel.window;
}

interface LookOptions {
  view: View;
  /** Set if channels are laid over each other. */
  channels: Channel[] | undefined;
  /** Set if the values are the ids of objects. */
  labelColors: LabelColor[] | undefined;
  isPlaying: boolean;
}

function channelsLook(
  plane: Plane,
  distributions: Map<number, Distribution>,
  { view, channels = [] }: LookOptions,
): Look {
  const states = channels.map((channel, index): ChannelState => {
    const distribution = distributions.get(index);
    const chosen = chosenWindow(channel, view.windows?.[index]);
    const window = chosen ?? distribution?.automatic ?? RANGE_OF_NOTHING;
    const isShown = plane.channels.includes(index);
    return { channel, isShown, window, isAutomatic: !chosen, distribution };
  });
  const looks = plane.channels.map((index) => ({
    colour: channels[index].colour,
    window: states[index].window,
  }));
  return { kind: "channels", channels: states, colouring: compositeColouring(looks) };
}

/** The colours that the view asks for. Where it gives no range, that follows what shows. */
export function useLook(plane: Plane, tiles: Tiles, options: LookOptions): Look {
  const { view, channels, labelColors, isPlaying } = options;
  const distributions = useDistributions(plane, tiles, isPlaying);
  const distribution = distributions.get(0);
  const mapName = view.colours && COLOUR_MAPS.has(view.colours) ? view.colours : DEFAULT_COLOUR_MAP;
  const chosen = view.range && { low: view.range[0], high: view.range[1] };
  const range = chosen ?? distribution?.automatic ?? RANGE_OF_NOTHING;
  const colouring = useMemo(() => mapColouring(mapName, range), [mapName, range.low, range.high]);

  if (channels) return channelsLook(plane, distributions, options);
  if (labelColors) {
    return { kind: "labels", colouring: labelColouring(labelColors, { isOverlay: false }) };
  }
  return { kind: "map", mapName, range, isAutomatic: !chosen, distribution, colouring };
}
