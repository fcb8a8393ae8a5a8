// Gives the library values that another realm has made. It runs in Node and in a page.
import * as zarr from "zarr-wasm";

/** What `useValuesOf` gives when every value is recognised. */
export const RECOGNISED = {
  mapMembers: ["a"],
  bufferFromStore: [1, 2],
  bufferFromCodec: [3, 4],
  zips: [2, 2, 2, 2],
  references: [
    [1, 2],
    [1, 2],
  ],
  url: [12],
  date: 20,
  message: "could not read /zarr.json: no luck",
};

const valuesOf = async (array) => Array.from((await array.get()).data);
const readA = async (source) => valuesOf(await zarr.openArray(source, { path: "a" }));

async function readByCodec(realm) {
  const toBuffer = (bytes) => realm.Uint8Array.from(bytes).buffer;
  zarr.registerCodec("other-realm", { encode: toBuffer, decode: toBuffer });
  const layout = { shape: [2], dtype: "uint8", compressor: "other-realm" };
  const array = await zarr.createArray(new Map(), layout);
  await array.set(null, realm.Uint8Array.of(3, 4));
  return valuesOf(array);
}

async function readZips(realm, files) {
  const zipped = await new Response(await zarr.exportZip(files)).arrayBuffer();
  const zip = realm.Uint8Array.from(new Uint8Array(zipped));
  const sources = [zip, zip.buffer, new realm.Blob([zip]), new realm.File([zip], "a.zip")];
  return Promise.all(sources.map(async (source) => (await readA(new zarr.ZipStore(source)))[1]));
}

function referencesOf(files, convert) {
  return Object.fromEntries([...files].map(([key, bytes]) => [key.slice(1), convert(bytes)]));
}

async function selectByDate(realm) {
  const days = [new realm.Date("2024-01-01"), new realm.Date("2024-01-02")];
  const dataset = zarr.dataset({
    variables: { rain: { dims: ["time"], data: realm.Float32Array.of(10, 20) } },
    coords: { time: days },
  });
  return (await dataset.sel({ time: days[1] })).variable("rain").get([]);
}

/** `realm` is the other realm's global object. */
export async function useValuesOf(realm) {
  const files = new realm.Map();
  const group = await zarr.createGroup(files);
  await (await group.createArray("a", { shape: [2], dtype: "uint8" })).set(null, [1, 2]);

  const givesBuffers = {
    get: (key) =>
      realm.Promise.resolve(files.get(key) && realm.Uint8Array.from(files.get(key)).buffer),
  };
  const fails = { get: () => realm.Promise.reject(new realm.Error("no luck")) };
  const asText = referencesOf(files, (bytes) => `base64:${btoa(String.fromCharCode(...bytes))}`);
  const json = realm.Uint8Array.from(new TextEncoder().encode(JSON.stringify(asText)));
  const asBytes = referencesOf(files, (bytes) => realm.Uint8Array.from(bytes));
  const weather = new realm.URL("../../examples/weather.zarr/lat", import.meta.url);

  return {
    mapMembers: (await group.members()).map(({ name }) => name),
    bufferFromStore: await readA(givesBuffers),
    bufferFromCodec: await readByCodec(realm),
    zips: await readZips(realm, files),
    references: [
      await readA(new zarr.ReferenceStore(json)),
      await readA(new zarr.ReferenceStore(asBytes)),
    ],
    url: (await zarr.openArray(weather)).shape,
    date: await selectByDate(realm),
    message: await zarr.open(fails).catch((error) => error.message),
  };
}
