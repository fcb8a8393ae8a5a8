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

/**
 * One resolution of a multiscale image. Along each axis, the centre of the pixel with index `i`
 * lies at `i * scale + translation`.
 */
export interface Level {
  /**
   * The level's path below the image's group. In GeoZarr it is usually a group, which `openDataset`
   * can open.
   */
  path: string;
  /**
   * The level's pixels, with the image's axis names as dimension names. Like any array, it gives
   * the numbers as they are stored, without CF decoding.
   */
  array: ZarrArray;
  /** The size of a pixel along each axis. */
  scale: number[];
  /** The position of the first pixel's centre along each axis. */
  translation: number[];
}

/** Sizes that differ by no more than rounding count as the same. */
const SCALE_TOLERANCE = 1 + 1e-9;

/**
 * An image that is stored at several resolutions, also called a pyramid. Get one from
 * `openMultiscale` or `pyramid`.
 *
 * @example
 * const image = await zarr.openMultiscale("cells.zarr");
 * const { data, shape } = await image.levels.at(-1).array.get({ c: 0 });
 */
export class Multiscale {
  /** The convention that the image's metadata follows. */
  readonly convention: "ome" | "geozarr" | "ndpyramid";
  /** The group whose attributes describe the image. */
  readonly group: ZarrGroup;
  /** The image's axes, in the order of its arrays' dimensions. */
  readonly axes: ImageAxis[];
  /** The resolutions, from the finest to the coarsest. */
  readonly levels: Level[];
  /** How to display each channel. The list is empty if the metadata does not say. */
  readonly channels: Channel[];
  /** The names of the image's label images (segmentations), which `openLabel` opens. */
  readonly labels: string[];
  /** If this is a label image, the colour that its metadata gives to each label value. */
  readonly labelColors: LabelColor[];
  /**
   * If a collection of images or a plate's well was opened, the paths of all the images in it. This
   * object is the first of those images.
   */
  readonly series: string[];
  /**
   * If each level is a dataset, the names that the option `variable` of `openMultiscale` accepts.
   */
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
   * Chooses the level to draw at a given zoom. It returns the coarsest level whose pixels are no
   * larger than `pixelSize` along each of the named axes, in the units of `scale`. If no level is
   * fine enough, it returns the finest.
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

  /** Opens one of the label images that are named in `labels`. */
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
 * Opens an image that is stored at several resolutions, without reading its pixels. It reads
 * OME-Zarr 0.1 to 0.5, GeoZarr's multiscales convention, and ndpyramid's layout.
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
 * Reads the rows, columns and wells of an OME-Zarr plate. Each well lists the paths of its images,
 * which `openMultiscale` opens.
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
