// Arrays whose chunks Python's imagecodecs has encoded as JPEG, JPEG 2000, JPEG XL and PNG.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { IMAGE_FORMATS, writeImages } from "../support/images.mjs";
import { chunkKeys, decodeJson, encodeJson, filesIn, refuses, values } from "../support/kit.mjs";
import { watchTasks } from "../support/workers.mjs";

const { folder, cases } = await writeImages();

const open = (name) => zarr.openArray(join(folder, name));

/** The files of an array, in a Map that a test may change. */
function storeOf(name) {
  const read = (file) => new Uint8Array(readFileSync(join(folder, name, file)));
  return new Map(filesIn(join(folder, name)).map((file) => [`/${file}`, read(file)]));
}

/** Opens a v2 array with some members of its document replaced. */
function openChanged(name, members) {
  const store = storeOf(name);
  store.set("/.zarray", encodeJson({ ...decodeJson(store.get("/.zarray")), ...members }));
  return zarr.openArray(store);
}

async function expectedValues({ name, dtype }) {
  const bytes = new Uint8Array(readFileSync(join(folder, `${name}.bin`)));
  const size = Number(/\d+/.exec(dtype)) / 8;
  const shape = [bytes.length / size];
  const store = new Map();
  // JavaScript has no float16 everywhere, so the elements are read as a plain array.
  const plain = await zarr.createArray(store, { shape, chunks: shape, dtype, codecs: [] });
  store.set("/c/0", bytes);
  return values(plain);
}

async function assertReadsAs(array, imageCase) {
  const { name, shape, dtype, tolerance } = imageCase;
  const expected = await expectedValues(imageCase);
  const actual = await values(array);
  assert.deepEqual([array.shape, array.dtype.name], [shape, dtype], name);
  const isWrong = (value, index) =>
    !Object.is(value, expected[index]) && !(Math.abs(value - expected[index]) <= tolerance);
  const index = actual.findIndex(isWrong);
  assert.equal(index, -1, `${name}[${index}] is ${actual[index]}, not ${expected[index]}`);
}

const caseNamed = (name) => cases.find((each) => each.name === name);

for (const imageCase of cases) {
  const { name, tolerance, isReferences } = imageCase;
  test(`${name} reads ${tolerance ? `to within ${tolerance}` : "exactly"}`, async () => {
    await assertReadsAs(await open(isReferences ? `${name}.json` : name), imageCase);
  });
}

const DAMAGED_CASES = [
  ...IMAGE_FORMATS.flatMap((format) => [`${format}-grey-8-v2`, `${format}-rgb-16-v2`]),
  "jpeg-lossy-420-8-v2",
  "jpeg-lossy-420-12-v2",
  "jpeg-lossy-grey-alpha-8-v2",
  "jpeg-header",
  "jpeg-progressive",
  "jpeg-tables",
  "jpeg2k-codestream-v2",
  "jpeg2k-lossy-rgb-8-v2",
  "jpegxl-container-v2",
  "jpegxl-frames-v2",
  "jpegxl-lossy-rgb-8-v2",
];

for (const name of DAMAGED_CASES) {
  test(`${name} is corrupt wherever a chunk is cut short`, async () => {
    const store = storeOf(name);
    const [key] = chunkKeys(store);
    const whole = store.get(key);
    const array = await zarr.openArray(store);
    const step = Math.ceil(whole.length / 60);
    for (let length = whole.length - 1; length > 0; length -= step) {
      store.set(key, whole.slice(0, length));
      await refuses(array.get(), "CORRUPT_CHUNK", /0: imagecodecs_/);
    }
    store.set(key, encodeJson("This is no image, but it is long enough to start like one."));
    await refuses(array.get(), "CORRUPT_CHUNK");
    store.set(key, whole);
    await assertReadsAs(array, caseNamed(name));
  });

  test(`${name} with a changed byte is refused or keeps its shape, and the decoder recovers`, async () => {
    const store = storeOf(name);
    const [key] = chunkKeys(store);
    const whole = store.get(key);
    const array = await zarr.openArray(store);
    // Every byte of the headers, and then a sample.
    for (let index = 0; index < whole.length; index += index < 150 ? 1 : 97) {
      store.set(key, whole.with(index, whole[index] ^ (1 << (index % 8))));
      const outcome = await array.get().catch((error) => error);
      if (outcome instanceof Error) assert.match(outcome.code, /CORRUPT_CHUNK|UNSUPPORTED/);
      // Only PNG has checksums.
      else if (name.startsWith("png")) assert.fail(`byte ${index} was not checked`);
      else assert.deepEqual(outcome.shape, array.shape);
    }
    store.set(key, whole);
    await assertReadsAs(array, caseNamed(name));
  });
}

test("a JPEG image that ends properly but has lost coded data is corrupt, not grey", async () => {
  for (const name of DAMAGED_CASES.filter((each) => /^jpeg-.*v2/.test(each))) {
    const store = storeOf(name);
    const [key] = chunkKeys(store);
    const whole = store.get(key);
    store.set(key, Uint8Array.of(...whole.slice(0, -100), ...whole.slice(-2)));
    await refuses((await zarr.openArray(store)).get(), "CORRUPT_CHUNK");
  }
});

for (const format of IMAGE_FORMATS) {
  test(`${format}: an image of another shape or type than the chunk is corrupt`, async () => {
    const name = `${format}-grey-16-v2`;
    for (const shape of [
      [45, 37],
      [37, 44],
      [74, 45],
    ]) {
      const array = await openChanged(name, { shape, chunks: shape });
      await refuses(array.get(), "CORRUPT_CHUNK", /image of shape .*37, 45.* where the chunk has/);
    }
    for (const dtype of ["|u1", "<f2"]) {
      const array = await openChanged(name, { dtype });
      await refuses(array.get(), "CORRUPT_CHUNK", /image of uint16 where the chunk has/);
    }
  });

  test(`${format}: writing is refused, and nothing is stored`, async () => {
    const codec = `imagecodecs_${format}`;
    const message = new RegExp(`${codec}.* can be read but not written`);
    const store = storeOf(`${format}-grey-8-v3`);
    await refuses((await zarr.openArray(store)).set([0, 0], 1), "UNSUPPORTED", message);
    assert.deepEqual(store, storeOf(`${format}-grey-8-v3`));
    const empty = new Map();
    for (const options of [{ codecs: [codec] }, { compressor: codec, zarrFormat: 2 }]) {
      const creation = zarr.createArray(empty, { shape: [8, 8], dtype: "uint8", ...options });
      await refuses(creation, "UNSUPPORTED", message);
    }
    assert.equal(empty.size, 0);
  });

  test(`${format}: a copy keeps the stored images, or else takes another compressor`, async () => {
    for (const label of ["rgb-16-v2", "rgb-16-v3", "shards", "filter", "big-endian"]) {
      const name = `${format}-${label}`;
      const source = await open(name);
      const original = storeOf(name);
      const asStored = new Map();
      await assertReadsAs(await zarr.copy(source, asStored), caseNamed(name));
      for (const key of chunkKeys(original)) assert.deepEqual(asStored.get(key), original.get(key));

      const otherFormat = { zarrFormat: source.zarrFormat === 2 ? 3 : 2 };
      const rechunked = { chunks: source.shape };
      for (const options of [otherFormat, rechunked, { compressor: "gzip" }]) {
        const copy = await zarr.copy(source, new Map(), options);
        assert.doesNotMatch(JSON.stringify(copy.metadata), /imagecodecs/);
        await assertReadsAs(copy, caseNamed(name));
      }
    }
  });

  test(`${format}: workers decode it`, async (t) => {
    const { answered } = watchTasks(t);
    const name = `${format}-large`;
    await assertReadsAs(await open(name), caseNamed(name));
    const reads = answered.filter(({ task }) => task.array.pluginCodecs.length > 0);
    assert.ok(reads.length > 0 && reads.every(({ reply }) => !reply.error));
  });
}

test("a header that claims a huge image is refused for its shape, not for lack of memory", async () => {
  const claims = {
    // The frame's height and width follow its marker, its length and its precision.
    "jpeg-lossy-grey-8-v2": (chunk) => {
      const frame = chunk.indexOf("ffc0", 0, "hex");
      chunk.writeUInt32BE(0x7000_7000, frame + 5);
    },
    "jpeg2k-codestream-v2": (chunk) => chunk.fill("00007000", 8, 16, "hex"),
  };
  for (const [name, enlarge] of Object.entries(claims)) {
    const store = storeOf(name);
    enlarge(Buffer.from(store.get(chunkKeys(store)[0]).buffer));
    await refuses((await zarr.openArray(store)).get(), "CORRUPT_CHUNK", /shape \[28672, 28672/);
  }
});

test("an animation with more or fewer frames than the chunk is corrupt", async () => {
  for (const [frames, message] of [
    [4, /more frames/],
    [6, /fewer frames/],
  ]) {
    const shape = [frames, 37, 45];
    const array = await openChanged("jpegxl-frames-v2", { shape, chunks: shape });
    await refuses(array.get(), "CORRUPT_CHUNK", message);
  }
});

test("valid images that cannot be decoded exactly are unsupported", async () => {
  for (const [name, message] of [
    ["jpeg2k-26-bits", /a sample of 26 bits is not supported/],
    ["jpeg2k-skipres", /"skipres" is not supported/],
    ["jpeg-rgba", /colorspace_data \w*RGBA is not supported/],
  ]) {
    await refuses((await open(name)).get(), "UNSUPPORTED", message);
  }
  const store = storeOf("jpeg2k-grey-8-v2");
  store.set("/0.0", readFileSync(join(folder, "high-throughput.j2k")));
  await refuses((await zarr.openArray(store)).get(), "UNSUPPORTED", /high-throughput/);
});

test("settings and chains that make no sense are invalid metadata", async () => {
  const compressor = { id: "imagecodecs_jpeg", tables: "not base64!" };
  const array = await openChanged("jpeg-tables", { compressor });
  await refuses(array.get(), "INVALID_METADATA", /"tables" must be base64/);
  const afterCompressor = openChanged("png-grey-8-v2", { filters: [{ id: "zlib" }] });
  await refuses(afterCompressor, "INVALID_METADATA", /imagecodecs_png: cannot follow/);
});

// This is the last test, because a codec cannot be unregistered.
test("a pyramid of an array of images is written with a codec that can be", async () => {
  const imageCase = cases.find(({ name, shape }) => name.startsWith("png") && shape.length === 2);
  const source = await open(imageCase.name);
  for (const convention of ["ome", "geozarr"]) {
    const options = { convention, levels: 2, method: "first" };
    const { levels } = await zarr.pyramid(source, new Map(), options);
    await assertReadsAs(levels[0].array, imageCase);
    const thinned = source.view([zarr.slice(null, null, 2), zarr.slice(null, null, 2)]);
    assert.deepEqual(await values(levels[1].array), await values(thinned));
  }
});

test("a registered codec replaces an image codec, and can write", async () => {
  const invert = (bytes) => bytes.map((byte) => ~byte);
  zarr.registerCodec("imagecodecs_png", { decode: invert, encode: invert });
  const store = new Map();
  const options = { shape: [2], dtype: "uint8", compressor: "imagecodecs_png", zarrFormat: 2 };
  const array = await zarr.createArray(store, options);
  await array.set(null, [1, 2]);
  assert.deepEqual([...store.get("/0")], [254, 253]);
  assert.deepEqual(await values(array), [1, 2]);
});
