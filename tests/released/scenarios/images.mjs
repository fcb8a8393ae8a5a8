// Copies of an OME-Zarr image to the other format, stopped part of the way. Release 0.1.0 did not
// convert the image's attributes, so its record of each differs from today's.
import assert from "node:assert/strict";
import { gridValues, isDataChunk, recordingStore, valuesOf } from "./common.mjs";

/** The side of each level. */
const SIDES = [8, 4];
const CHUNKS_BEFORE_STOP = 6;

const levelValues = (side) => gridValues(side, side, (row, column) => row * side + column);

function omeAttributes(zarrFormat) {
  const axes = ["y", "x"].map((name) => ({ name, type: "space" }));
  const datasets = SIDES.map((_, level) => ({
    path: String(level),
    coordinateTransformations: [{ type: "scale", scale: [2 ** level, 2 ** level] }],
  }));
  if (zarrFormat === 2) return { multiscales: [{ version: "0.4", axes, datasets }] };
  return { ome: { version: "0.5", multiscales: [{ axes, datasets }] } };
}

async function createSource(zarr, zarrFormat) {
  const store = new Map();
  const group = await zarr.createGroup(store, { zarrFormat, attrs: omeAttributes(zarrFormat) });
  for (const [level, side] of SIDES.entries()) {
    const array = await group.createArray(String(level), {
      shape: [side, side],
      chunks: [2, 2],
      dtype: "uint16",
      ...(zarrFormat === 3 && { dimensionNames: ["y", "x"] }),
    });
    await array.set(null, levelValues(side));
  }
  return store;
}

export function convertImage(zarr, { source, sourceFormat }, target, options) {
  return zarr.copy(source, target, { zarrFormat: sourceFormat === 2 ? 3 : 2, ...options });
}

export async function checkConvertedImage(zarr, { sourceFormat }, target) {
  const { group, levels } = await zarr.openMultiscale(target);
  const version = sourceFormat === 2 ? group.attrs.ome.version : group.attrs.multiscales[0].version;
  assert.equal(version, sourceFormat === 2 ? "0.5" : "0.4");
  for (const [level, side] of SIDES.entries()) {
    assert.deepEqual(await valuesOf(levels[level].array), levelValues(side));
  }
}

/** The fixture `images`. */
export async function recordImages(zarr) {
  const conversions = [];
  for (const sourceFormat of [2, 3]) {
    const conversion = { source: await createSource(zarr, sourceFormat), sourceFormat };
    const target = new Map();
    let written = 0;
    const stopping = recordingStore(target, (key) => {
      if (!isDataChunk(key)) return;
      if (written === CHUNKS_BEFORE_STOP) throw new Error("the copy stops here");
      written += 1;
    });
    await assert.rejects(convertImage(zarr, conversion, stopping), /the copy stops here/);
    conversions.push({ ...conversion, target });
  }
  return conversions;
}
