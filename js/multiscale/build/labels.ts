// A pyramid that is built at `labels/NAME` in an OME-Zarr image becomes one of its label images.
import { unlessCode } from "../../base/errors.js";
import { namesOf } from "../../model/expression.js";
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
import { type ImageSource, type OmeOptions, valuesOf } from "./ome.js";
import type { PyramidOptions } from "./options.js";

/** The image in whose group of labels the target lies, if there is one. */
export async function labelledImageAt(
  target: Location,
  signal: AbortSignal | undefined,
): Promise<ImageData | undefined> {
  const above = target.parent()?.location.parent();
  if (above?.name !== LABELS_GROUP) return undefined;
  const { location } = above;
  const group = await unlessCode(openNode(location, { signal }), "NOT_FOUND");
  if (!group || multiscalesOf(group.metadata.attrs).length === 0) return undefined;
  return openImage(group, { signal });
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

/** What is not given follows the image, so that the labels lie on its pixels at every level. */
export function labelOptions(
  source: ImageSource,
  image: ImageData,
  options: PyramidOptions,
): OmeOptions {
  const axes = sharedAxes(source, image, options);
  const [finest, second] = image.levels;
  const byName = (values: number[]): Record<string, number> => {
    const shared = [...image.axes.entries()].filter(([, axis]) => axes.includes(axis));
    return Object.fromEntries(shared.map(([index, { name }]) => [name, values[index]]));
  };
  const ratios = second?.scale.map((scale, axis) => Math.round(scale / finest.scale[axis]));
  const shrinksLikeImage = ratios?.some((ratio) => ratio > 1) && options.dims === undefined;
  return {
    ...options,
    isLabel: true,
    axes: options.axes ?? axes,
    method: options.method ?? "mode",
    levels: options.levels ?? image.levels.length,
    factor: options.factor ?? (ratios && shrinksLikeImage ? byName(ratios) : undefined),
    scale: options.scale ?? byName(finest.scale),
    translation: options.translation ?? byName(finest.translation),
    zarrFormat: options.zarrFormat ?? image.group.metadata.format,
  };
}

/** Adds the finished label image to the list by which readers find it. */
export function listLabel(
  target: Location,
  { zarrFormat, signal }: { zarrFormat: 2 | 3; signal: AbortSignal | undefined },
): Promise<void> {
  const { location, name } = target.parent() as { location: Location; name: string };
  // This lock keeps two label images that are finished at once from each listing only itself.
  return inTransaction(location, COPY_RECORD, { signal }, async () => {
    await ensureGroup(location, zarrFormat, { signal });
    const metadata = await requireNode(location, { signal, consolidated: false, fresh: true });
    const group = { location, metadata, options: {} };
    const { attrs, format } = metadata;
    const own = format === 2 ? attrs : objectOf(attrs.ome);
    const labels = [...new Set([...stringsIn(own.labels), name])];
    const patch = format === 2 ? { labels } : { ome: { version: "0.5", ...own, labels } };
    await updateAttributes(group, patch, signal);
  });
}
