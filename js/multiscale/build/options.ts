// The options of `pyramid`.
import { refuse, show } from "../../base/errors.js";
import { isPlainObject } from "../../base/json-text.js";
import type { CopyOptions, LayoutOptions } from "../../copy/options.js";
import type { Encoding } from "../../dataset/save/encoding.js";
import { pickAttributes } from "../../model/cf-attributes.js";
import type { ImageAxis } from "../../model/ome/image.js";
import type { ChannelWindow } from "../open/image.js";

/** What a window of pixels becomes. `"mode"` is for labels, and `"first"` takes one pixel. */
export type PyramidMethod = "mean" | "mode" | "min" | "max" | "first" | "sum";

export interface ChannelOptions {
  label?: string;
  /** Six hexadecimal digits, with or without a `#`. */
  color?: string;
  /** The default is the range of an integer type, or 0 to 1. */
  window?: Partial<ChannelWindow>;
  active?: boolean;
}

/** A number for each of the source's axes, or for some by name. */
export type ByAxis = readonly number[] | Readonly<Record<string, number>>;

/** The layout options, such as `chunks`, are for the finest level. The others follow it. */
export interface PyramidOptions extends Omit<CopyOptions, "dtype" | "dimensionNames"> {
  convention: "ome" | "geozarr";
  /** The dimensions that shrink. The default is the two horizontal ones. */
  dims?: readonly string[];
  /** How many there are, with the finest. By default the last is the first to fit one chunk. */
  levels?: number;
  /** By how much each level shrinks, for all of `dims` or for each by name. The default is 2. */
  factor?: number | ByAxis;
  /** The default is `"mean"`. In `"geozarr"`, each variable may have its own. */
  method?: PyramidMethod | Readonly<Record<string, PyramidMethod>>;
  /** The source's axes, in its own order. The default is by the names that it has. */
  axes?: readonly (string | ImageAxis)[];
  /** The size of a pixel of the finest level. The default is by the coordinates, or else 1. */
  scale?: ByAxis;
  /** Where the centre of its first pixel lies. The default is by the coordinates, or else 0. */
  translation?: ByAxis;
  /** For `"ome"`: how to show each channel, or just its label. */
  channels?: readonly (string | ChannelOptions)[];
  /** For `"ome"`: the name of the image. */
  name?: string;
  /** For `"geozarr"`: a code such as `"EPSG:4326"`. The default is from the grid mapping. */
  crs?: string;
  /** For `"geozarr"`: how each variable is stored, as in a dataset's `save`. */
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
