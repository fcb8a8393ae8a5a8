// Uses @zarrita/ndarray, which is built on zarrita's internal exports, and prints what it reads.
import { get, set } from "@zarrita/ndarray";
import * as zarr from "zarrita";

const layout = { shape: [3, 3], chunk_shape: [2, 2], data_type: "int32", fill_value: 0 };
const array = await zarr.create(zarr.root(), layout);
const data = Int32Array.of(1, 2, 3, 4, 5, 6, 7, 8, 9);
await zarr.set(array, null, { data, shape: [3, 3], stride: [3, 1] });
const whole = await get(array);
await set(array, [zarr.slice(2), zarr.slice(2)], whole.lo(1, 1).transpose(1, 0));
console.log(JSON.stringify([await get(array, [0, 1]), [...(await get(array)).data]]));
