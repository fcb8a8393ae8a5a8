// Random views, each beside a naive model of it.
//
// A model is `{ view, shape, cells }`. `cells` has a `{ value, key }` for every element in C order,
// where `key` names the array and the stored object that hold it, as in "a0 1,2".
import * as zarr from "zarr-wasm";
import { sizeOf, spyStore } from "./kit.mjs";
import { everyPoint, resolve, toSelection } from "./model.mjs";
import { randomAxisOrder, randomLayout, randomSelection } from "./random.mjs";

export { sizeOf };

/** The arrays of one store start their values this far apart, so that no two share a value. */
const VALUES_PER_ARRAY = 100_000;

/** One stored object in this many is left absent. */
const ABSENT_PERIOD = 5;

/** The position of a point in C order. */
export const flatten = (point, shape) =>
  point.reduce((position, index, axis) => position * shape[axis] + index, 0);

/** Adds an array of distinct values, with some objects absent, to a spy store. */
async function randomArray(random, store, layout) {
  const path = `a${store.map.size}`;
  const array = await zarr.createArray(store, {
    ...layout,
    path,
    dtype: "int32",
    fillValue: -random.int(1, 3),
  });
  const arrayNumber = store.map.size;
  const objectShape = array.shards ?? array.chunks;
  const cells = everyPoint(array.shape).map((point, position) => {
    const objectCoords = point.map((index, axis) => Math.floor(index / objectShape[axis]));
    const coordSum = objectCoords.reduce((sum, index) => sum + index, 0);
    const isAbsent = (arrayNumber + coordSum) % ABSENT_PERIOD === 0;
    return {
      value: isAbsent ? array.fillValue : arrayNumber * VALUES_PER_ARRAY + position,
      key: `${path} ${objectCoords}`,
    };
  });
  const data = Int32Array.from(cells, ({ value }) => value);
  await array.set(null, data);
  return { view: array, shape: array.shape, cells };
}

/** The model of a selection from another model. */
export function select({ view, shape, cells }, entries) {
  const selected = resolve(entries, shape);
  return {
    view: view.view(toSelection(entries)),
    shape: selected.shape,
    cells: selected.points.map((point) => cells[flatten(point, shape)]),
  };
}

function divisorsOf(number) {
  const candidates = Array.from({ length: number }, (_, index) => index + 1);
  return candidates.filter((candidate) => number % candidate === 0);
}

/** A shape of `size` elements, which may have axes of length 1. The fourth takes what is left. */
function randomShape(random, size) {
  const shape = [];
  let remaining = size;
  while (remaining > 1 || random.chance(0.2)) {
    const length = shape.length > 2 ? remaining : random.pick(divisorsOf(remaining));
    shape.push(length);
    remaining /= length;
  }
  return shape;
}

/** The model of two models joined along an axis. */
function concatenate(first, second, axis) {
  const seam = first.shape[axis];
  const shape = first.shape.with(axis, seam + second.shape[axis]);
  const cells = everyPoint(shape).map((point) => {
    if (point[axis] < seam) return first.cells[flatten(point, first.shape)];
    return second.cells[flatten(point.with(axis, point[axis] - seam), second.shape)];
  });
  return { view: zarr.concat([first.view, second.view], axis), shape, cells };
}

/** The ways to make a model from another. Each takes the generator, the model and its store. */
const STEPS = {
  select: (random, model) => select(model, randomSelection(random, model.shape)),

  slice(random, model) {
    const entries = model.shape.map((length) => {
      const forwards = [random.int(0, length >> 1), null, random.int(1, 2)];
      const reversed = [null, null, -1];
      return { slice: random.pick([forwards, reversed]) };
    });
    return select(model, entries);
  },

  transpose(random, { view, shape, cells }) {
    const order = randomAxisOrder(random, shape.length);
    const transposedShape = order.map((axis) => shape[axis]);
    const toSourcePoint = (point) => shape.map((_, axis) => point[order.indexOf(axis)]);
    const sourcePoints = everyPoint(transposedShape).map(toSourcePoint);
    return {
      view: view.transpose(order),
      shape: transposedShape,
      cells: sourcePoints.map((point) => cells[flatten(point, shape)]),
    };
  },

  reshape(random, { view, cells }) {
    const shape = randomShape(random, cells.length);
    return { view: view.reshape(shape), shape, cells };
  },

  async concat(random, model, store) {
    const rank = model.shape.length;
    if (rank === 0) return model;
    const axis = random.int(0, rank - 1);
    const layout = {
      ...randomLayout(random, rank),
      shape: model.shape.with(axis, random.int(0, 5)),
    };
    const added = await randomArray(random, store, layout);
    return random.chance(0.5) ? concatenate(added, model, axis) : concatenate(model, added, axis);
  },
};

/**
 * The model of a random chain of views, with the spy `store` beneath it, whose log is empty.
 * `steps` names the kinds of view to draw from, and `maxSteps` bounds the length of the chain.
 * `layout` replaces the first array's random one.
 */
export async function randomView(
  random,
  { steps = Object.keys(STEPS), maxSteps = 4, layout = randomLayout(random) } = {},
) {
  const store = spyStore();
  let model = await randomArray(random, store, layout);
  const stepCount = random.int(1, maxSteps);
  for (let step = 0; step < stepCount && model.cells.length > 0; step++) {
    model = await STEPS[random.pick(steps)](random, model, store);
  }
  store.log.length = 0;
  return { ...model, store };
}
