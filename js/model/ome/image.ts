// The axes of an OME-Zarr image, and where each level's pixels lie along them.
import { show, ZarrError } from "../../base/errors.js";
import type { Attributes } from "../../storage/node.js";
import { objectOf, objectsIn } from "./attributes.js";

/** One axis of a multiscale image. */
export interface ImageAxis {
  name: string;
  /** What the axis measures: `"space"`, `"time"`, `"channel"`, or a type that the writer chose. */
  type?: string;
  /** The unit of positions along the axis, such as `"micrometer"`. */
  unit?: string;
}

/** Along each axis, the centre of the pixel with index `i` is at `i * scale + translation`. */
export interface Placement {
  scale: number[];
  translation: number[];
}

/** Versions 0.1 and 0.2 name no axes, and always have these. */
export const USUAL_AXIS_NAMES = ["t", "c", "z", "y", "x"];

const AXIS_NAMES_BY_TYPE = {
  time: /^(t|time)$/i,
  channel: /^(c|channels?|bands?|rgba?|colou?rs?)$/i,
  space: /^([xyz]|lat(itude)?|lon(gitude)?)$/i,
};

/** An axis with the type that its name suggests, if it suggests one. */
export function axisNamed(name: string): ImageAxis {
  const match = Object.entries(AXIS_NAMES_BY_TYPE).find(([, pattern]) => pattern.test(name));
  return match ? { name, type: match[0] } : { name };
}

function refuseMetadata(message: string): never {
  throw new ZarrError("INVALID_METADATA", message);
}

/** Version 0.3 has only names, and later ones have objects. */
function toAxis(stated: unknown): ImageAxis {
  if (typeof stated === "string") return axisNamed(stated);
  const { name, type, unit } = objectOf(stated);
  if (typeof name !== "string") refuseMetadata(`the axis ${show(stated)} has no name`);
  return {
    name,
    ...(typeof type === "string" && { type }),
    ...(typeof unit === "string" && { unit }),
  };
}

/** The axes of an entry of `multiscales` whose arrays have this many. */
export function axesOf({ axes }: Attributes, rank: number): ImageAxis[] {
  const stated = Array.isArray(axes) ? axes : USUAL_AXIS_NAMES.slice(-rank);
  if (stated.length !== rank)
    refuseMetadata(`the axes ${show(stated)} do not fit an array of ${rank} axes`);
  return stated.map(toAxis);
}

function identityPlacement(rank: number): Placement {
  return { scale: new Array(rank).fill(1), translation: new Array(rank).fill(0) };
}

function vectorOf(transformation: Attributes, kind: string, rank: number): number[] {
  const vector = transformation[kind];
  if (vector === undefined && transformation.path !== undefined) {
    const message = `a ${kind} that is stored at ${show(transformation.path)} is not supported`;
    throw new ZarrError("UNSUPPORTED", message);
  }
  const isValid = Array.isArray(vector) && vector.length === rank && vector.every(Number.isFinite);
  return isValid ? vector : refuseMetadata(`the ${kind} ${show(vector)} must have ${rank} numbers`);
}

function transformed(before: Placement, transformation: Attributes): Placement {
  const { type } = transformation;
  if (type === "identity") return before;
  if (type !== "scale" && type !== "translation") {
    throw new ZarrError("UNSUPPORTED", `the transformation ${show(type)} is not supported`);
  }
  const vector = vectorOf(transformation, type, before.scale.length);
  if (type === "translation") {
    return { ...before, translation: before.translation.map((at, axis) => at + vector[axis]) };
  }
  const scaled = (values: number[]): number[] => values.map((value, axis) => value * vector[axis]);
  return { scale: scaled(before.scale), translation: scaled(before.translation) };
}

/**
 * How many elements of a finer level one of a coarser level stands for. That is a whole number
 * wherever rounding explains the rest: 101 may have been halved to 50 or to 51.
 */
function ratioOfLengths(finer: number, coarser: number): number {
  if (finer === 0 || coarser === 0) return 1;
  const explains = (whole: number): boolean => Math.abs(finer / whole - coarser) < 1;
  return [1, 2, Math.round(finer / coarser)].find(explains) ?? finer / coarser;
}

/** The scale of each level in pixels of the first, for metadata that states none. */
export function scalesFromShapes(shapes: number[][]): number[][] {
  const scales = [shapes[0].map(() => 1)];
  for (const [index, shape] of shapes.slice(1).entries()) {
    const finer = shapes[index];
    scales.push(
      scales[index].map((scale, axis) => scale * ratioOfLengths(finer[axis], shape[axis])),
    );
  }
  return scales;
}

/** The placement of each level of an entry of `multiscales`, given the shapes of their arrays. */
export function placementsOf(multiscale: Attributes, shapes: number[][]): Placement[] {
  // SpatialData lists alternatives here, each of which leads to an `output` of its own.
  const shared = objectsIn(multiscale.coordinateTransformations).filter(({ output }) => !output);
  const levels = objectsIn(multiscale.datasets).filter(({ path }) => typeof path === "string");
  const impliedScales = scalesFromShapes(shapes);
  return levels.map(({ coordinateTransformations }, index) => {
    const stated = objectsIn(coordinateTransformations);
    const own = stated.length > 0 ? stated : [{ type: "scale", scale: impliedScales[index] }];
    return [...own, ...shared].reduce(transformed, identityPlacement(shapes[index].length));
  });
}
