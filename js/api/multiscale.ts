// Opening multiscale images and plates.
import { refuse, show, ZarrError } from "../base/errors.js";
import { isPlainObject } from "../base/json-text.js";
import type { ImageAxis } from "../model/ome/image.js";
import type {
  Channel,
  ImageData,
  LabelColor,
  OpenMultiscaleOptions,
} from "../multiscale/open/image.js";
import type { Plate } from "../multiscale/open/plate.js";
import { expectKind, type OpenNode, type OpenOptions } from "../ops/hierarchy/group.js";
import type { Source } from "../stores/source.js";
import { ZarrArray } from "./array.js";
import { ZarrGroup } from "./group.js";
import { loadMultiscales } from "./lazy.js";
import { openAt } from "./open.js";

/** One resolution of an image. The centre of pixel `i` is at `i * scale + translation`. */
export interface Level {
  /** Below the image's group. In GeoZarr it is usually a group, which `openDataset` opens. */
  path: string;
  /** Its axes have names. Like any array, it gives the numbers as they are stored. */
  array: ZarrArray;
  scale: number[];
  translation: number[];
}

/** Sizes that differ by no more than rounding count as the same. */
const SCALE_TOLERANCE = 1 + 1e-9;

/**
 * An image that is stored at several resolutions.
 *
 * @example
 * const image = await zarr.openMultiscale("cells.zarr");
 * const { data, shape } = await image.levels.at(-1).array.get({ c: 0 });
 */
export class Multiscale {
  readonly convention: "ome" | "geozarr" | "ndpyramid";
  /** The group whose attributes describe it. */
  readonly group: ZarrGroup;
  readonly axes: ImageAxis[];
  /** The finest comes first. */
  readonly levels: Level[];
  /** How to show each channel. It is empty if the image does not say. */
  readonly channels: Channel[];
  /** The names of its label images, for `openLabel`. */
  readonly labels: string[];
  /** If it is a label image, the colours that it asks for. */
  readonly labelColors: LabelColor[];
  /** If a collection or a well was opened, the paths of all its images. This is the first. */
  readonly series: string[];
  /** If its levels are datasets, the variables that the option `variable` can choose. */
  readonly variables: string[];
  readonly #data: ImageData;

  /** @internal */
  constructor(data: ImageData) {
    this.#data = data;
    this.convention = data.convention;
    this.group = new ZarrGroup(data.group);
    this.axes = data.axes;
    this.levels = data.levels.map(({ node, ...level }) => ({
      ...level,
      array: new ZarrArray(node),
    }));
    this.channels = data.channels ?? [];
    this.labels = data.labels ?? [];
    this.labelColors = data.labelColors ?? [];
    this.series = data.series ?? [];
    this.variables = data.variables ?? [];
  }

  /** @internal */
  get imageData(): ImageData {
    return this.#data;
  }

  /**
   * The coarsest level whose pixels are no larger than this along each of the given axes, in the
   * units of `scale`. If there is none, it is the finest.
   *
   * @example
   * const { array } = image.levelFor({ x: widthInMicrometres / canvas.width });
   */
  levelFor(pixelSize: Record<string, number>): Level {
    const names = this.axes.map(({ name }) => name);
    const limits = isPlainObject(pixelSize) ? Object.entries(pixelSize) : [];
    if (limits.length === 0 || !limits.every(([name, size]) => names.includes(name) && size > 0)) {
      refuse(`levelFor needs sizes above 0 for some of ${show(names)}, not ${show(pixelSize)}`);
    }
    const isFineEnough = ({ scale }: Level): boolean =>
      limits.every(
        ([name, size]) => Math.abs(scale[names.indexOf(name)]) <= size * SCALE_TOLERANCE,
      );
    return this.levels.findLast(isFineEnough) ?? this.levels[0];
  }

  /** Opens one of `labels`. */
  async openLabel(name: string, options: { signal?: AbortSignal } = {}): Promise<Multiscale> {
    if (!this.labels.includes(name)) {
      const message = `there is no label image ${show(name)}; there are ${show(this.labels)}`;
      throw new ZarrError("NOT_FOUND", message);
    }
    return openMultiscale(this.group, { ...options, path: `labels/${name}` });
  }
}

async function openGroupNode(source: Source | ZarrGroup, options: OpenOptions): Promise<OpenNode> {
  if (!(source instanceof ZarrGroup)) return expectKind(await openAt(source, options), "group");
  return (options.path ? await source.openGroup(options.path, options) : source).node;
}

/**
 * Opens an OME-Zarr image of version 0.1 to 0.5, or a pyramid in the multiscales convention of
 * GeoZarr or in ndpyramid's layout.
 *
 * @example
 * const image = await zarr.openMultiscale("https://example.org/plate.zarr", { path: "A/1/0" });
 */
export async function openMultiscale(
  source: Source | ZarrGroup,
  options: OpenMultiscaleOptions = {},
): Promise<Multiscale> {
  const [{ openImage }, group] = await Promise.all([
    loadMultiscales(),
    openGroupNode(source, options),
  ]);
  return new Multiscale(await openImage(group, options));
}

/**
 * Reads the layout of an OME-Zarr plate.
 *
 * @example
 * const { wells } = await zarr.openPlate("plate.zarr");
 * const image = await zarr.openMultiscale("plate.zarr", { path: wells[0].fields[0] });
 */
export async function openPlate(
  source: Source | ZarrGroup,
  options: OpenOptions = {},
): Promise<Plate> {
  const [{ readPlate }, group] = await Promise.all([
    loadMultiscales(),
    openGroupNode(source, options),
  ]);
  return readPlate(group, options.signal);
}
