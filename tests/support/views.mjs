// Random views, each beside a naive model: its shape and, for every element, the value and the chunk it is in.
import * as zarr from "zarr-wasm";
import { count, spyStore } from "./kit.mjs";
import { everyPoint, resolve, toSelection } from "./model.mjs";
import { randomLayout, randomSelection } from "./random.mjs";

export const sizeOf = (shape) => shape.reduce((a, b) => a * b, 1);
export const flatten = (point, shape) =>
  point.reduce((flat, at, axis) => flat * shape[axis] + at, 0);

async function randomArray(random, store, layout) {
  const path = `a${store.map.size}`;
  const array = await zarr.createArray(store, {
    ...layout,
    path,
    dtype: "int32",
    fillValue: -random.int(1, 3),
  });
  const [first, objects] = [store.map.size * 100_000, array.shards ?? array.chunks];
  const keyOf = (point) => point.map((at, axis) => Math.floor(at / objects[axis]));
  const isAbsent = (point) => keyOf(point).reduce((a, b) => a + b, first / 100_000) % 5 === 0;
  const cells = everyPoint(array.shape).map((point, at) => ({
    value: isAbsent(point) ? array.fillValue : first + at,
    key: `${path} ${keyOf(point)}`,
  }));
  await array.set(
    null,
    count(cells.length).map((at) => cells[at].value),
  );
  return { view: array, shape: array.shape, cells };
}

export function select({ view, shape, cells }, entries) {
  const chosen = resolve(entries, shape);
  return {
    view: view.view(toSelection(entries)),
    shape: chosen.shape,
    cells: chosen.points.map((point) => cells[flatten(point, shape)]),
  };
}

function randomShape(random, size) {
  const shape = [];
  for (let rest = size; rest > 1 || random.chance(0.2); rest /= shape.at(-1))
    shape.push(
      shape.length > 2
        ? rest
        : random.pick(Array.from(count(rest), (at) => at + 1).filter((n) => rest % n === 0)),
    );
  return shape;
}

const STEPS = {
  select: (random, model) => select(model, randomSelection(random, model.shape)),
  slice: (random, model) =>
    select(
      model,
      model.shape.map((length) => ({
        slice: random.pick([
          [random.int(0, length >> 1), null, random.int(1, 2)],
          [null, null, -1],
        ]),
      })),
    ),
  transpose(random, { view, shape, cells }) {
    const order = shape
      .map((_, axis) => [random.int(0, 99), axis])
      .sort((a, b) => a[0] - b[0])
      .map(([, axis]) => axis);
    const turned = order.map((axis) => shape[axis]);
    const beneath = (point) => shape.map((_, axis) => point[order.indexOf(axis)]);
    return {
      view: view.transpose(order),
      shape: turned,
      cells: everyPoint(turned).map((point) => cells[flatten(beneath(point), shape)]),
    };
  },
  reshape(random, { view, cells }) {
    const shape = randomShape(random, cells.length);
    return { view: view.reshape(shape), shape, cells };
  },
  async concat(random, first, store) {
    if (first.shape.length === 0) return first;
    const axis = random.int(0, first.shape.length - 1);
    const layout = {
      ...randomLayout(random, first.shape.length),
      shape: first.shape.with(axis, random.int(0, 5)),
    };
    const parts = [first, await randomArray(random, store, layout)];
    if (random.chance(0.5)) parts.reverse();
    const [edge, shape] = [
      parts[0].shape[axis],
      first.shape.with(axis, first.shape[axis] + layout.shape[axis]),
    ];
    const cell = (point) => {
      const { cells, shape: own } = parts[Number(point[axis] >= edge)];
      return cells[
        flatten(point.with(axis, point[axis] >= edge ? point[axis] - edge : point[axis]), own)
      ];
    };
    return {
      view: zarr.concat(
        parts.map(({ view }) => view),
        axis,
      ),
      shape,
      cells: everyPoint(shape).map(cell),
    };
  },
};

/** `layout` replaces the first array's random one. */
export async function randomView(
  random,
  { steps = Object.keys(STEPS), most = 4, layout = randomLayout(random) } = {},
) {
  const store = spyStore();
  let model = await randomArray(random, store, layout);
  for (let step = random.int(1, most); step > 0 && model.cells.length > 0; step--)
    model = await STEPS[random.pick(steps)](random, model, store);
  store.log.length = 0;
  return { ...model, store };
}
