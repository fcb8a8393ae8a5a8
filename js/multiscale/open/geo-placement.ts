// Where the pixels of a GeoZarr or ndpyramid level lie. The first of these that is known counts:
//
// 1. The level's own affine transform.
// 2. Its coordinates, if those of the finest level are evenly spaced.
// 3. How it was derived from the finest level, or else its shape. That is in the units of the
//    finest level's transform, or without one in its pixels.
import { unlessCode } from "../../base/errors.js";
import { toVariables } from "../../dataset/variables.js";
import { objectOf } from "../../model/ome/attributes.js";
import { axisNamed, type Placement, scalesFromShapes } from "../../model/ome/image.js";
import { type OpenNode, openDescendant } from "../../ops/hierarchy/group.js";
import type { Attributes } from "../../storage/node.js";
import { positionsOf, type Spacing, spacingOf, spacingsOf, statedAffine } from "../grid.js";

export interface GeoLevel {
  path: string;
  /** Its entry in the layout. */
  entry: Attributes;
  /** The image's array. */
  node: OpenNode;
  /** The group that holds it among its coordinates, unless the array is the level itself. */
  dataset?: OpenNode;
}

export interface GeoLayout {
  /** The finest comes first. */
  levels: GeoLevel[];
  shapes: number[][];
  names: string[];
  /** The names of Y and X. */
  horizontal: string[];
  /** The attributes of the group above the levels. */
  inherited: Attributes;
  /** All levels in the order of the layout, also those that lack the variable. */
  assets: Pick<GeoLevel, "path" | "entry">[];
}

export async function coordinateOf(
  { dataset }: GeoLevel,
  dim: string,
  signal: AbortSignal | undefined,
): Promise<OpenNode | undefined> {
  const zarrFormat = dataset?.metadata.format;
  const opening = dataset && openDescendant(dataset, dim, { signal, zarrFormat });
  const node = opening && (await unlessCode(opening, "NOT_FOUND"));
  return node?.metadata.kind === "array" ? node : undefined;
}

async function positionsIn(level: GeoLevel, dim: string, signal: AbortSignal | undefined) {
  const node = await coordinateOf(level, dim, signal);
  const found = node && toVariables(new Map([[dim, node]]), { decode: true });
  return positionsOf(found?.variables.get(dim), signal);
}

/** Along Y and X, by the level's own transform. The group's is that of its first level. */
function statedSpacings(level: GeoLevel, { inherited, assets }: GeoLayout): Spacing[] | undefined {
  const isFirst = level.path === assets[0].path;
  const affine = statedAffine({
    ...inherited,
    ...(!isFirst && { "spatial:transform": undefined }),
    ...level.dataset?.metadata.attrs,
    ...level.node.metadata.attrs,
    ...level.entry,
  });
  return affine && spacingsOf(affine);
}

/** An axis of a level in pixels of the finest, if the layout's `derived_from` leads there. */
function derivedSpacing(level: GeoLevel, dim: string, layout: GeoLayout): Spacing | undefined {
  const { names, horizontal, levels, assets } = layout;
  const amountIn = (vector: unknown, otherwise: number): number => {
    const own = Array.isArray(vector) ? vector : [];
    const dims = own.length === 2 ? horizontal : names;
    const amount = own.length === dims.length ? own[dims.indexOf(dim)] : undefined;
    return Number.isFinite(amount) ? amount : otherwise;
  };
  const spacing = { scale: 1, translation: 0 };
  let current: GeoLayout["assets"][number] | undefined = level;
  // A layout that leads in a circle would otherwise never end.
  for (let steps = 0; current && steps < assets.length; steps++) {
    if (current.path === levels[0].path) return spacing;
    const { transform, derived_from: parent }: Attributes = current.entry;
    const scale = amountIn(objectOf(transform).scale, 1);
    spacing.scale *= scale;
    spacing.translation =
      spacing.translation * scale + amountIn(objectOf(transform).translation, 0);
    current = assets.find(({ path }) => path === parent);
  }
  return undefined;
}

/** Along another axis than Y and X. Only one of space is placed by its coordinate. */
async function spacingsBeyondPlane(
  dim: string,
  { layout, ratios, signal }: { layout: GeoLayout; ratios: number[]; signal?: AbortSignal },
): Promise<Spacing[]> {
  const { levels, names } = layout;
  const isSpace = axisNamed(dim).type === "space";
  const positions = isSpace ? await positionsIn(levels[0], dim, signal) : undefined;
  const finest = spacingOf(positions) ?? { scale: 1, translation: 0 };
  return levels.map((level, index) => {
    const { scale: stated } = objectOf(level.entry.transform);
    const namesEveryAxis = Array.isArray(stated) && stated.length === names.length;
    const byShape = { scale: ratios[index], translation: (ratios[index] - 1) / 2 };
    const { scale, translation } =
      (namesEveryAxis && derivedSpacing(level, dim, layout)) || byShape;
    return {
      scale: scale * finest.scale,
      translation: finest.translation + translation * finest.scale,
    };
  });
}

/** Of each level along one axis. */
async function spacingsAlong(dim: string, layout: GeoLayout, signal: AbortSignal | undefined) {
  const { levels, names, horizontal, shapes } = layout;
  const ratios = scalesFromShapes(shapes).map((scales) => scales[names.indexOf(dim)]);
  const relative = levels.map(
    (level, index) =>
      derivedSpacing(level, dim, layout) ?? { scale: ratios[index], translation: 0 },
  );
  if (!horizontal.includes(dim)) return spacingsBeyondPlane(dim, { layout, ratios, signal });
  const stated = levels.map((level) => statedSpacings(level, layout)?.[horizontal.indexOf(dim)]);
  const finest = stated[0] ?? spacingOf(await positionsIn(levels[0], dim, signal));
  if (!finest) return relative;

  const spacingAt = async (level: GeoLevel, index: number): Promise<Spacing> => {
    if (index === 0) return finest;
    const own = stated[index];
    if (own) return own;
    const scale = finest.scale * relative[index].scale;
    // The last window may be short, so that only the first positions are sure to be even.
    const positions = stated[0] ? undefined : await positionsIn(level, dim, signal);
    if (positions && positions.length > 0) {
      const step = spacingOf(positions) ?? spacingOf(positions.subarray(0, -1));
      return { scale: step?.scale ?? scale, translation: positions[0] };
    }
    const corner = finest.translation + (relative[index].translation - 0.5) * finest.scale;
    return { scale, translation: corner + scale / 2 };
  };
  return Promise.all(levels.map(spacingAt));
}

export async function placementsOfLevels(
  layout: GeoLayout,
  signal: AbortSignal | undefined,
): Promise<Placement[]> {
  const byAxis = await Promise.all(layout.names.map((dim) => spacingsAlong(dim, layout, signal)));
  return layout.levels.map((_, index) => ({
    scale: byAxis.map((spacings) => spacings[index].scale),
    translation: byAxis.map((spacings) => spacings[index].translation),
  }));
}
