import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { filesIn, runPython, tempFolder } from "../support/kit.mjs";

const HEADER = [
  ["cdp_x", "<i4"],
  ["cdp_y", "<i4"],
  ["elevation", "<f2"],
  ["some_scalar", "<f2"],
];
const header = (...numbers) => Object.fromEntries(HEADER.map(([name], at) => [name, numbers[at]]));

for (const [zarrFormat, fill] of [
  [2, [0, 0, 0, 0]],
  [2, [11, 22, -33, 44]],
  [3, [11, 22, -33, 44]],
]) {
  test(`seismic headers and traces, v${zarrFormat} with fill ${fill}`, async () => {
    const folder = tempFolder();
    const group = await zarr.createGroup(folder, { zarrFormat });
    const common = {
      separator: "/",
      compressor: { id: "blosc", cname: "zstd", clevel: 5, shuffle: 1 },
    };
    const headers = await group.createArray("headers", {
      shape: [4, 4],
      chunks: [2, 2],
      dtype: HEADER,
      fillValue: header(...fill),
      ...common,
    });
    const traces = await group.createArray("traces", {
      shape: [4, 4, 2],
      chunks: [2, 2, 2],
      dtype: "float32",
      fillValue: Number.NaN,
      ...common,
    });
    const diagonal = zarr.mask(
      Array.from({ length: 16 }, (_, at) => at % 5 === 0),
      [4, 4],
    );
    await headers.set(
      diagonal,
      [1, 2, 3, 4].map((n) => header(n, -n, n / 2, 7)),
    );
    await traces.set(diagonal, [1, 2, 3, 4, 5, 6, 7, 8]);
    const region = [zarr.slice(0, 1), zarr.slice(1, 3)];
    await headers.set(region, header(9, 9, 9, 9));
    await traces.set(region, [0.5, 1.5]);
    await headers.set([3, 3], -1, { fields: "elevation" });

    const chunks = filesIn(folder)
      .filter((name) => /\d$/.test(name))
      .map((name) => name.replace("/c/", "/"));
    assert.deepEqual(chunks, [
      "headers/0/0",
      "headers/0/1",
      "headers/1/1",
      "traces/0/0/0",
      "traces/0/1/0",
      "traces/1/1/0",
    ]);
    if (zarrFormat === 3) assert.equal(headers.metadata.data_type.name, "struct");
    await runPython(
      `
      group = zarr.open_group(path)
      dtype = np.dtype([tuple(field) for field in ${JSON.stringify(HEADER)}])
      headers = np.full((4, 4), np.array((${fill}), dtype))
      traces = np.full((4, 4, 2), np.nan, "f4")
      headers[np.eye(4, dtype=bool)] = np.array([(n, -n, n / 2, 7) for n in (1, 2, 3, 4)], dtype)
      traces[np.eye(4, dtype=bool)] = np.arange(1, 9).reshape(4, 2)
      headers[0:1, 1:3] = (9, 9, 9, 9)
      traces[0:1, 1:3] = [0.5, 1.5]
      headers["elevation"][3, 3] = -1
      assert group["headers"].dtype == dtype and group["headers"].fill_value.item() == (${fill})
      np.testing.assert_array_equal(group["headers"][:], headers)
      np.testing.assert_array_equal(group["traces"][:], traces)`,
      folder,
    );
  });
}

test("defaults are zarr-python's", async () => {
  const requests = [2, 3].flatMap((zarrFormat) =>
    [
      [[10], "int8"],
      [[1000, 2000], "<f4"],
      [[365, 720, 1440], "<f8"],
      [[0, 5], "bool"],
      [[], "complex64"],
      [[9], "<M8[s]"],
      [[9], "str"],
      [[9], "<U3"],
    ].map(([shape, dtype]) => ({ shape, dtype, zarrFormat })),
  );
  const expected = await runPython(`
    made = [zarr.create_array({}, shape=r["shape"], dtype=r["dtype"], zarr_format=r["zarrFormat"])
            for r in ${JSON.stringify(requests)}]
    prototype = zarr.core.buffer.default_buffer_prototype()
    print(json.dumps([next(iter(a.metadata.to_buffer_dict(prototype).values())).to_bytes().decode()
        for a in made]))`);
  for (const [at, request] of requests.entries()) {
    const store = new Map();
    await zarr.createArray(store, request);
    const { storage_transformers, ...theirs } = JSON.parse(expected[at]);
    assert.deepEqual(
      JSON.parse(Buffer.from(store.get("/zarr.json") ?? store.get("/.zarray"))),
      theirs,
    );
  }
});

test("lossy filters store the bytes that numcodecs stores", async () => {
  const folder = tempFolder();
  const filters = [
    { id: "quantize", digits: 2, dtype: "<f4" },
    { id: "bitround", keepbits: 5 },
    { id: "delta", dtype: "<f4" },
    { id: "fixedscaleoffset", scale: 7.3, offset: 0.1, dtype: "<f4", astype: "<i2" },
  ];
  const data = Float32Array.from({ length: 1000 }, (_, at) => 300 * Math.sin(at));
  for (const filter of [...filters, null]) {
    const options = {
      shape: [1000],
      dtype: "float32",
      filters: [filter],
      compressor: null,
      zarrFormat: 2,
    };
    await (await zarr.createArray(join(folder, filter?.id ?? "plain"), options)).set(null, data);
  }
  const expected = await runPython(
    `print(json.dumps([
      numcodecs.get_codec(f).encode(np.fromfile(path + "/plain/0", "<f4")).tobytes().hex()
      for f in ${JSON.stringify(filters)}]))`,
    folder,
  );
  assert.deepEqual(
    filters.map(({ id }) => readFileSync(join(folder, id, "0"), "hex")),
    expected,
  );
});

test("output is within 10% of zarr-python's size", async () => {
  const folder = tempFolder();
  const compressors = [
    ...[1, 3, 9].map((level) => ({ id: "zstd", level })),
    ...[1, 6].map((level) => ({ id: "gzip", level })),
    { id: "lz4" },
    ...["blosclz", "lz4", "zlib", "zstd"].flatMap((cname) =>
      [0, 1, 2].map((shuffle) => ({ id: "blosc", cname, clevel: 5, shuffle })),
    ),
  ];
  const sizes = await runPython(
    `
    sys.path.insert(0, "bench")
    import make_workloads as w
    rng = np.random.default_rng(0)
    sizes = {}
    for make, part in ((w.field, np.s_[:8, :180, :180]),
                       (w.image, np.s_[:1, :512, :512]),
                       (w.labels, np.s_[:64, :64, :64])):
        data = np.ascontiguousarray(make(rng)[part])
        zarr.save_array(f"{path}/{make.__name__}", data)
        sizes[make.__name__] = [len(numcodecs.get_codec(c).encode(data))
            for c in ${JSON.stringify(compressors)}]
    print(json.dumps(sizes))`,
    folder,
  );
  const larger = [];
  for (const [name, theirs] of Object.entries(sizes)) {
    const source = await zarr.openArray(join(folder, name));
    for (const [at, compressor] of compressors.entries()) {
      const store = new Map();
      const { shape, dtype } = source;
      await (
        await zarr.createArray(store, { shape, chunks: shape, dtype, compressor, zarrFormat: 2 })
      ).set(null, await source.get());
      const ratio = store.get("/0.0.0").length / theirs[at];
      if (ratio > 1.1) larger.push(`${name} ${JSON.stringify(compressor)} ${ratio.toFixed(2)}`);
    }
  }
  assert.deepEqual(larger, []);
});

for (const zarrFormat of [2, 3]) {
  test(`v${zarrFormat} consolidated metadata is never stale, even for a node opened by its own path`, async () => {
    const folder = tempFolder();
    const root = await zarr.createGroup(folder, { zarrFormat });
    const options = { shape: [2], dtype: "int8", dimensionNames: ["t"] };
    for (const path of ["a", "sub/b", "sub/gone/c"]) await root.createArray(path, options);
    await (await root.openGroup("sub")).consolidate();
    await root.consolidate();

    await root.updateAttrs({ title: "t" });
    await root.createArray("sub/new/d", options);
    await root.delete("sub/gone");
    await root.createGroup("a", { overwrite: true });
    const alone = await zarr.openArray(join(folder, "sub", "b"));
    await alone.append([5, 6, 7]);
    await alone.updateAttrs({ units: "m" });
    assert.deepEqual((await root.openArray("sub/b")).shape, [5]);

    const trees = await runPython(
      `
      def tree(where, consolidated):
          group = zarr.open_group(path + where, mode="r", use_consolidated=consolidated)
          return {name: [getattr(node, "shape", None), dict(node.attrs)]
                  for name, node in [("", group), *group.members(max_depth=None)]}
      print(json.dumps([[tree(where, True), tree(where, False)] for where in ("", "/sub")]))`,
      folder,
    );
    for (const [copied, real] of trees) assert.deepEqual(copied, real);
    assert.deepEqual(Object.keys(trees[0][0]).sort(), [
      "",
      "a",
      "sub",
      "sub/b",
      "sub/new",
      "sub/new/d",
    ]);
  });
}
