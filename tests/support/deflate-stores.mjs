// Stores that use DEFLATE in each way that there is, written by Python, and a reader for them.
import { runPython, tempFolder } from "./kit.mjs";

/** Each array holds 0, 1, 2, ... in four chunks. A large one's are always left to the workers. */
const SCRIPT = `
  import shutil, zipfile
  from pathlib import Path
  from numcodecs import Adler32, Blosc, CRC32, GZip, Zlib

  def write(name, compressor, chunk=1000, filters=None):
      data = np.arange(4 * chunk, dtype="i4")
      zarr.create_array(f"{path}/{name}", data=data, chunks=(chunk,), compressors=compressor,
                        filters=filters, zarr_format=2)

  def write_mixed(name, **options):
      """The metadata says lz4, but the header of the third chunk says zlib."""
      write(name, Blosc("lz4"), **options)
      chunk = Path(path, name, "2")
      content = np.frombuffer(Blosc().decode(chunk.read_bytes()), "i4")
      chunk.write_bytes(Blosc("zlib").encode(content))

  write("gzip", GZip())
  write("zlib", Zlib())
  write("blosc-zlib", Blosc("zlib"))
  write("blosc-lz4", Blosc("lz4"))
  write("checksums", None, filters=[CRC32(), Adler32()])
  write("large-gzip", GZip(1), chunk=1 << 21)
  write_mixed("mixed")
  write_mixed("mixed-checksum", filters=[Adler32()])
  write_mixed("large-mixed", chunk=1 << 21)
  zarr.create_array(f"{path}/sharded-gzip", data=np.arange(4000, dtype="i4"), chunks=(1000,),
                    shards=(2000,), compressors=zarr.codecs.GzipCodec())

  for name, method in [("stored", zipfile.ZIP_STORED), ("deflated", zipfile.ZIP_DEFLATED)]:
      with zipfile.ZipFile(f"{path}/{name}.zip", "w", method) as archive:
          for file in Path(path, "blosc-lz4").iterdir():
              archive.write(file, file.name)

  for name, change in [("cut-short", lambda stored: stored[:-20]),
                       ("too-long", lambda stored: 2 * stored)]:
      shutil.copytree(f"{path}/gzip", f"{path}/{name}")
      chunk = Path(path, name, "1")
      chunk.write_bytes(change(chunk.read_bytes()))`;

export async function writeDeflateStores() {
  const folder = tempFolder();
  await runPython(SCRIPT, folder);
  return folder;
}

/**
 * Reads a store, and says "right" or what went wrong. It is sent as text to a fresh page or
 * process, so it uses nothing outside itself.
 */
export async function readCounting(zarr, { url, workers, how }) {
  zarr.configure({ workers });
  if (how === "with a user's codec") {
    zarr.registerCodec("adler32", { decode: async (bytes) => bytes.slice(4) });
  }
  async function getBytes(key) {
    const response = await fetch(`${url}/${key.replace(/^\//, "")}`);
    return response.ok ? new Uint8Array(await response.arrayBuffer()) : undefined;
  }
  let store = url;
  if (url.endsWith(".zip")) store = new zarr.ZipStore(url);
  if (how === "from a user's store") store = { get: getBytes };
  try {
    const array = await zarr.openArray(store);
    if (how === "one element") return (await array.get([2500])) === 2500 ? "right" : "wrong";
    const { data } = await array.get();
    return data.length > 0 && data.every((value, index) => value === index) ? "right" : "wrong";
  } catch (error) {
    return `${error.code}: ${error.message}`;
  }
}

const SMALL_CASES = [
  { name: "gzip" },
  { name: "gzip", how: "one element" },
  { name: "zlib" },
  { name: "blosc-zlib" },
  { name: "sharded-gzip" },
  { name: "mixed" },
  { name: "mixed", how: "one element" },
  { name: "mixed", how: "from a user's store" },
  { name: "mixed-checksum", how: "with a user's codec" },
  { name: "deflated.zip" },
  { name: "cut-short", outcome: /^CORRUPT_CHUNK: .*gzip: the stream is cut short/ },
  { name: "too-long", outcome: /^CORRUPT_CHUNK: .*gzip: decodes to more than the 4000 bytes/ },
  { name: "blosc-lz4", needsPlugin: false },
  { name: "checksums", needsPlugin: false },
  { name: "stored.zip", needsPlugin: false },
];

const LARGE_CASES = [
  { name: "large-gzip" },
  { name: "large-mixed" },
  { name: "large-mixed", how: "from a user's store" },
];

export const DEFLATE_CASES = [
  ...SMALL_CASES.map((small) => ({ ...small, workers: 0 })),
  ...LARGE_CASES.map((large) => ({ ...large, workers: 0 })),
  ...LARGE_CASES.map((large) => ({ ...large, workers: 2 })),
].map(({ name, how = "whole", workers, outcome = /^right$/, needsPlugin = true }) => {
  const title = `reading ${name} (${how}, ${workers} workers)`;
  return { title, name, how, workers, outcome, needsPlugin };
});
