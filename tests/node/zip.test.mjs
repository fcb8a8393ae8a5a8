import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { counting, refuses, runPython, tempFolder, values } from "../support/kit.mjs";
import { serveDuring } from "../support/server.mjs";

const folder = tempFolder();
await runPython(
  `
  import pathlib, zipfile
  root = zarr.create_group(f"{path}/data.zarr")
  root.create_array("é", data=np.arange(1 << 18, dtype="i4"),
      chunks=(1 << 14,), shards=(1 << 18,), compressors=None)
  files = [file for file in pathlib.Path(f"{path}/data.zarr").rglob("*")]

  def pack(name, prefix="", method=zipfile.ZIP_STORED):
      with zipfile.ZipFile(f"{path}/{name}.zip", "w", method) as archive:
          archive.comment = b"x" * 300
          for file in files:
              archive.write(file, prefix + str(file.relative_to(f"{path}/data.zarr")))
          if prefix:
              archive.writestr("README.txt", "beside the store")
              archive.writestr(f"__MACOSX/{prefix}._zarr.json", "litter")
              archive.writestr("__MACOSX/zarr.json", "litter")

  pack("stored")
  pack("deflated", method=zipfile.ZIP_DEFLATED)
  pack("parent", "data.zarr/", zipfile.ZIP_DEFLATED)
  pack("bzip2", method=zipfile.ZIP_BZIP2)
  with zarr.storage.ZipStore(f"{path}/rewritten.zip", mode="w") as store:
      array = zarr.create_group(store).create_array("é", shape=(1 << 18,), dtype="i4")
      array[:] = 1
      array[:] = np.arange(1 << 18)
  zipfile.ZIP64_LIMIT, zipfile.ZIP_FILECOUNT_LIMIT = 100, 1
  pack("zip64")`,
  folder,
);
const zip = (name) => join(folder, `${name}.zip`);

for (const name of ["stored", "deflated", "parent", "rewritten", "zip64"]) {
  test(`a zip from Python: ${name}`, async () => {
    const group = await zarr.openGroup(zip(name));
    assert.deepEqual(await group.members(), [{ name: "é", kind: "array" }]);
    const array = await group.openArray("é");
    assert.deepEqual(
      [await values(array, [[5, -1]]), (await array.get()).data[99]],
      [[5, 2 ** 18 - 1], 99],
    );
  });
}

test("the folder that a zip was made from can still be named", async () => {
  assert.equal((await zarr.open(zip("parent"), { path: "data.zarr/é" })).kind, "array");
});

test("a zip at a URL is read by ranges, and not once it has changed", async (t) => {
  const server = await serveDuring(t, new Map([["/in/data.zip", readFileSync(zip("stored"))]]));
  const array = await zarr.openArray(`${server.url}/in%2Fdata.zip?alt=media`, { path: "é" });
  assert.equal(await array.get([70_000]), 70_000);
  assert.ok(server.log.reduce((sum, { sent }) => sum + sent, 0) < 150_000);
  assert.ok(server.log.every(({ url }) => url.href.endsWith("/in%2Fdata.zip?alt=media")));
  server.files.set("/in/data.zip", readFileSync(zip("zip64")));
  await refuses(array.get([0]), "STORE_FAILED", /has changed/);
});

test("a zip that is damaged, cut, absent or unsupported says so", async () => {
  for (const name of ["stored", "deflated"]) {
    const bytes = readFileSync(zip(name));
    bytes[bytes.length >> 1] ^= 1;
    await refuses(
      (await zarr.openArray(new zarr.ZipStore(bytes), { path: "é" })).get(),
      "CORRUPT_CHUNK",
      /é\/c\/0/,
    );
    await refuses(
      zarr.open(new zarr.ZipStore(bytes.subarray(0, -400))),
      "STORE_FAILED",
      /not a whole zip/,
    );
  }
  await refuses(zarr.open(zip("bzip2")), "UNSUPPORTED", /method 12/);
  await refuses(zarr.open(zip("absent")), "NOT_FOUND", /no zip file/);
});

test("any store exports as a zip that Python reads, even one that cannot list", async (t) => {
  const { store } = await counting({ path: "g/a", shape: [5], chunks: [2], zarrFormat: 2 });
  await (await zarr.openGroup(store)).consolidate();
  for (const source of [store, (await serveDuring(t, store.map)).url]) {
    const seen = [];
    await writeFile(
      zip("out"),
      await zarr.exportZip(source, { onProgress: (progress) => seen.push(progress) }),
    );
    assert.deepEqual(
      await runPython(
        "print(zarr.open_group(zarr.storage.ZipStore(path), mode='r')['g/a'][:].tolist())",
        zip("out"),
      ),
      [0, 1, 2, 3, 4],
    );
    assert.equal(seen.at(-1).done, seen.at(-1).total);
  }
});
