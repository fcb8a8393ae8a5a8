// What a copy does for OME-Zarr. It knows the axes of an image's levels, and between Zarr v2 and v3
// it converts the metadata between versions 0.4 and 0.5.
import { hasCode, messageOf } from "../base/errors.js";
import { modelOf } from "../model/array-model.js";
import {
  COLLECTION_INDEX,
  fieldPathsOf,
  isCollection,
  levelPathsOf,
  multiscalesOf,
  objectsIn,
  stringsIn,
  unknownVersionOf,
  wellPathsOf,
} from "../model/ome/attributes.js";
import { axesOf, type ImageAxis, placementsOf, USUAL_AXIS_NAMES } from "../model/ome/image.js";
import { asVersion04, asVersion05, isVersion05 } from "../model/ome/versions.js";
import type { Attributes } from "../storage/node.js";
import { type FoundNode, joinPath } from "./contents.js";

export interface OmeChanges {
  /** The names of the axes of each array that is a level of an image, by its path. */
  axisNames: Map<string, string[]>;
  /** The attributes of each group that is converted, by its path. */
  attrs: Map<string, Attributes>;
  warnings: string[];
}

/** An entry of `multiscales`, with what its arrays say. */
interface Image {
  multiscale: Attributes;
  axes: ImageAxis[];
  paths: string[];
  shapes: number[][];
}

/** Undefined for another convention's entry, whose levels are groups or have unknown axes. */
function imageOf(multiscale: Attributes, folder: string, nodes: Map<string, FoundNode>) {
  const paths = levelPathsOf(multiscale).map((path) => joinPath(folder, path));
  const levels = paths.flatMap((path) => nodes.get(path)?.node ?? []);
  const arrays = levels.filter(({ metadata }) => metadata.kind === "array");
  if (arrays.length === 0) return undefined;
  const shapes = arrays.map((array) => modelOf(array).shape);
  const rank = shapes[0].length;
  if (multiscale.axes === undefined && rank !== USUAL_AXIS_NAMES.length) return undefined;
  if (shapes.some((shape) => shape.length !== rank)) return undefined;
  return { multiscale, axes: axesOf(multiscale, rank), paths, shapes } satisfies Image;
}

/** Versions before 0.4 lack the types of the axes and the scales of the levels. */
function withAxesAndScales({ multiscale, axes, paths, shapes }: Image): Attributes {
  const levels = objectsIn(multiscale.datasets);
  const hasScales = levels.every((level) => level.coordinateTransformations !== undefined);
  if (hasScales || shapes.length < paths.length) return multiscale;
  const placements = placementsOf({ datasets: levels }, shapes);
  const datasets = levels.map((level, index) => ({
    coordinateTransformations: [{ type: "scale", scale: placements[index].scale }],
    ...level,
  }));
  return { ...multiscale, axes, datasets };
}

/** In version 0.4 nothing but their content tells OME's attributes from a user's. */
function isOmeGroup({ path, node }: FoundNode, nodes: Map<string, FoundNode>): boolean {
  const { attrs } = node.metadata;
  const isImage = (name: string): boolean =>
    multiscalesOf(nodes.get(joinPath(path, name))?.node.metadata.attrs ?? {}).length > 0;
  return (
    isCollection(attrs) ||
    wellPathsOf(attrs).length > 0 ||
    fieldPathsOf(attrs).length > 0 ||
    stringsIn(attrs.labels).some(isImage) ||
    (node.location.segments.at(-1) === COLLECTION_INDEX && Array.isArray(attrs.series))
  );
}

/** `nodes` are all that a group holds, and `zarrFormat` is the format of its copy. */
export function omeChangesOf(found: FoundNode[], zarrFormat: 2 | 3): OmeChanges {
  const nodes = new Map(found.map((node) => [node.path, node]));
  const changes: OmeChanges = { axisNames: new Map(), attrs: new Map(), warnings: [] };

  function visit(group: FoundNode): void {
    const { attrs, format } = group.node.metadata;
    const images = multiscalesOf(attrs).map((entry) => imageOf(entry, group.path, nodes));
    for (const { axes, paths } of images.filter((image) => image !== undefined)) {
      const names = axes.map(({ name }) => name);
      for (const path of paths) changes.axisNames.set(path, names);
    }
    if (format === zarrFormat) return;
    if (zarrFormat === 2 && isVersion05(attrs)) changes.attrs.set(group.path, asVersion04(attrs));
    if (zarrFormat === 2 || attrs.ome !== undefined) return;
    if (images.length > 0 && images.every((image) => image !== undefined)) {
      const multiscales = images.map(withAxesAndScales);
      changes.attrs.set(group.path, asVersion05({ ...attrs, multiscales }));
    } else if (isOmeGroup(group, nodes)) {
      changes.attrs.set(group.path, asVersion05(attrs));
    }
  }

  for (const group of found.filter(({ node }) => node.metadata.kind === "group")) {
    const { location, metadata } = group.node;
    const leaveAlone = (reason: string): void => {
      if (metadata.format === zarrFormat) return;
      changes.warnings.push(
        `the OME-Zarr metadata of ${location.label()} is not converted: ${reason}`,
      );
    };
    const version = unknownVersionOf(metadata.attrs);
    try {
      if (version === undefined) visit(group);
      else leaveAlone(`its version ${version} is not known`);
    } catch (error) {
      // Damaged attributes can still be copied as they are.
      if (!hasCode(error, "INVALID_METADATA", "UNSUPPORTED")) throw error;
      leaveAlone(messageOf(error));
    }
  }
  return changes;
}
