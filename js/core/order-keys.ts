// Values as unsigned integers that sort as they do: src/compute/fold/order.rs.
import { core } from "./builds.js";
import type { DataType } from "./data-type.js";

export function orderKeyBits(dtype: DataType): number {
  return core().call((wasm) => wasm.orderKeyBits(JSON.stringify(dtype)));
}

export function valueOfOrderKey(dtype: DataType, key: bigint): number {
  return core().call((wasm) => wasm.valueOfOrderKey(JSON.stringify(dtype), key));
}
