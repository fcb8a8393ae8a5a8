// The core's decompressors, for bytes that are no chunk of an array, such as a page of Parquet.
import { encodeUtf8 } from "../base/text.js";
import { CoreArray } from "./core-array.js";
import { coreLimits, describeNode } from "./metadata.js";
import { SelectionPlan } from "./selection-plan.js";
import type { NodeDescription } from "./types.js";

/** Decodes the bytes as the one chunk of an array of `length` bytes. */
export function decompress(id: "zstd" | "gzip", stored: Uint8Array, length: number): Uint8Array {
  if (length === 0) return new Uint8Array();
  const shape = [length];
  const document = { zarr_format: 2, shape, chunks: shape, dtype: "|u1", compressor: { id } };
  const file = { name: ".zarray", bytes: encodeUtf8(JSON.stringify(document)) };
  const { layoutJson } = describeNode([file]) as NodeDescription;
  const array = CoreArray.fromSpec({
    layoutJson,
    customCodecs: [],
    limits: coreLimits(),
    fieldsJson: "null",
    widenFloats: false,
  });
  const plan = SelectionPlan.of(array, { selectors: [], dimensions: [] }, shape);
  try {
    const [{ projections }] = plan;
    return array.read(projections[0], stored).slice();
  } finally {
    plan.close();
  }
}
