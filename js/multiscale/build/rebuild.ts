// What a new pyramid keeps of the image that it is made from.
import { show } from "../../base/errors.js";
import { omitAttributes } from "../../model/cf-attributes.js";
import { multiscalesOf, objectOf, objectsIn, omeAttributesOf } from "../../model/ome/attributes.js";
import type { Attributes } from "../../storage/node.js";
import type { ImageData } from "../open/image.js";
import type { OmeOptions } from "./ome.js";
import { numbersByName, type PyramidOptions } from "./options.js";

/** These describe the old pyramid. The new one writes its own. */
const PYRAMID_ATTRIBUTES = ["ome", "multiscales", "omero", "image-label", "zarr_conventions"];

/** The attributes of the image's group, with the transform that it gives its finest level. */
export function mapAttributesOf({ group, levels: [finest] }: ImageData): Attributes {
  const { attrs } = group.metadata;
  const layout = objectsIn(objectOf(attrs.multiscales).layout);
  const entry = layout.find(({ asset }) => asset === finest.path) ?? {};
  // The group's own transform is that of its first level.
  const ofFirstLevel = entry === layout[0] ? [] : ["spatial:transform", "spatial:shape"];
  const spatial = Object.entries(entry).filter(([name]) => name.startsWith("spatial:"));
  const shared = omitAttributes(attrs, [...PYRAMID_ATTRIBUTES, ...ofFirstLevel]);
  return { ...shared, ...Object.fromEntries(spatial) };
}

/** The axes, scale and translation to build with: those in the options, or else the image's own. */
function placementOptions({ axes, levels: [finest] }: ImageData, options: PyramidOptions) {
  const names = axes.map(({ name }, axis) => {
    const given = options.axes?.[axis];
    return typeof given === "string" ? given : (given?.name ?? name);
  });
  const merged = (option: "scale" | "translation"): number[] => {
    const given = numbersByName(option, options, names);
    return names.map((name, axis) => given.get(name) ?? finest[option][axis]);
  };
  return { axes: options.axes ?? axes, scale: merged("scale"), translation: merged("translation") };
}

/** The options for a pyramid of the image's finest array. */
export function optionsForRebuild(image: ImageData, options: PyramidOptions): OmeOptions {
  const keepsTransform =
    options.convention === "geozarr" && "spatial:transform" in mapAttributesOf(image);
  if (keepsTransform) return options;
  const { attrs } = image.group.metadata;
  const imageLabel = omeAttributesOf(attrs)["image-label"];
  // The mean of two ids is the id of neither.
  const method = options.method ?? (imageLabel ? "mode" : undefined);
  const placed = { ...options, ...placementOptions(image, options), method };
  if (options.convention !== "ome") return placed;
  const { name } = multiscalesOf(attrs)[0] ?? {};
  const ownAttrs = image.convention === "ome" ? omitAttributes(attrs, PYRAMID_ATTRIBUTES) : {};
  return {
    ...placed,
    name: options.name ?? (typeof name === "string" ? name : undefined),
    attrs: { ...ownAttrs, ...options.attrs },
    channels: options.channels ?? (image.channels?.length ? image.channels : undefined),
    imageLabel: imageLabel ? omitAttributes(objectOf(imageLabel), ["source"]) : undefined,
  };
}

/** Says what the new pyramid lacks. `variables` are those of the finest level that it takes. */
export function leftOutOf(image: ImageData, variables: string[]): string[] {
  const { labels = [], series = [], chosenVariable } = image;
  const lacking = chosenVariable ? [] : image.variables?.filter((own) => !variables.includes(own));
  const warnings: string[] = [];
  if (labels.length > 0) {
    warnings.push(
      `the labels ${show(labels)} are left out; build each at labels/NAME in the new image`,
    );
  }
  if (series.length > 1) {
    warnings.push(`only the first of the images ${show(series)} is built; open the others by path`);
  }
  if (lacking?.length)
    warnings.push(`${show(lacking)} are left out, as the finest level lacks them`);
  return warnings;
}
