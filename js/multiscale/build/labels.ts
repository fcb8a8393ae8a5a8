// A pyramid that is built at `labels/NAME` in an OME-Zarr image becomes one of its label images.
import { refuse, show, unlessCode } from "../../base/errors.js";
import { modelOf } from "../../model/array-model.js";
import { namesOf, shapeOf } from "../../model/expression.js";
import { LABELS_GROUP, multiscalesOf, objectOf, stringsIn } from "../../model/ome/attributes.js";
import { ensureGroup } from "../../ops/hierarchy/create.js";
import { updateAttributes } from "../../ops/hierarchy/edit.js";
import { openNode } from "../../ops/hierarchy/group.js";
import { COPY_RECORD } from "../../ops/hierarchy/marks.js";
import { inTransaction } from "../../storage/coordinator.js";
import type { Location } from "../../storage/location.js";
import { requireNode } from "../../storage/probe.js";
import type { ImageData } from "../open/image.js";
import { openImage } from "../open/open.js";
import { axisNamesFor } from "./axis-names.js";
import type { LevelPlan } from "./levels.js";
import { type ImageSource, type OmeOptions, valuesOf } from "./ome.js";
import { numbersByName, type PyramidOptions } from "./options.js";

/** A label image may lie in folders below the group of labels, but no deeper than this. */
const MOST_FOLDERS = 3;

/** Where a new label image belongs. */
export interface LabelPlace {
  image: ImageData;
  /** The image's group of labels, and the label image's path in it. */
  group: Location;
  path: string;
}

/** Undefined unless the target lies in the group of labels of an image. */
export async function labelPlaceOf(
  target: Location,
  signal: AbortSignal | undefined,
): Promise<LabelPlace | undefined> {
  const segments: string[] = [];
  let group = target;
  for (let step = target.parent(); step && segments.length <= MOST_FOLDERS; step = group.parent()) {
    if (step.name === LABELS_GROUP && segments.length > 0) {
      const node = await unlessCode(openNode(step.location, { signal }), "NOT_FOUND");
      if (!node || multiscalesOf(node.metadata.attrs).length === 0) return undefined;
      return { image: await openImage(node, { signal }), group, path: segments.join("/") };
    }
    segments.unshift(step.name);
    group = step.location;
  }
  return undefined;
}

/** The source's axes as the image has them. One without names may lack the image's channels. */
function sharedAxes(source: ImageSource, image: ImageData, options: PyramidOptions) {
  const { expression } = valuesOf(source);
  const own = namesOf(expression);
  const hasFewer = own.length < image.axes.length;
  const implied = image.axes
    .filter(({ type }) => !hasFewer || type !== "channel")
    .slice(-own.length);
  const axes = options.axes ?? (own.includes(null) ? implied : undefined);
  return axisNamesFor(expression, { ...options, axes }).map(
    (name) => image.axes.find((axis) => axis.name === name) ?? { name },
  );
}

/** The image's own levels along the axes of these lengths, which are those of its finest. */
function levelsLike({ axes, levels }: ImageData, lengths: Map<string, number>): LevelPlan[] {
  const shapes = levels.map(({ node }) => modelOf(node).shape);
  const plans: LevelPlan[] = [{ widths: new Map(), factors: new Map() }];
  for (let index = 1; index < levels.length; index++) {
    const finer = plans[index - 1];
    const plan = { widths: new Map(), factors: new Map(finer.factors), lengths: new Map() };
    for (const [axis, { name }] of axes.entries()) {
      if (lengths.get(name) !== shapes[0][axis]) continue;
      const before = shapes[index - 1][axis];
      const length = shapes[index][axis];
      const stated = Math.round(levels[index].scale[axis] / levels[index - 1].scale[axis]);
      const candidates = [stated, 1, 2, Math.round(before / length)];
      const width = candidates.find((own) => own >= 1 && Math.abs(before / own - length) < 1);
      if (width === undefined) {
        refuse(
          `the image shrinks along ${show(name)} by no whole factor; give the labels a factor`,
        );
      }
      plan.widths.set(name, width);
      plan.factors.set(name, width * (finer.factors.get(name) ?? 1));
      plan.lengths.set(name, length);
    }
    plans.push(plan);
  }
  return plans;
}

/** Readers look for labels in the image's format, and OME-Zarr asks for as many levels. */
function checkLikeImage({ group, levels }: ImageData, options: PyramidOptions): void {
  const { format } = group.metadata;
  if ((options.zarrFormat ?? format) !== format) {
    refuse(`labels must be in their image's format, which is v${format}`);
  }
  if ((options.levels ?? levels.length) !== levels.length) {
    refuse(`labels must have as many levels as their image, which has ${levels.length}`);
  }
}

/** What is not given follows the image, so that the labels lie on its pixels at every level. */
export function labelOptions(
  source: ImageSource,
  { image, path }: LabelPlace,
  options: OmeOptions,
): OmeOptions {
  checkLikeImage(image, options);
  const axes = sharedAxes(source, image, options);
  const names = axes.map(({ name }) => name);
  const shape = shapeOf(valuesOf(source).expression);
  const lengths = new Map(names.map((name, axis) => [name, shape[axis]]));
  const [finest] = image.levels;
  const imageShape = modelOf(finest.node).shape;
  const scale = numbersByName("scale", options, names);
  const translation = numbersByName("translation", options, names);
  let liesOnPixels = true;
  for (const [axis, { name, type }] of image.axes.entries()) {
    const length = lengths.get(name);
    if (length === undefined) continue;
    if (type === "space" && length !== imageShape[axis] && length > 1) {
      liesOnPixels = false;
      if (!scale.has(name)) {
        refuse(
          `the labels have ${length} pixels along ${show(name)}, and their image has ` +
            `${imageShape[axis]}; give their scale and translation`,
        );
      }
    }
    if (!scale.has(name)) scale.set(name, finest.scale[axis]);
    if (!translation.has(name)) translation.set(name, finest.translation[axis]);
  }
  const followsLevels = liesOnPixels && (options.dims ?? options.factor) === undefined;
  const imagePath = "../".repeat(path.split("/").length + 1);
  return {
    ...options,
    imageLabel: { ...options.imageLabel, source: { image: imagePath } },
    axes: options.axes ?? axes,
    method: options.method ?? "mode",
    levels: image.levels.length,
    plannedLevels: followsLevels ? levelsLike(image, lengths) : undefined,
    scale: Object.fromEntries(scale),
    translation: Object.fromEntries(translation),
    zarrFormat: image.group.metadata.format,
  };
}

/** Adds the finished label image to the list by which readers find it. */
export function listLabel(
  { image, group: location, path }: LabelPlace,
  signal: AbortSignal | undefined,
): Promise<void> {
  const zarrFormat = image.group.metadata.format;
  // This lock keeps two label images that are finished at once from each listing only itself.
  return inTransaction(location, COPY_RECORD, { signal }, async () => {
    await ensureGroup(location, zarrFormat, { signal });
    const metadata = await requireNode(location, { signal, consolidated: false, fresh: true });
    const group = { location, metadata, options: {} };
    const { attrs, format } = metadata;
    const own = format === 2 ? attrs : objectOf(attrs.ome);
    const labels = [...new Set([...stringsIn(own.labels), path])];
    const patch = format === 2 ? { labels } : { ome: { version: "0.5", ...own, labels } };
    await updateAttributes(group, patch, signal);
  });
}
