// The options of `pyramid`.
import { refuse, show } from "../../base/errors.js";
import { isPlainObject } from "../../base/json-text.js";
import type { CopyOptions, LayoutOptions } from "../../copy/options.js";
import type { Encoding } from "../../dataset/save/encoding.js";
import { pickAttributes } from "../../model/cf-attributes.js";
import type { ImageAxis } from "../../model/ome/image.js";
import type { ChannelWindow } from "../open/image.js";

/**
 * How a window of pixels becomes one pixel of the next level. `"mode"` takes the most common value,
 * which suits labels and classes. `"first"` takes the window's first pixel.
 */
export type PyramidMethod = "mean" | "mode" | "min" | "max" | "first" | "sum";

/** How viewers should display one channel of a new OME-Zarr image. */
export interface ChannelOptions {
  /** The channel's name, such as `"DAPI"`. */
  label?: string;
  /** The channel's colour as six hexadecimal digits, with or without a `#`. */
  color?: string;
  /** The range of values to display. The default is an integer type's whole range, or 0 to 1. */
  window?: Partial<ChannelWindow>;
  /** Whether a viewer should show the channel when it opens the image. The default is true. */
  active?: boolean;
}

/** A list with a number for each of the source's axes, or an object with some by axis name. */
export type ByAxis = readonly number[] | Readonly<Record<string, number>>;

/**
 * The options of `pyramid`. Those that describe storage, such as `chunks`, apply to the finest
 * level, and the coarser levels are stored in the same way.
 */
export interface PyramidOptions extends Omit<CopyOptions, "dtype" | "dimensionNames"> {
  /** The format to write: OME-Zarr, for microscopy, or GeoZarr, for maps. */
  convention: "ome" | "geozarr";
  /** The dimensions to downsample. The default is the two horizontal ones, Y and X. */
  dims?: readonly string[];
  /**
   * The number of levels, including the finest. By default, levels are added until one fits in a
   * single chunk along `dims`.
   */
  levels?: number;
  /**
   * How many times smaller each level is than the one before: one number for all of `dims`, or a
   * number for each axis. The default is 2.
   */
  factor?: number | ByAxis;
  /**
   * How a window of pixels becomes one pixel. The default is `"mean"`. For `"geozarr"`, it may also
   * be an object with a method for each variable.
   */
  method?: PyramidMethod | Readonly<Record<string, PyramidMethod>>;
  /**
   * Names for the source's axes, in the source's order, optionally with a type and a unit. The
   * default is the source's dimension names.
   */
  axes?: readonly (string | ImageAxis)[];
  /** The size of a pixel of the finest level. By default it comes from the coordinates, or is 1. */
  scale?: ByAxis;
  /**
   * The position of the centre of the finest level's first pixel. By default it comes from the
   * coordinates, or is 0.
   */
  translation?: ByAxis;
  /** For `"ome"`, how to display each channel. A string gives only the channel's name. */
  channels?: readonly (string | ChannelOptions)[];
  /** For `"ome"`, the name of the image. */
  name?: string;
  /**
   * For `"geozarr"`, the code of the coordinate reference system, such as `"EPSG:4326"`. By default
   * it comes from the source's attributes or its CF grid mapping.
   */
  crs?: string;
  /** For `"geozarr"`, how to store each variable, as in `Dataset.save`. */
  encoding?: Record<string, Encoding>;
}

const METHODS = ["mean", "mode", "min", "max", "first", "sum"];
/** They say how an array's chunks are stored. */
const CODEC_OPTIONS = ["compressor", "filters", "codecs", "order", "separator", "fillValue"];
const COMMON_OPTIONS = [
  ...["convention", "dims", "levels", "factor", "method", "axes", "scale", "translation"],
  ...["chunks", "shards", ...CODEC_OPTIONS, "zarrFormat", "attrs", "writeEmptyChunks"],
  ...["path", "overwrite", "cache", "consolidated"],
  ...["maxMem", "temp", "resume", "keepTemp", "signal", "onProgress", "onWarning"],
];
const OPTIONS_BY_CONVENTION = new Map([
  ["ome", ["channels", "name"]],
  ["geozarr", ["crs", "encoding"]],
]);

/** A misspelt option would otherwise give another pyramid than was meant, and no sign of it. */
export function checkOptions(options: PyramidOptions): void {
  const convention = options?.convention;
  const own = OPTIONS_BY_CONVENTION.get(convention);
  if (!own) refuse(`convention must be "ome" or "geozarr", not ${show(convention)}`);
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined || COMMON_OPTIONS.includes(name) || own.includes(name)) continue;
    refuse(`pyramid has no option ${show(name)} for the convention ${show(convention)}`);
  }
  const { method = "mean" } = options;
  const isByVariable = convention === "geozarr" && isPlainObject(method);
  for (const one of isByVariable ? Object.values(method) : [method]) {
    if (METHODS.includes(one as string)) continue;
    refuse(`method must be one of ${METHODS.join(", ")}, not ${show(one)}`);
  }
}

/** The scale and translation along one axis, unless they only count its pixels. */
export function givenSpacing(name: string, options: PyramidOptions, names: string[]) {
  const scale = numbersByName("scale", options, names).get(name) ?? 1;
  const translation = numbersByName("translation", options, names).get(name) ?? 0;
  return scale === 1 && translation === 0 ? undefined : { scale, translation };
}

export function codecOptionsOf(options: PyramidOptions): LayoutOptions {
  return pickAttributes({ ...options }, CODEC_OPTIONS);
}

/** The entries of an option that is a list in the order of `names`, or an object by name. */
export function entriesByName(
  option: string,
  given: unknown,
  names: string[],
): Map<string, unknown> {
  if (given === undefined || given === null) return new Map();
  if (Array.isArray(given) && given.length === names.length) {
    return new Map(names.map((name, axis) => [name, given[axis]]));
  }
  if (isPlainObject(given) && Object.keys(given).every((name) => names.includes(name))) {
    return new Map(Object.entries(given));
  }
  return refuse(
    `${option} must have an entry for each of ${show(names)}, or for some of them by name, ` +
      `not ${show(given)}`,
  );
}

/** As `entriesByName`, for `scale` or `translation`. */
export function numbersByName(
  option: "scale" | "translation",
  options: PyramidOptions,
  names: string[],
): Map<string, number> {
  const numbers = entriesByName(option, options[option], names);
  for (const number of numbers.values()) {
    if (Number.isFinite(number) && (number !== 0 || option === "translation")) continue;
    refuse(`${option} cannot hold ${show(number)}`);
  }
  return numbers as Map<string, number>;
}

/** `chunks` and `shards` by dimension name, so that they fit an array of any order of axes. */
export function chunkOptionsOf(options: PyramidOptions, names: string[]) {
  const byName = (option: "chunks" | "shards") =>
    options[option] &&
    (Object.fromEntries(entriesByName(option, options[option], names)) as Record<string, number>);
  return { chunks: byName("chunks") ?? undefined, shards: byName("shards") };
}
