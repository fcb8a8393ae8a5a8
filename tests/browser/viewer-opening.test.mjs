// Opening stores in the viewer, and what it says when that goes wrong.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { python } from "../../scripts/python.mjs";
import { runXarray } from "../support/datasets.mjs";
import { counting, encodeJson, tempFolder } from "../support/kit.mjs";
import { onDisk, serveDuring } from "../support/server.mjs";
import {
  act,
  BRIGHTEST,
  button,
  enter,
  labelled,
  pixelAt,
  placeOf,
  readoutAt,
  startViewing,
  text,
  texts,
} from "../support/viewer-page.mjs";

const folder = tempFolder();
await runXarray(
  `
  attrs = {"history": "first line\\n  second line", "long": "word " * 2000 + "end",
           "nested": {"inner": {"id": 2**62 + 1}}}
  grid = ("y", "x")
  ds = xr.Dataset({"rain": ("station", [1.0, 2, 3], attrs),
                   "edges": (("time", "side"), np.zeros((50, 2)))},
                  {"time": ("time", np.arange(50), {"bounds": "edges"}),
                   "lat": (grid, np.ones((9, 9)))})
  ds.to_zarr(f"{path}/gauges.zarr", consolidated=False, encoding={"rain": {"_FillValue": -999.5}})`,
  folder,
);
const { arrive, visit, served } = await startViewing();
const treeOf = (page) => texts(page, "nav .node > span");

test("a store opens under its name, on its data and not on a larger coordinate", async (t) => {
  const page = await served(t, join(folder, "gauges.zarr"));
  assert.deepEqual(await treeOf(page), ["gauges.zarr", "edges", "lat", "rain", "time"]);
  assert.equal(await text(page, "h1"), "rain");
});

test("the tree comes from the folder index of Python's own server", async (t) => {
  const program = `
import functools, http.server, sys
class Handler(http.server.SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Access-Control-Allow-Origin", "*")
        super().end_headers()
handler = functools.partial(Handler, directory=sys.argv[1])
server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
print(server.server_port, flush=True)
server.serve_forever()`;
  const child = spawn(python(), ["-c", program, folder], { stdio: ["ignore", "pipe", "ignore"] });
  t.after(() => child.kill());
  const port = Number(await once(child.stdout, "data"));
  const page = await visit(t, `#src=http://127.0.0.1:${port}/gauges.zarr`);
  assert.deepEqual(await treeOf(page), ["gauges.zarr", "edges", "lat", "rain", "time"]);
  assert.equal(await text(page, "h1"), "rain");
});

test("where nothing is listed, a name that was typed joins the tree", async (t) => {
  const { url } = await serveDuring(t, onDisk({ "/": folder }));
  const page = await visit(t, `#src=${url}/gauges.zarr`);
  for (const name of ["rain", "nothing", "time"]) await enter(page, "Name of a member", name);
  assert.deepEqual(await treeOf(page), ["gauges.zarr", "rain", "time"]);
});

test("attributes are a tree, whole and with their line breaks", async (t) => {
  const page = await served(t, join(folder, "gauges.zarr"));
  const attribute = (name) => page.locator(`.attributes dt:text-is("${name}") + dd`).innerText();
  assert.equal(await attribute("history"), "first line\n  second line");
  assert.equal(await attribute("long"), `${"word ".repeat(2000)}end`);
  assert.equal(await attribute("_FillValue"), "-999.5");
  await page.locator("summary", { hasText: "inner" }).click();
  assert.equal(await attribute("id"), "4611686018427387905");
});

test("one bad chunk is marked where it lies, its neighbours draw, and it can be retried", async (t) => {
  const files = new Map();
  await counting({ shape: [8, 8], chunks: [2, 2] }, files);
  const good = files.get("/c/1/2");
  files.set("/c/1/2", Uint8Array.of(1, 2, 3));
  const { url } = await serveDuring(t, files);
  const page = await visit(t, `#src=${url}`);
  assert.match(await text(page, ".problem"), /A chunk is damaged.*c\/1\/2.*zarr-wasm verify/s);
  const marker = await page.locator(".bad-chunk").boundingBox();
  assert.deepEqual(
    [marker.x, marker.y].map(Math.round),
    (await placeOf(page, 0.5, 0.25)).map(Math.round),
  );
  assert.deepEqual(await pixelAt(page, 0.95, 0.95), BRIGHTEST);
  assert.equal(await readoutAt(page, 0.45, 0.3), "dim_1 3, dim_0 2: 19");
  assert.equal(await readoutAt(page, 0.52, 0.27), "dim_1 4, dim_0 2: unreadable");
  files.set("/c/1/2", good);
  await act(page, button(page, "Retry this chunk").click());
  assert.equal(await readoutAt(page, 0.52, 0.27), "dim_1 4, dim_0 2: 20");
  assert.equal(await page.locator(".problem, .bad-chunk").count(), 0);
});

test("a server that hangs has what is being waited for named, but not its secret", async (t) => {
  const files = new Map();
  await counting({ shape: [2, 2] }, files);
  const server = await serveDuring(t, files, () => null);
  const opening = await arrive(t, `#src=${encodeURIComponent(`${server.url}/?token=secret`)}`);
  assert.match(await text(opening, ".waiting"), /^Waiting for http:\S+\/ \(\d+ s\)$/);
  server.quirk = ({ key }) => (key === "/c/0/0" ? null : undefined);
  assert.match(await text(await arrive(t, `#src=${server.url}`), ".waiting"), /\/c\/0\/0 \(/);
});

test("an error names its true cause, in the page's own terms", async (t) => {
  const unknownCodec = {
    zarr_format: 2,
    shape: [8],
    chunks: [8],
    dtype: "|u1",
    compressor: { id: "odd" },
  };
  const server = await serveDuring(t, new Map([["/odd/.zarray", encodeJson(unknownCodec)]]));
  const page = await visit(t, "#src=served");
  assert.match(await text(page, ".problem"), /started without a store/);
  const problemAt = async (url) => {
    await enter(page, "URL of a Zarr store", url);
    return text(page, ".problem");
  };
  const assertProblem = async (url, wanted, unwanted) => {
    const said = await problemAt(url);
    assert.match(said, wanted);
    assert.doesNotMatch(said, unwanted);
  };
  await assertProblem(`${server.url}/CORS/nothing`, /^No Zarr data there/, /Access-Control/);
  await assertProblem(`${server.url}/odd`, /^This is not supported.*"odd"/s, /registerCodec/);
  await assertProblem(
    server.url.replace("http", "https"),
    /answers over http, but not over https/,
    /CORS/,
  );
  server.quirk = (_, usual) => ({ ...usual(), headers: {} });
  await assertProblem(
    `${server.url}/odd`,
    /\(CORS\).*zarr-wasm view.*Access-Control-Allow-Origin/s,
    /Nothing/,
  );
  server.close();
  await assertProblem(`${server.url}/odd`, /^Nothing answers at 127/, /CORS/);
});

test("a huge sparse array opens on its data, shows where that is, and has a go-to box", async (t) => {
  const path = join(tempFolder(), "sparse.zarr");
  const layout = {
    shape: [1e6, 1e6],
    chunks: [1000, 1000],
    dtype: "float32",
    fillValue: Number.NaN,
  };
  const array = await zarr.createArray(path, layout);
  await array.set([zarr.slice(100_000, 101_000), zarr.slice(200_000, 201_000)], 1.5);
  await array.set([zarr.slice(900_000, 901_000), zarr.slice(700_000, 701_000)], 2.5);
  const page = await served(t, path);
  assert.match(await readoutAt(page, 0.5, 0.5), /^dim_1 200\d+, dim_0 100\d+: 1.5$/);
  assert.equal(await text(page, ".chunk-map figcaption"), "2 stored chunks");
  assert.match(await page.locator(".chunk-map path").getAttribute("d"), /^M24,12h.*M84,108h/);
  await act(page, button(page, "Next chunk").click());
  assert.match(await readoutAt(page, 0.5, 0.5), /: 2.5$/);

  await enter(page, "Go to", "200099, 100000");
  await act(page, labelled(page, "Go to").blur());
  await page.locator(".frame canvas").press("Shift+ArrowRight");
  await act(page, page.keyboard.press("Shift+ArrowLeft"));
  assert.equal(await text(page, ".readout"), "dim_1 200099, dim_0 100000: 1.5");

  for (let step = 0; step < 6; step++) await act(page, button(page, "Zoom out").click());
  assert.match(await readoutAt(page, 0.5, 0.45), /: NaN$/);
  assert.match(await readoutAt(page, 0.02, 0.02), /: not loaded$/);
  assert.deepEqual(
    [(await pixelAt(page, 0.5, 0.45))[3], (await pixelAt(page, 0.02, 0.02))[3]],
    [0, 255],
  );
});
