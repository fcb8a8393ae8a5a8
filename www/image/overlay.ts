// The state behind the labels that lie over an image.
import { useMemo } from "preact/hooks";
import type { LabelOverlay } from "../data/labels.js";
import type { Camera } from "./camera.js";
import { labelColouring } from "./colours.js";
import type { Layer } from "./draw.js";
import { type Tiles, useTiles } from "./image-hooks.js";
import { cutsLevel, type Plane } from "./tile.js";

/** Loads the labels of the image's plane. A projection has none, since many objects meet there. */
export function useOverlay(
  overlay: LabelOverlay | undefined,
  imagePlane: Plane | undefined,
  camera: Camera,
): { tiles: Tiles; layer: Layer } {
  const plane = overlay &&
    imagePlane && { ...imagePlane, levels: overlay.levels, channelAxis: undefined, channels: [0] };
  const applies = plane && !plane.reductions.some(Boolean) && cutsLevel(plane, plane.levels[0]);
  const tiles = useTiles(applies ? plane : undefined, camera);
  const colouring = useMemo(
    () => labelColouring(overlay?.colors ?? [], { isOverlay: true }),
    [overlay],
  );
  // Labels are see-through, so earlier tiles may stand in only until the first new one has come.
  const shown = tiles.loaded.length > 0 ? tiles.loaded : tiles.standIns;
  return { tiles, layer: { tiles: shown, colouring } };
}
