// A small map of a plane that is too large to load, which shows where its stored chunks are.
import type { JSX } from "preact";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { type ChunkBox, listStoredChunks } from "../data/stored-chunks.js";
import { useAsync } from "../hooks.js";
import { causeOf } from "../problems/explain.js";
import { formatCount } from "../text/format.js";
import type { UpdateView, View } from "../view.js";
import type { Camera } from "./camera.js";
import { makePair, type Pair, X, Y } from "./pair.js";
import type { Plane } from "./tile.js";

const MAX_LISTED = 50_000;
const MAP_PIXELS = 120;
/** Chunks are drawn in cells of this many pixels, so that even a tiny one shows. */
const CELL_PIXELS = 3;
/** A chunk that is gone to fills this share of the frame. */
const CHUNK_SHARE_OF_FRAME = 0.6;

interface ChunkMapProps {
  plane: Plane;
  camera: Camera;
  view: View;
  updateView: UpdateView;
}

function liesInPlane(box: ChunkBox, { axes, position, reductions, channelAxis }: Plane): boolean {
  return box.every(({ start, end }, axis) => {
    const isFree = axes.includes(axis) || axis === channelAxis || reductions[axis];
    return isFree || (start <= position[axis] && position[axis] < end);
  });
}

function centreOf(box: ChunkBox, { axes }: Plane): Pair {
  return makePair((direction) => (box[axes[direction]].start + box[axes[direction]].end) / 2);
}

/** Where a point of the plane is on the map. */
function toMap(point: Pair, { viewport }: Camera): Pair {
  const [x, y] = makePair((direction) => point[direction] / viewport.planeSize[direction]);
  return [x * MAP_PIXELS, (viewport.isFlipped ? 1 - y : y) * MAP_PIXELS];
}

function cellsPath(boxes: ChunkBox[], plane: Plane, camera: Camera): string {
  const cellOf = (box: ChunkBox): string => {
    const corner = toMap(centreOf(box, plane), camera).map(
      (pixel) => Math.floor(pixel / CELL_PIXELS) * CELL_PIXELS,
    );
    return `M${corner}h${CELL_PIXELS}v${CELL_PIXELS}h-${CELL_PIXELS}z`;
  };
  return [...new Set(boxes.map(cellOf))].join("");
}

/** The changes to the view that show a chunk. */
function viewOfChunk(box: ChunkBox, plane: Plane, { viewport }: Camera): Partial<View> {
  const scales = makePair((direction) => {
    const { start, end } = box[plane.axes[direction]];
    return (end - start) / viewport.screenSize[direction] / CHUNK_SHARE_OF_FRAME;
  });
  const at = box.map(({ start, end }, axis) => {
    const position = plane.position[axis];
    return plane.axes.includes(axis) || (start <= position && position < end) ? position : start;
  });
  return { camera: [...centreOf(box, plane), Number(Math.max(...scales).toPrecision(3))], at };
}

export function ChunkMap({ plane, camera, view, updateView }: ChunkMapProps): JSX.Element {
  const { array } = plane.levels[0];
  const listing = useAsync(
    (signal) => listStoredChunks(array, { limit: MAX_LISTED, signal }),
    [array],
  );
  const boxes = listing.value?.boxes;
  const inPlane = useMemo(
    () => boxes?.filter((box) => liesInPlane(box, plane)) ?? [],
    [boxes, plane.position.join(), plane.reductions.join()],
  );
  const cells = useMemo(
    () => cellsPath(inPlane, plane, camera),
    [inPlane, camera.viewport.isFlipped],
  );
  const visitCount = useRef(0);
  const showNext = (): void => {
    if (!boxes?.length) return;
    updateView(viewOfChunk(boxes[visitCount.current % boxes.length], plane, camera));
    visitCount.current++;
  };

  // An array that is empty where it opens goes to its data.
  useEffect(() => {
    const shows = (box: ChunkBox): boolean =>
      camera.visible.every(({ start, end }, direction) => {
        const chunk = box[plane.axes[direction]];
        return chunk.start < end && start < chunk.end;
      });
    const isAsOpened = !view.camera && !view.at;
    if (isAsOpened && !listing.value?.isCutShort && !inPlane.some(shows)) showNext();
  }, [boxes]);

  /** A click near a stored chunk goes to that chunk, which may be far smaller than a pixel. */
  const goTo = ({ offsetX, offsetY }: MouseEvent): void => {
    const distanceTo = (box: ChunkBox): number => {
      const [x, y] = toMap(centreOf(box, plane), camera);
      return Math.hypot(x - offsetX, y - offsetY);
    };
    const near = inPlane.filter((box) => distanceTo(box) <= 2 * CELL_PIXELS);
    const [nearest] = near.sort((a, b) => distanceTo(a) - distanceTo(b));
    const { planeSize, isFlipped } = camera.viewport;
    const down = isFlipped ? 1 - offsetY / MAP_PIXELS : offsetY / MAP_PIXELS;
    const clicked = [(offsetX / MAP_PIXELS) * planeSize[X], down * planeSize[Y]].map(Math.round);
    updateView({ camera: [...(nearest ? centreOf(nearest, plane) : clicked), camera.scale] });
  };

  const describe = (): string => {
    if (listing.isPending) return "Looking for chunks…";
    if (listing.error !== undefined)
      return `The chunks cannot be listed: ${causeOf(listing.error)}`;
    if (!boxes) return "This store cannot say where its chunks are.";
    const count = formatCount(boxes.length, array.shards ? "stored shard" : "stored chunk");
    if (listing.value?.isCutShort) return `The first ${count}`;
    return inPlane.length < boxes.length ? `${count}, ${inPlane.length} in this plane` : count;
  };
  const [hereX, hereY] = toMap(camera.centre, camera);
  return (
    <figure class="chunk-map" aria-busy={listing.isPending}>
      {/* biome-ignore lint/a11y/useKeyWithClickEvents: the keyboard has the button and "Go to". */}
      <svg
        width={MAP_PIXELS}
        height={MAP_PIXELS}
        role="img"
        aria-label="Where chunks are stored"
        onClick={goTo}
      >
        <path d={cells} />
        <circle cx={hereX} cy={hereY} r={5} />
      </svg>
      <figcaption>{describe()}</figcaption>
      {Boolean(boxes?.length) && (
        <button type="button" onClick={showNext}>
          Next chunk
        </button>
      )}
    </figure>
  );
}
