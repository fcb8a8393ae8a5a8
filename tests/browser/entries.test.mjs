// The two entries for browsers, which Node's tests never load. Each has its own copy of every part
// that is downloaded on first use, and unpacks the wasm that Node takes uncompressed.
import assert from "node:assert/strict";
import { test } from "node:test";
import { startBrowser } from "../support/browser.mjs";
import { count, runPython, tempFolder } from "../support/kit.mjs";

const PLUGINS = ["bz2", "lzma", "pcodec", "json2"];

const folder = tempFolder();
await runPython(
  `
  for name, codec in [("bz2", numcodecs.BZ2()), ("lzma", numcodecs.LZMA()),
                      ("pcodec", numcodecs.PCodec()), ("json2", numcodecs.JSON())]:
      zarr.create_array(f"{path}/{name}", data=np.arange(100, dtype="i4"), chunks=(40,),
                        compressors=codec, zarr_format=2)`,
  folder,
);
const { context, server } = await startBrowser({ "/data/": folder });

/** Runs `use(zarr, argument)` in a new page that has imported only this entry. */
async function inPageWith(entry, use, argument) {
  const page = await context.newPage();
  await page.goto(`${server.url}/`);
  const call = `(${use})(zarr, ${JSON.stringify(argument)})`;
  const script = `import("/dist/${entry}").then((zarr) => ${call})`;
  return page.evaluate(script).finally(() => page.close());
}

async function writeRechunkAndZip(zarr) {
  const layout = { shape: [2, 3], chunks: [1, 3], dtype: "int32", compressor: "zstd" };
  const array = await zarr.createArray(new Map(), layout);
  await array.set(null, [0, 1, 2, 3, 4, 5]);
  await array.append([6, 7, 8]);
  const target = new Map();
  await zarr.rechunk(array.transpose(), target, { chunks: [3, 1] });
  const zip = await new Response(await zarr.exportZip(target)).blob();
  const zipped = await zarr.openArray(new zarr.ZipStore(zip));
  return { chunks: zipped.chunks, values: [...(await zipped.get()).data] };
}

async function saveAndSelectByLabel(zarr) {
  const store = new Map();
  const time = [new Date("2020-01-01"), new Date("2020-01-02")];
  const heat = { dims: ["time"], data: [270.5, 280.5] };
  const encoding = { heat: { dtype: "int16", scale_factor: 0.5, _FillValue: -1 } };
  await zarr.dataset({ coords: { time }, variables: { heat } }).save(store, { encoding });
  const day = await (await zarr.openDataset(store)).sel({ time: "2020-01-02T00:00:00" });
  const stored = await zarr.openArray(store, { path: "heat" });
  return { selected: await day.variable("heat").get(), stored: [...(await stored.get()).data] };
}

async function readValues(zarr, url) {
  const array = await zarr.openArray(url);
  return [...(await array.get()).data];
}

async function describeError(zarr) {
  const error = await zarr.open(new Map()).catch((cause) => cause);
  return { className: error.constructor.name, code: error.code };
}

for (const entry of ["index.js", "index.min.js"]) {
  test(`importing ${entry} compiles no WebAssembly`, async (t) => {
    const page = await context.newPage();
    t.after(() => page.close());
    await page.goto(`${server.url}/`);
    const compiled = await page.evaluate(async (url) => {
      let compiledCount = 0;
      for (const name of ["Module", "compile", "instantiate"]) {
        const counted =
          (run) =>
          (...args) => {
            compiledCount++;
            return run(...args);
          };
        const traps = { apply: counted(Reflect.apply), construct: counted(Reflect.construct) };
        WebAssembly[name] = new Proxy(WebAssembly[name], traps);
      }
      const zarr = await import(url);
      const onImport = compiledCount;
      await zarr.open("/data/bz2");
      return { onImport, onOpen: compiledCount - onImport };
    }, `/dist/${entry}`);
    assert.equal(compiled.onImport, 0);
    assert.ok(compiled.onOpen > 0, "the compiling was not observed");
  });

  test(`${entry} writes, appends, rechunks a view, and makes and reads a zip`, async () => {
    assert.deepEqual(await inPageWith(entry, writeRechunkAndZip), {
      chunks: [3, 1],
      values: [0, 3, 6, 1, 4, 7, 2, 5, 8],
    });
  });

  test(`${entry} saves a packed dataset, and selects from it by label`, async () => {
    assert.deepEqual(await inPageWith(entry, saveAndSelectByLabel), {
      selected: 280.5,
      stored: [541, 561],
    });
  });

  for (const plugin of PLUGINS) {
    test(`${entry} reads what Python wrote with ${plugin}`, async () => {
      assert.deepEqual(await inPageWith(entry, readValues, `/data/${plugin}`), [...count(100)]);
    });
  }

  test(`an error from ${entry} keeps its class name and code`, async () => {
    assert.deepEqual(await inPageWith(entry, describeError), {
      className: "ZarrError",
      code: "NOT_FOUND",
    });
  });
}
