// What the packed tarball holds, and that it runs in Node.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import { BUILDS } from "../../scripts/build-wasm.mjs";
import { launchChromium } from "../../scripts/chromium.mjs";
import { localTool, root, toolCache } from "../../scripts/shell.mjs";
import { settled, startViewer } from "../support/viewer.mjs";
import { pixelAt } from "../support/viewer-page.mjs";
import { EXERCISED, installPackage } from "./installed.mjs";
import { promisedLines, samplesOf } from "./samples.mjs";

/** Only embedded code makes strings this long. The colour scales of the viewer are far shorter. */
const LZMA_FIRST_BYTE = 0x5d;
const LONG_BASE64 = /(?<=["`])[\w+/]{2000,}=*/g;

const { tarball, app, inApp, dist } = await installPackage();

/** The text of each file below a folder whose name has this ending. */
function textsBelow(folder, ending) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(ending));
  return names.map((name) => readFileSync(join(folder, name), "utf8"));
}

test("the README's first example runs", async () => {
  const [code] = samplesOf(readFileSync(join(root, "README.md"), "utf8"), "js");
  writeFileSync(join(app, "readme.js"), code);
  const promised = promisedLines(code);
  assert.notDeepEqual(promised, []);
  assert.equal(await inApp(process.execPath, "readme.js"), `${promised.join("\n")}\n`);
});

test("it works in Node, on the main thread and in a worker", async () => {
  const script = `
    import { Worker, isMainThread } from "node:worker_threads";
    import { exercise } from "./exercise.js";
    console.log(JSON.stringify(await exercise(Worker)));
    if (isMainThread) new Worker(new URL(import.meta.url));`;
  writeFileSync(join(app, "node.js"), script);
  const line = `${JSON.stringify(EXERCISED)}\n`;
  assert.equal(await inApp(process.execPath, "node.js"), line.repeat(2));
});

test("data narrows once the dtype is checked, with no Node types", async () => {
  const environment = ["--module", "nodenext", "--target", "es2022", "--lib", "es2022,dom"];
  await inApp(localTool("tsc"), "--noEmit", "--strict", ...environment, "types.ts");
});

test("publint and attw are clean", async () => {
  await inApp(localTool("publint"), "run", "--strict", tarball);
  await inApp(localTool("attw"), "--profile", "esm-only", tarball);
});

test("the viewer and the command line work from the installed package", async (t) => {
  const program = join(app, "node_modules/.bin/zarr-wasm");
  const store = join(app, "node_modules/zarr-wasm/examples/weather.zarr");
  assert.match(await inApp(program, "info", store), /temperature +\(time: /);

  const browser = await launchChromium();
  t.after(() => browser.close());
  const tab = await browser.newPage();
  await tab.goto(await startViewer(t, [store], program));
  await settled(tab);
  assert.match(await tab.locator("h1").innerText(), /^temperature/);
  const [, , , opacity] = await pixelAt(tab, 0.5, 0.5);
  assert.equal(opacity, 255);
});

test("without its optional peers, the queue asks for them", async () => {
  const program = join(app, "node_modules/.bin/zarr-wasm");
  const listing = inApp(program, "job", "--redis", "redis://");
  await assert.rejects(listing, /zarr-wasm: UNSUPPORTED: .*npm install bullmq ioredis\n/);
});

/** The names of a class's public members, sorted. Anything other than a class has none. */
function membersOf(name, declarations) {
  const [body = ""] =
    new RegExp(`^export declare class ${name}\\b.*?^}`, "ms").exec(declarations) ?? [];
  const matches = body.matchAll(/^ {4}(?:readonly |get )?(\w+)\??[<(:= ]/gm);
  const members = new Set(Array.from(matches, ([, member]) => member));
  return [...members].sort();
}

test("the exports and their members are the documented ones", async () => {
  // The entry for zarrita has classes of the same names, and tests of its own.
  const folders = readdirSync(join(dist, "types")).filter((name) => name !== "zarrita");
  const texts = folders.flatMap((name) => textsBelow(join(dist, "types", name), ".d.ts"));
  const declarations = texts.join("\n");
  const names = Object.keys(await import(join(dist, "index.js")));
  const lines = names.map((name) => [name, ...membersOf(name, declarations)].join(" "));
  const documented = readFileSync(join(root, "tests/package/exports.txt"), "utf8");
  assert.deepEqual(lines, documented.trim().split("\n"));
});

/** The bytes of each distinct thing that these scripts embed, as the library unpacks them. */
async function embeddedIn(scripts) {
  const outfile = join(app, "unpack.mjs");
  const entryPoints = [join(root, "js/core/unpack.ts")];
  await build({ entryPoints, bundle: true, format: "esm", outfile });
  const { unpack } = await import(outfile);

  const texts = new Set(scripts.flatMap((script) => script.match(LONG_BASE64) ?? []));
  const all = Array.from(texts, (text) => {
    const bytes = Buffer.from(text, "base64");
    // The unpacker is not packed, and nor are the copies of the builds and worker that Node loads.
    return bytes[0] === LZMA_FIRST_BYTE ? Buffer.from(unpack(text)) : bytes;
  });
  return all.filter((bytes, index) => all.findIndex((other) => other.equals(bytes)) === index);
}

test("no script, and no wasm inside one, names the machine that built it", async () => {
  const scripts = textsBelow(dist, ".js");
  const embedded = await embeddedIn(scripts);
  assert.equal(embedded.filter((bytes) => WebAssembly.validate(bytes)).length, BUILDS.length);
  for (const path of [root, toolCache, ".cargo", ".rustup"]) {
    assert.ok(!embedded.some((bytes) => bytes.includes(path)), `embedded code names ${path}`);
    assert.ok(!scripts.some((script) => script.includes(path)), `a script names ${path}`);
  }
});

test("the notices cover the crates of the core and the plug-ins, and the bundled packages", () => {
  const ofCore = ["serde-wasm-bindgen", "structured-zstd", "zlib-rs"];
  const ofPlugins = ["libbz2-rs-sys", "lzma-rust2", "pco"];
  const ofLibrary = [...ofCore, ...ofPlugins, "client-zip"];
  const ofViewer = [...ofLibrary, "preact", "uplot"];
  for (const [folder, names] of [
    [dist, ofLibrary],
    [join(dist, "viewer"), ofViewer],
  ]) {
    const notices = readFileSync(join(folder, "THIRD-PARTY-LICENSES.txt"), "utf8");
    // A heading, and then some text before the next one.
    for (const name of names) assert.match(notices, new RegExp(`^== ${name} .*\n+[^=\n]`, "m"));
  }
});
