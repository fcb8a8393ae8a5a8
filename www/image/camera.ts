// Which part of the plane is on the screen. Points of the plane are in elements of the finest
// level, and those of the screen in CSS pixels.
import { clamp, type Interval } from "../numbers.js";
import { makePair, type Pair, X, Y } from "./pair.js";

/** The plane and the screen that a camera relates. */
export interface Viewport {
  screenSize: Pair;
  planeSize: Pair;
  /** Whether y runs up the screen. */
  isFlipped: boolean;
}

/** A rectangle of the screen, from its top left corner to its bottom right. */
export interface ScreenBox {
  start: Pair;
  end: Pair;
}

/** A move of the camera: a zoom about a pixel that stays in place, and then a drag. */
export interface CameraMove {
  /** Above 1 zooms in. */
  zoom?: number;
  /** The default is the middle of the screen. */
  about?: Pair;
  dragPixels?: Pair;
}

/** The closest zoom, in elements to a pixel. */
export const MIN_SCALE = 1 / 64;
/** A plane is never drawn more than this many times as long as it is wide. */
const MAX_ASPECT_RATIO = 4;
/** Keeps a rounding error at the screen's edge from counting one more element as visible. */
const EDGE_TOLERANCE = 1e-6;
const CENTRE_DECIMALS = 3;

/** How much y's scale differs from x's, so that a very long and thin plane can still be seen. */
function stretchOf([width, height]: Pair): number {
  const aspectRatio = height / width;
  return aspectRatio / clamp(aspectRatio, 1 / MAX_ASPECT_RATIO, MAX_ASPECT_RATIO);
}

/** The scale at which the whole plane just fits on the screen. */
export function fittingScale({ screenSize, planeSize }: Viewport): number {
  const scaleForWidth = planeSize[X] / screenSize[X];
  const scaleForHeight = planeSize[Y] / stretchOf(planeSize) / screenSize[Y];
  return Math.max(scaleForWidth, scaleForHeight);
}

/** Converts between the plane and the screen. A camera never changes; a move makes a new one. */
export class Camera {
  /** Elements to a pixel. It is negative where the axis runs against the screen's. */
  readonly elementsPerPixel: Pair;

  /** `centre` is the point in the middle of the screen, and `scale` elements to a pixel along x. */
  constructor(
    readonly viewport: Viewport,
    readonly centre: Pair,
    readonly scale: number,
  ) {
    const scaleDown = scale * stretchOf(viewport.planeSize);
    this.elementsPerPixel = [scale, viewport.isFlipped ? -scaleDown : scaleDown];
  }

  /** The pixel in the middle of the screen. */
  get screenMiddle(): Pair {
    return makePair((direction) => this.viewport.screenSize[direction] / 2);
  }

  /** The elements that show. */
  get visible(): Pair<Interval> {
    const { screenSize, planeSize } = this.viewport;
    return makePair((direction) => {
      const reach = Math.abs((screenSize[direction] / 2) * this.elementsPerPixel[direction]);
      const start = Math.floor(this.centre[direction] - reach + EDGE_TOLERANCE);
      const end = Math.ceil(this.centre[direction] + reach - EDGE_TOLERANCE);
      const length = planeSize[direction];
      return { start: clamp(start, 0, length), end: clamp(end, 0, length) };
    });
  }

  /** The part of the screen that the plane covers. */
  get planeOnScreen(): ScreenBox {
    return this.boxOnScreen({ start: [0, 0], end: this.viewport.planeSize });
  }

  /** The part of the screen that lies between two points of the plane. */
  boxOnScreen(corners: { start: Pair; end: Pair }): ScreenBox {
    const one = this.toScreen(corners.start);
    const other = this.toScreen(corners.end);
    const corner = (choose: (a: number, b: number) => number): Pair =>
      makePair((direction) => {
        const pixel = choose(one[direction], other[direction]);
        return clamp(pixel, 0, this.viewport.screenSize[direction]);
      });
    return { start: corner(Math.min), end: corner(Math.max) };
  }

  /** The pixel at which a point of the plane is drawn. */
  toScreen(point: Pair): Pair {
    const middle = this.screenMiddle;
    return makePair((direction) => {
      const fromCentre = point[direction] - this.centre[direction];
      return fromCentre / this.elementsPerPixel[direction] + middle[direction];
    });
  }

  /** The point of the plane that is drawn at a pixel. */
  toPlane(pixel: Pair): Pair {
    const middle = this.screenMiddle;
    return makePair((direction) => {
      const fromMiddle = pixel[direction] - middle[direction];
      return fromMiddle * this.elementsPerPixel[direction] + this.centre[direction];
    });
  }

  /** The view's `camera` after a move. Its numbers are rounded, to keep the address short. */
  afterMove({ zoom = 1, about = this.screenMiddle, dragPixels = [0, 0] }: CameraMove): number[] {
    const fitting = fittingScale(this.viewport);
    const newScale = clamp(this.scale / zoom, Math.min(MIN_SCALE, fitting), 2 * fitting);
    const ratio = newScale / this.scale;
    const anchor = this.toPlane(about);
    const newCentre = makePair((direction) => {
      const dragged = dragPixels[direction] * this.elementsPerPixel[direction];
      const fromAnchor = this.centre[direction] - anchor[direction] - dragged;
      const position = anchor[direction] + fromAnchor * ratio;
      const last = this.viewport.planeSize[direction] - 10 ** -CENTRE_DECIMALS;
      return Number(clamp(position, 0, last).toFixed(CENTRE_DECIMALS));
    });
    return [...newCentre, Number((this.scale * ratio).toPrecision(5))];
  }
}
