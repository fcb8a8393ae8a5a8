// Arrays whose chunks a function makes, so that views and copies treat them like any other.
import { bytesOf } from "../base/bytes.js";
import { encodeUtf8 } from "../base/text.js";
import { describeDtype } from "../core/metadata.js";
import { modelOfMetadata } from "../model/array-model.js";
import {
  type Axis,
  arrayExpression,
  type Expression,
  lazyExpression,
} from "../model/expression.js";
import { Location } from "../storage/location.js";
import { metadataOf, type NodeMetadata, neverStored } from "../storage/node.js";
import { plainVariable, type VariableData } from "./dataset-data.js";

export const GENERATED_CHUNK_BYTES = 256 << 10;

/** `metadata` must have no codecs, since `chunkAt` gives the elements as they are. */
export function generatedArray(
  metadata: NodeMetadata,
  chunkAt: (chunkCoords: number[]) => Uint8Array,
): Expression {
  const get = (key: string): Uint8Array | undefined => {
    const chunkCoords = modelOfMetadata(metadata).stored.coreArray.chunkCoords(key.slice(1));
    return chunkCoords && chunkAt(chunkCoords);
  };
  const location = new Location({ get });
  return arrayExpression({ location, metadata: neverStored(metadata), options: {} });
}

/** Its metadata is spelled out, so that a reader does not have to load the full build for it. */
function countingArray(length: number): Expression {
  const chunkLength = Math.min(length || 1, GENERATED_CHUNK_BYTES / 8);
  const document = { zarr_format: 2, shape: [length], chunks: [chunkLength], dtype: "<i8" };
  const metadata = metadataOf([{ name: ".zarray", bytes: encodeUtf8(JSON.stringify(document)) }]);
  return generatedArray(metadata, ([chunk]) => {
    // Writing the two halves of each is far quicker than making bigints.
    const halves = new Uint32Array(2 * chunkLength);
    for (let index = 0; index < chunkLength; index++) {
      const position = chunk * chunkLength + index;
      halves[2 * index] = position;
      halves[2 * index + 1] = position / 2 ** 32;
    }
    return bytesOf(halves);
  });
}

/** The coordinate 0, 1, 2, ... along one axis. */
export function positionsAlong(axis: Axis): VariableData {
  const dtype = describeDtype("int64", 3);
  const expression = lazyExpression([axis], async () => countingArray(axis.length));
  return { ...plainVariable({ expression, dtype }), isCoord: true, isComputed: true };
}
