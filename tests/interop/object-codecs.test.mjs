// Arrays whose chunks numcodecs has encoded with json2, categorize and vlen-array.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { refuses, runPython, tempFolder, values } from "../support/kit.mjs";

const folder = tempFolder();
// zarr-python 3 does not store objects with these codecs, so the chunks are cut by hand.
const expected = await runPython(
  `
  import itertools, os
  from numcodecs import JSON, Categorize, VLenArray, Zlib

  def store(name, data, chunks, codec, order="C", fill=None):
      os.mkdir(f"{path}/{name}")
      document = {"zarr_format": 2, "shape": data.shape, "chunks": chunks, "order": order,
                  "dtype": data.dtype.str, "fill_value": fill, "filters": [codec.get_config()],
                  "compressor": Zlib().get_config()}
      json.dump(document, open(f"{path}/{name}/.zarray", "w"))
      for place in itertools.product(*(range(-(-n // c)) for n, c in zip(data.shape, chunks))):
          part = data[(*(slice(i * c, (i + 1) * c) for i, c in zip(place, chunks)), ...)]
          chunk = np.zeros(chunks, data.dtype, order=order)
          if data.dtype == object:
              chunk[...] = fill
          chunk[(*map(slice, part.shape), ...)] = part
          key = ".".join(map(str, place)) or "0"
          open(f"{path}/{name}/{key}", "wb").write(Zlib().encode(codec.encode(chunk)))
      return name, data.ravel().tolist()

  labels = ["oak", 'é "\\U0001f30d"', "NaN", "elm"]
  words = np.array([*labels, "", *labels[::-1]], object).reshape(3, 3)
  ragged = np.array([np.arange(n, dtype="<i4") - 1 for n in (2, 0, 3)], object)
  store("ragged", ragged, [2], VLenArray("<i4"), fill=0)
  store("mixed", np.array(["a", {"b": 1}], object), [2], JSON())
  print(json.dumps(dict([
      store("json", words, [2, 2], JSON()),
      store("json-zero-fill", words, [2, 2], JSON(ensure_ascii=False, indent=2), fill=0),
      store("json-utf16", words, [2, 2], JSON(encoding="utf-16", ensure_ascii=False)),
      store("json-fortran", words, [2, 3], JSON(), order="F"),
      store("json-scalar", np.array("oak", object), [], JSON()),
      store("json-fixed", words.astype("<U6"), [2, 2], JSON()),
      store("json-numbers", np.arange(-4, 5, dtype=">i2").reshape(3, 3), [2, 2], JSON()),
      store("categories", words, [2, 2], Categorize(labels, object)),
      store("categories-fortran", words, [2, 3], Categorize(labels, object, ">u2"), order="F"),
      store("categories-fixed", words.astype("<U6"), [2, 2], Categorize(labels, "<U6")),
  ])))`,
  folder,
);

const open = (name) => zarr.openArray(join(folder, name));
const numbersIn = (bytes) => [...new Int32Array(bytes.slice().buffer)];
const RAGGED = [[-1, 0], [], [-1, 0, 1]];

test("json2 and categorize give the elements that numcodecs encoded", async () => {
  for (const [name, elements] of Object.entries(expected)) {
    assert.deepEqual(await values(await open(name), "..."), elements, name);
  }
  assert.equal(await (await open("json")).get([2, 2]), "oak");
});

test("they are read-only, and zarr-python reads a copy that is encoded anew", async () => {
  const out = tempFolder();
  for (const [name, elements] of Object.entries(expected)) {
    const array = await open(name);
    await refuses(array.set(null, elements[0]), "UNSUPPORTED", /read but not written/);
    assert.deepEqual(await values(await zarr.copy(array, new Map()), "..."), elements, name);
    await zarr.copy(array, join(out, `${name}.3`), { zarrFormat: 3 });
    await zarr.copy(array, join(out, `${name}.2`), { compressor: "zstd" });
  }
  const read = await runPython(
    `
    import os
    print(json.dumps({name: np.asarray(zarr.open_array(f"{path}/{name}")[...]).ravel().tolist()
                      for name in os.listdir(path)}))`,
    out,
  );
  for (const [name, elements] of Object.entries(expected)) {
    assert.deepEqual([read[`${name}.2`], read[`${name}.3`]], [elements, elements], name);
  }
  const options = { shape: [1], dtype: "string", zarrFormat: 2, filters: ["json2"] };
  await refuses(zarr.createArray(new Map(), options), "UNSUPPORTED", /json2.*not written/);
});

test("other objects, damaged chunks and chunks that grow too large are refused", async (t) => {
  await refuses((await open("mixed")).get(), "UNSUPPORTED", /element 1 is not a string/);
  const read = async (filter, chunk) => {
    const document = { zarr_format: 2, shape: [2], chunks: [2], dtype: "|O", filters: [filter] };
    const store = new Map([["/.zarray", Buffer.from(JSON.stringify(document))]]);
    return (await zarr.openArray(store.set("/0", Buffer.from(chunk)))).get();
  };
  for (const chunk of ["", "{}", '["a","|O",[1]]', '["a","|O",[2]]', '["a","b","|O",[2,1]]']) {
    await refuses(read({ id: "json2" }, chunk), "CORRUPT_CHUNK");
  }
  await refuses(read({ id: "json2" }, '[1,2,"<i4",[2]]'), "CORRUPT_CHUNK", /not that of the array/);
  const latin1 = { id: "json2", encoding: "latin-1" };
  await refuses(read(latin1, '["é","b","|O",[2]]'), "UNSUPPORTED", /latin-1/);

  const categorize = { id: "categorize", labels: ["x".repeat(600)], dtype: "|O", astype: "|u1" };
  await refuses(read(categorize, [1, 2]), "CORRUPT_CHUNK", /holds 2, but there are 1 labels/);
  await refuses(read(categorize, [1]), "CORRUPT_CHUNK", /2 elements/);
  t.after(() => zarr.configure({ limits: { maxChunkBytes: "1GB" } }));
  zarr.configure({ limits: { maxChunkBytes: 1000 } });
  await refuses(read(categorize, [1, 1]), "LIMIT_EXCEEDED", /maxChunkBytes/);
});

test("vlen-array gives the bytes of each array, and a v2 copy is still one to numcodecs", async () => {
  const array = await open("ragged");
  assert.equal(array.dtype.name, "bytes");
  assert.deepEqual((await values(array)).map(numbersIn), RAGGED);

  const out = join(tempFolder(), "copy");
  const copy = await zarr.rechunk(array, out, { chunks: [3] });
  await copy.set([1], new Uint8Array(Int32Array.of(7).buffer));
  await refuses(copy.set([1], Uint8Array.of(7)), "INVALID_VALUE", /numbers of 4 bytes/);
  const read = await runPython(
    `
    document = json.load(open(f"{path}/.zarray"))
    chunk = open(f"{path}/0", "rb").read()
    for config in [document["compressor"], *document["filters"]]:
        chunk = numcodecs.get_codec(config).decode(chunk)
    print(json.dumps([element.tolist() for element in chunk]))`,
    out,
  );
  assert.deepEqual(read, RAGGED.with(1, [7]));
});

test("a copy of vlen-array to v3 is refused, unless it asks for plain bytes", async () => {
  const array = await open("ragged");
  await refuses(zarr.copy(array, new Map(), { zarrFormat: 3 }), "UNSUPPORTED", /no vlen-array/);
  const plain = await zarr.copy(array, new Map(), { zarrFormat: 3, filters: [] });
  assert.deepEqual((await values(plain)).map(numbersIn), RAGGED);
});
