// The channels of an image, and the colours that they are laid over each other in.
import { rgb } from "d3-color";
import type * as zarr from "zarr-wasm";
import type { ValueRange } from "../numbers.js";

export interface Channel {
  label: string;
  /** As CSS has it. */
  colour: string;
  /** The values that are shown as black and in full colour. Without one it is automatic. */
  window?: ValueRange;
  /** Whether it is shown at first. */
  isActive: boolean;
}

export interface ChannelSet {
  /** Undefined for an image with no axis of channels, which has one channel. */
  axis: number | undefined;
  channels: Channel[];
}

const WHITE = "#ffffff";
const PHOTO_CHANNELS = [
  { label: "Red", colour: "#ff0000" },
  { label: "Green", colour: "#00ff00" },
  { label: "Blue", colour: "#0000ff" },
  { label: "Alpha", colour: WHITE },
];
/** Magenta and green come first, since most people with colour blindness can tell them apart. */
const USUAL_COLOURS = ["#ff00ff", "#00ff00", "#00aaff", "#ffaa00", "#ff0000", "#00ffff"];
const BYTE_WINDOW = { low: 0, high: 255 };
const COLOURS_PER_PHOTO = 3;
/** An image that does not say starts with no more channels than this. */
const MAX_USUALLY_ACTIVE = 4;
/** More channels than this are a spectrum, which gets a slider. */
const MAX_CHANNELS = 128;
const COLOUR_AXIS_NAME = /^(rgba?|colou?rs?)$/i;
/** An axis of one of these names holds colours if it holds bytes. */
const BAND_AXIS_NAME = /^(c|s|channels?|bands?|samples?)$/i;

function photoChannels(count: number, { name }: zarr.DataType): Channel[] {
  return PHOTO_CHANNELS.slice(0, count).map((channel, index) => ({
    ...channel,
    window: name === "uint8" ? BYTE_WINDOW : undefined,
    isActive: index < COLOURS_PER_PHOTO,
  }));
}

/** The red, green and blue of an array that is by all signs a photograph. */
export function photoChannelSet(variable: zarr.Variable): ChannelSet | undefined {
  const { dims, shape, dtype } = variable;
  const holdsColours = (dim: string, axis: number): boolean => {
    if (shape[axis] !== COLOURS_PER_PHOTO && shape[axis] !== PHOTO_CHANNELS.length) return false;
    const isLastAndUnnamed = axis === dims.length - 1 && dim === `dim_${axis}`;
    const mayHoldColours = isLastAndUnnamed || BAND_AXIS_NAME.test(dim);
    return COLOUR_AXIS_NAME.test(dim) || (mayHoldColours && dtype.name === "uint8");
  };
  const axis = dims.findIndex(holdsColours);
  if (dims.length < 3 || axis < 0) return undefined;
  return { axis, channels: photoChannels(shape[axis], dtype) };
}

function usualChannels(count: number, dtype: zarr.DataType): Channel[] {
  const isPhoto = count === COLOURS_PER_PHOTO && dtype.name === "uint8";
  if (isPhoto) return photoChannels(count, dtype);
  const colours =
    count === COLOURS_PER_PHOTO ? PHOTO_CHANNELS.map(({ colour }) => colour) : USUAL_COLOURS;
  return Array.from({ length: count }, (_, index) => ({
    label: `Channel ${index}`,
    colour: count === 1 ? WHITE : colours[index % colours.length],
    isActive: index < MAX_USUALLY_ACTIVE,
  }));
}

function withStated(usual: Channel, stated: zarr.Channel | undefined): Channel {
  if (!stated) return usual;
  const { label, color, window, active } = stated;
  const hasWindow = window !== undefined && window.start !== window.end;
  return {
    label: label || usual.label,
    colour: color ? rgb(`#${color}`).formatHex() : usual.colour,
    window: hasWindow ? { low: window.start, high: window.end } : usual.window,
    isActive: active,
  };
}

/** The channels of an OME-Zarr image, as it asks for them to be shown. */
export function microscopyChannelSet(image: zarr.Multiscale): ChannelSet | undefined {
  const { shape, dtype } = image.levels[0].array;
  const found = image.axes.findIndex(({ type, name }) => type === "channel" || name === "c");
  const axis = found < 0 ? undefined : found;
  const count = axis === undefined ? 1 : shape[axis];
  if (count > MAX_CHANNELS) return undefined;
  const usual = usualChannels(count, dtype);
  return { axis, channels: usual.map((own, index) => withStated(own, image.channels[index])) };
}
