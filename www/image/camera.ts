// Which part of the plane is on the screen.
import { clamp } from "../format.js";

export type Pair = [x: number, y: number];

export class Camera {
  /**
   * `centre` is in elements and `scale` in elements to a pixel along x. `stretch` makes y's scale differ, so that
   * a very long and thin plane can still be seen. With `flipped`, y runs upwards.
   */
  constructor(
    readonly centre: Pair,
    readonly scale: number,
    readonly size: Pair,
    readonly plane: Pair,
    readonly flipped: boolean,
  ) {}

  /** The scale at which the whole plane fits. */
  static fitting(size: Pair, plane: Pair): number {
    return Math.max(plane[0] / size[0], plane[1] / Camera.stretch(plane) / size[1]);
  }

  static stretch([width, height]: Pair): number {
    return height / width / clamp(height / width, 1 / 4, 4);
  }

  /** Elements to a pixel, negative where the axis runs against the screen's. */
  get steps(): Pair {
    return [this.scale, this.scale * Camera.stretch(this.plane) * (this.flipped ? -1 : 1)];
  }

  toScreen(point: Pair): Pair {
    return point.map(
      (at, axis) => (at - this.centre[axis]) / this.steps[axis] + this.size[axis] / 2,
    ) as Pair;
  }

  toPlane(pixel: Pair): Pair {
    return pixel.map(
      (at, axis) => (at - this.size[axis] / 2) * this.steps[axis] + this.centre[axis],
    ) as Pair;
  }

  /** The start and end of the elements that show, along x and along y. */
  get visible(): [Pair, Pair] {
    return [0, 1].map((axis) => {
      const reach = Math.abs((this.size[axis] / 2) * this.steps[axis]);
      return [
        Math.floor(this.centre[axis] - reach + 1e-6),
        Math.ceil(this.centre[axis] + reach - 1e-6),
      ].map((end) => clamp(end, 0, this.plane[axis]));
    }) as [Pair, Pair];
  }

  /** The view's `camera` after zooming by `factor` about a pixel, and then dragging by `shift` pixels. */
  moved(factor: number, [x, y]: Pair, shift: Pair = [0, 0]): number[] {
    const fitting = Camera.fitting(this.size, this.plane);
    const ratio = clamp(this.scale / factor, Math.min(1 / 64, fitting), 2 * fitting) / this.scale;
    const centre = this.toPlane([x, y]).map((at, axis) => {
      const moved = at + (this.centre[axis] - at - shift[axis] * this.steps[axis]) * ratio;
      return Number(clamp(moved, 0, this.plane[axis]).toFixed(3));
    });
    return [...centre, Number((this.scale * ratio).toPrecision(5))];
  }
}
