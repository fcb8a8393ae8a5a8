// What users see of the boundary with WebAssembly, and of the package's own code.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { inspect } from "node:util";
import * as zarr from "zarr-wasm";
import { root } from "../../scripts/shell.mjs";
import { counting, refuses, runNode } from "../support/kit.mjs";

/**
 * A program in which `failNextRead(error)` makes the core's next read of a chunk throw `error`, and
 * `instanceCount` counts the instances that have been made.
 */
const withFailingCore = (code) => `
  import * as zarr from "zarr-wasm";
  let nextError;
  let instanceCount = 0;
  const failNextRead = (error) => {
    nextError = error;
  };
  WebAssembly.Instance = new Proxy(WebAssembly.Instance, {
    construct(Real, args) {
      const { exports } = new Real(...args);
      instanceCount++;
      const failing = (read) => (...all) => {
        const error = nextError;
        nextError = undefined;
        if (error) throw error;
        return read(...all);
      };
      const wasmarray_read = failing(exports.wasmarray_read);
      const wasmarray_readElement = failing(exports.wasmarray_readElement);
      return { exports: { ...exports, wasmarray_read, wasmarray_readElement } };
    },
  });
  const map = new Map();
  const array = await zarr.createArray(map, { shape: [100], chunks: [1], dtype: "int8" });
  await array.set(null, 3);
  await array.get([0]);
  ${code}`;

test("an instance that traps is replaced, and a read in progress goes on", async () => {
  const program = withFailingCore(`
    let release;
    const held = new Promise((resolve) => (release = resolve));
    const get = async (key) => {
      if (key.startsWith("/c")) await held;
      return map.get(key);
    };
    const slow = (await zarr.openArray({ get })).get();
    const before = instanceCount;
    failNextRead(new WebAssembly.RuntimeError("unreachable"));
    const error = await array.get([0]).catch((cause) => cause);
    release();
    const areAllRight = (await slow).data.every((value) => value === 3);
    console.log(error.code, await array.get([0]), areAllRight, instanceCount - before);`);
  assert.equal(await runNode(program), "CORRUPT_CHUNK 3 true 1\n");
});

test("a JavaScript exception inside a call is not reported as damaged data", async () => {
  const program = withFailingCore(`
    const thrown = new TypeError("from JavaScript");
    failNextRead(thrown);
    const error = await array.get([0]).catch((cause) => cause);
    failNextRead(new RangeError("Maximum call stack size exceeded"));
    const exhausted = await array.get([0]).catch((cause) => cause);
    console.log(error === thrown, exhausted.code, await array.get([0]));`);
  assert.equal(await runNode(program), "true LIMIT_EXCEEDED 3\n");
});

test("importing the package compiles no WebAssembly and starts no worker", async () => {
  const program = `
    import threads from "node:worker_threads";
    const made = [];
    for (const [owner, name] of [[WebAssembly, "Module"], [threads, "Worker"]]) {
      owner[name] = new Proxy(owner[name], {
        construct(Real, args) {
          made.push(name);
          return new Real(...args);
        },
      });
    }
    const zarr = await import("zarr-wasm");
    console.log(made.length);
    await zarr.open("examples/weather.zarr");
    console.log(made.join());`;
  assert.equal(await runNode(program), "0\nModule\n");
});

test("an uncaught error prints a short report", () => {
  const program = 'import { open } from "zarr-wasm"; await open(new Map());';
  const args = ["--input-type=module", "-e", program];
  const { stderr, status } = spawnSync(process.execPath, args, { cwd: root, encoding: "utf8" });
  assert.equal(status, 1);
  assert.match(stderr, /ZarrError: no Zarr array or group opens/);
  assert.ok(stderr.length < 2000, `${stderr.length} characters`);
});

test("objects print under their real class names", async () => {
  const { array } = await counting({ shape: [2] });
  const ds = zarr.dataset({ coords: { x: [1, 2] } });
  const objects = [array, array.view(), ds, ds.variable("x"), new zarr.MemoryStore()];
  const names = objects.map((object) => /^\w+/.exec(inspect(object))[0]);
  assert.deepEqual(names, ["ZarrArray", "ZarrView", "Dataset", "Variable", "MemoryStore"]);
  for (const [name, exported] of Object.entries(zarr)) assert.equal(exported.name, name);
});

test("arrays, views and groups print what they hold", async () => {
  const group = await zarr.createGroup(new Map(), { attrs: { title: "Survey" } });
  const array = await group.createArray("a", { shape: [4, 6], chunks: [2, 3], dtype: "int8" });
  assert.match(inspect(group), /^ZarrGroup .*path: '\/'.*title: 'Survey'/s);
  assert.match(inspect(array), /path: '\/a'.*shape: \[ 4, 6 \].*chunks: \[ 2, 3 \].*'int8'/s);
  assert.match(inspect(array.transpose(), { depth: null }), /^ZarrView .*shape: \[ 6, 4 \]/s);
  assert.equal(inspect([array], { depth: 0 }), "[ [ZarrArray] ]");
});

test("chunkCoords places an array's own keys, and no others", async () => {
  const layout = { shape: [4, 6], chunks: [2, 2], dtype: "int8" };
  const v3 = await zarr.createArray(new Map(), layout);
  const v2 = await zarr.createArray(new Map(), { ...layout, zarrFormat: 2 });
  assert.deepEqual(v3.chunkCoords("c/1/2"), [1, 2]);
  assert.deepEqual(v2.chunkCoords("1.2"), [1, 2]);
  for (const key of ["1.2", "c/1", "c/1/x", "c/01/2", "zarr.json"]) {
    assert.equal(v3.chunkCoords(key), undefined, key);
  }
  await refuses(() => v3.chunkCoords(5), "INVALID_VALUE", /must be a string/);
});
