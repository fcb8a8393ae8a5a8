// The packed tarball, as users get it.
import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { gunzipSync, gzipSync } from "node:zlib";
import * as esbuild from "esbuild";
import * as vite from "vite";
import webpack from "webpack";
import { launchChromium } from "../../scripts/chromium.mjs";
import { localTool, root } from "../../scripts/shell.mjs";
import { counting, runProgram, tempFolder } from "../support/kit.mjs";
import { onDisk, serveDuring } from "../support/server.mjs";
import { pixelAt, settled, startViewer } from "../support/viewer.mjs";

const app = tempFolder();
const inApp = (program, ...args) => runProgram(program, args, { cwd: app });
// A copy with no scripts, because packing would otherwise rebuild dist/ under the other tests.
const staged = tempFolder();
for (const name of ["dist", "README.md", "LICENSE-MIT", "LICENSE-APACHE"])
  cpSync(join(root, name), join(staged, name), { recursive: true });
writeFileSync(
  join(staged, "package.json"),
  JSON.stringify({ ...JSON.parse(readFileSync(join(root, "package.json"))), scripts: {} }),
);
const tarball = join(
  staged,
  (await runProgram("npm", ["pack", "--silent"], { cwd: staged })).trim(),
);
writeFileSync(join(app, "package.json"), '{ "type": "module" }');
await inApp("npm", "install", "--offline", "--no-audit", tarball);
cpSync(join(root, "tests/package/app"), app, { recursive: true });
const dist = join(app, "node_modules/zarr-wasm/dist");

const browser = await launchChromium();
after(() => browser.close());
const RIGHT = { values: [3, 4], jobs: 4 };
const page = (script) => Buffer.from(`<!doctype html>${script}`);

async function outcomeAt(url) {
  const tab = await browser.newPage();
  await tab.goto(url);
  await tab.waitForFunction(() => "outcome" in globalThis);
  return tab.evaluate(() => globalThis.outcome).finally(() => tab.close());
}

async function expectBuildWorks(t, folder, script) {
  if (script) writeFileSync(join(app, folder, "index.html"), page(script));
  const server = await serveDuring(t, onDisk({ "/": join(app, folder) }));
  assert.deepEqual(await outcomeAt(`${server.url}/index.html`), [RIGHT, RIGHT]);
}

test("the README's first example runs", async () => {
  const [, code] = /```js\n(.*?)```/s.exec(readFileSync(join(root, "README.md"), "utf8"));
  writeFileSync(join(app, "readme.js"), code);
  const promised = [...code.matchAll(/console\.log.*\/\/ (.*)/g)]
    .map(([, line]) => `${line}\n`)
    .join("");
  assert.notEqual(promised, "");
  assert.equal(await inApp(process.execPath, "readme.js"), promised);
});

test("it works in Node, on the main thread and in a worker", async () => {
  const script = `
    import { Worker, isMainThread } from "node:worker_threads";
    import { exercise } from "./exercise.js";
    console.log(JSON.stringify(await exercise(Worker)));
    if (isMainThread) new Worker(new URL(import.meta.url));`;
  writeFileSync(join(app, "node.js"), script);
  assert.equal(await inApp(process.execPath, "node.js"), `${JSON.stringify(RIGHT)}\n`.repeat(2));
});

test("it works in Vite's dev server", async (t) => {
  const server = await vite.createServer({
    root: app,
    logLevel: "error",
    server: { host: "127.0.0.1", port: 0 },
  });
  t.after(() => server.close());
  assert.deepEqual(await outcomeAt((await server.listen()).resolvedUrls.local[0]), [RIGHT, RIGHT]);
});

test("it works in a Vite build", async (t) => {
  await vite.build({ root: app, logLevel: "error", build: { outDir: "vite" } });
  await expectBuildWorks(t, "vite");
});

test("it works in webpack 5", async (t) => {
  const stats = await promisify(webpack)({
    mode: "production",
    context: app,
    entry: "./main.js",
    output: { path: join(app, "webpack") },
  });
  assert.deepEqual(stats.compilation.errors, []);
  await expectBuildWorks(t, "webpack", '<script src="main.js"></script>');
});

test("it works in esbuild", async (t) => {
  await esbuild.build({
    absWorkingDir: app,
    entryPoints: ["main.js", "worker.js"],
    bundle: true,
    format: "esm",
    outdir: "esbuild",
  });
  await expectBuildWorks(t, "esbuild", '<script type="module" src="main.js"></script>');
});

test("it works as a plain module from another origin, under the documented CSP", async (t) => {
  const cdn = await serveDuring(t, onDisk({ "/": dist }));
  const script = `${readFileSync(join(app, "exercise.js"), "utf8").replace("zarr-wasm", `${cdn.url}/index.js`)}\nglobalThis.outcome = exercise(Worker);`;
  const policy = `default-src 'none'; script-src 'self' ${cdn.url} 'wasm-unsafe-eval'; worker-src blob:`;
  const html = page(
    `<meta http-equiv="Content-Security-Policy" content="${policy}"><script type="module" src="main.js"></script>`,
  );
  const site = await serveDuring(
    t,
    new Map([
      ["/index.html", html],
      ["/main.js", Buffer.from(script)],
    ]),
  );
  assert.deepEqual(await outcomeAt(`${site.url}/index.html`), RIGHT);
});

test("a page that reads Blosc and zstd downloads at most 220 KB gzipped", async (t) => {
  const data = new Map();
  for (const path of ["blosc", "zstd"])
    await counting({ path, shape: [1 << 22], chunks: [1 << 21], compressor: path }, data);
  const reader = (from) => `
    import { openArray } from "${from}";
    globalThis.outcome = Promise.all(["blosc", "zstd"].map(async (name) => (await (await openArray(name)).get()).data.at(-1)));`;
  writeFileSync(join(app, "reader.js"), reader("zarr-wasm"));
  await esbuild.build({
    absWorkingDir: app,
    entryPoints: ["reader.js"],
    bundle: true,
    splitting: true,
    minify: true,
    format: "esm",
    outdir: "reader",
  });
  data.set("/index.html", page('<script type="module" src="reader.js"></script>'));
  for (const [how, folder, script] of [
    ["unbundled", dist, Buffer.from(reader("./index.js"))],
    ["bundled", join(app, "reader")],
  ]) {
    const files = {
      get: (key) =>
        data.get(key) ??
        onDisk({ "/": folder }).get(key) ??
        (key === "/reader.js" ? script : undefined),
    };
    const server = await serveDuring(t, files);
    assert.deepEqual(await outcomeAt(`${server.url}/index.html`), [2 ** 22 - 1, 2 ** 22 - 1]);
    const scripts = server.log.filter(({ key }) => key.endsWith(".js"));
    const bytes = scripts.reduce((sum, { key }) => sum + gzipSync(files.get(key)).length, 0);
    t.diagnostic(
      `download size, ${how}: ${(bytes / 1000).toFixed(1)} KB gzipped in ${scripts.length} files`,
    );
    assert.ok(
      scripts.some(({ key }) => key.includes("worker")) && bytes <= 220_000,
      `${bytes} bytes`,
    );
  }
});

test("data narrows once the dtype is checked, with no Node types", () =>
  inApp(
    localTool("tsc"),
    "--noEmit",
    "--strict",
    "--module",
    "nodenext",
    "--target",
    "es2022",
    "--lib",
    "es2022,dom",
    "types.ts",
  ));

test("publint and attw are clean", async () => {
  await inApp(localTool("publint"), "run", "--strict", tarball);
  await inApp(localTool("attw"), "--profile", "esm-only", tarball);
});

/** Each export, and each public member of the classes among them. */
function surfaceOf(library) {
  const declared = readdirSync(join(dist, "types"), { recursive: true })
    .filter((name) => name.endsWith(".d.ts"))
    .map((name) => readFileSync(join(dist, "types", name), "utf8"))
    .join("\n");
  return Object.keys(library).map((name) => {
    const body =
      new RegExp(`^export declare class ${name}\\b.*?^}`, "ms").exec(declared)?.[0] ?? "";
    const members = Array.from(
      body.matchAll(/^ {4}(?:readonly |get )?(\w+)\??[<(:= ]/gm),
      ([, member]) => member,
    );
    return [name, ...[...new Set(members)].sort()].join(" ");
  });
}

test("the viewer and the command line work from the installed package", async (t) => {
  const bin = join(app, "node_modules/.bin/zarr-wasm");
  assert.match(
    await inApp(bin, "info", join(root, "examples/weather.zarr")),
    /temperature +\(time: /,
  );
  const tab = await browser.newPage();
  await tab.goto(await startViewer(t, [join(root, "examples/weather.zarr")], bin));
  await settled(tab);
  assert.match(await tab.locator("h1").innerText(), /^temperature/);
  assert.equal((await pixelAt(tab, 0.5, 0.5))[3], 255);
});

test("the exports are the documented ones, and the files name no build machine", async () => {
  assert.deepEqual(
    surfaceOf(await import(join(dist, "index.js"))),
    readFileSync(join(root, "tests/package/exports.txt"), "utf8").trim().split("\n"),
  );
  for (const name of readdirSync(dist).filter((file) => /^\w+-wasm/.test(file))) {
    const wasm = gunzipSync(Buffer.from((await import(join(dist, name))).default, "base64"));
    assert.ok(!wasm.includes(root) && !wasm.includes(".cargo"), name);
  }
});
