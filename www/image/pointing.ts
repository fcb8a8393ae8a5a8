// Works out what is under the pointer.
import type { Camera } from "./camera.js";
import type { Tiles } from "./image-hooks.js";
import type { Reading } from "./legend.js";
import type { Pair } from "./pair.js";
import { cornersOf, sampleAt } from "./tile.js";

/** The element that is drawn at a pixel, or undefined outside the plane. */
export function elementAt(pixel: Pair, camera: Camera, { loaded }: Tiles): number[] | undefined {
  const point = camera.toPlane(pixel);
  const element = sampleAt(loaded, point)?.element ?? point.map(Math.floor);
  const { planeSize } = camera.viewport;
  const isInside = element.every((index, direction) => index >= 0 && index < planeSize[direction]);
  return isInside ? element : undefined;
}

/** Why a point of the plane has no value. */
function absenceAt(point: Pair, { loader }: Tiles): string {
  const hasFailed = loader.failures.some(({ region }) => {
    const { start, end } = cornersOf(region);
    return point.every((at, direction) => at >= start[direction] && at < end[direction]);
  });
  return hasFailed ? "unreadable" : "not loaded";
}

/** The value in each channel. `names` are theirs, if they need any. */
export function readingsAt(point: Pair, tiles: Tiles, names: (string | undefined)[]): Reading[] {
  const sample = sampleAt(tiles.loaded, point);
  if (!sample) return [{ text: absenceAt(point, tiles) }];
  return sample.texts.map((text, layer) => ({ name: names[layer], text }));
}

/** The id of the object at a point, if there is one. */
export function labelReadingsAt(point: Pair, { loaded }: Tiles, name: string): Reading[] {
  const [id = "0"] = sampleAt(loaded, point)?.texts ?? [];
  return id === "0" ? [] : [{ name, text: id }];
}
