// Cloudflare's runtime, with the package bundled as Wrangler bundles it.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { build } from "esbuild";
import { toolPath } from "../../scripts/runtimes.mjs";
import { root } from "../../scripts/shell.mjs";
import { samplesOf } from "../package/samples.mjs";
import { count, counting, isChunk, tempFolder } from "../support/kit.mjs";
import { serveDuring } from "../support/server.mjs";
import {
  checkConformance,
  checkParallelWriters,
  checkReading,
  checkWriting,
  httpPlaces,
} from "./checks.mjs";
import { resultOf, serveRepository, startProgram } from "./host.mjs";

/** The first gives a Worker Node's modules. From the second on, `fetch` takes `cache`. */
const COMPATIBILITY_DATES = {
  "workerd with Node's modules": "2026-12-01",
  "workerd of 2024": "2024-11-11",
};

/** Gives the folder of worker.js and the wasm files that it imports. */
async function bundle(code) {
  const folder = tempFolder();
  await build({
    stdin: { contents: code, resolveDir: root },
    bundle: true,
    format: "esm",
    conditions: ["workerd", "worker", "browser"],
    loader: { ".wasm": "copy" },
    outfile: join(folder, "worker.js"),
    logOverride: { "ignored-bare-import": "silent" },
  });
  return folder;
}

function configurationFor(folder, date) {
  const wasmNames = readdirSync(folder).filter((name) => name.endsWith(".wasm"));
  const wasmModules = wasmNames.map((name) => `(name = "${name}", wasm = embed "${name}")`);
  return `
    using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (
      services = [
        (name = "main", worker = (
          modules = [(name = "worker.js", esModule = embed "worker.js"), ${wasmModules}],
          compatibilityDate = "${date}",
        )),
        (name = "internet", network = (allow = ["127.0.0.1/32"])),
      ],
      sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")],
    );`;
}

/** Serves a Worker until the file's tests are over. Gives a function that sends it a request. */
async function startWorker(code, date) {
  const folder = await bundle(code);
  const file = join(folder, "config.capnp");
  writeFileSync(file, configurationFor(folder, date));
  const workerd = startProgram(toolPath("workerd"), ["serve", file, "--control-fd=3"]);
  after(() => workerd.stop());
  const [announcement] = await workerd.whileAlive(once(workerd.control, "data"));
  const url = `http://127.0.0.1:${JSON.parse(announcement).port}`;
  return async (body, signal) => {
    const sending = fetch(url, { method: "POST", body: JSON.stringify(body), signal });
    const response = await workerd.whileAlive(sending);
    assert.equal(response.status, 200);
    return response.json();
  };
}

const { url } = await serveRepository();
const newUrl = await httpPlaces();
const newMemory = () => ({ kind: "memory" });
const dates = Object.values(COMPATIBILITY_DATES);
const guest = 'export { default } from "./tests/runtimes/guest/worker.mjs";';
const senders = await Promise.all(dates.map((date) => startWorker(guest, date)));
const [sample] = samplesOf(readFileSync(join(root, "docs/runtimes.md"), "utf8"), "js workerd");
const localSample = sample.replace("https://example.org", `${url}/examples`);
const askSample = await startWorker(localSample, dates[0]);

test("the manual's Worker answers with the first latitude", async () => {
  assert.equal(await askSample(), 60);
});

for (const [index, name] of Object.keys(COMPATIBILITY_DATES).entries()) {
  const send = senders[index];
  const run = (scenario, ...args) => send({ scenario, args }).then(resultOf);
  const runtime = { url, run, runInOther: run };

  checkReading(name, runtime);
  checkWriting(`${name}, in memory`, runtime, newMemory, { temp: newMemory() });
  checkConformance(`${name}, over HTTP`, runtime, newUrl);
  checkParallelWriters(`${name}, over HTTP`, runtime, newUrl);

  test(`${name}: a rechunk that needs a temp store and has none says so`, async () => {
    await assert.rejects(run("rechunk", newMemory(), newMemory()), /pass a store as temp/);
  });

  test(`${name}: requests that follow one another each read an element`, async (t) => {
    const { store } = await counting({ shape: [8], chunks: [2] });
    const server = await serveDuring(t, store.map);
    for (const position of [1, 5, 1]) {
      assert.equal(await run("readElement", server.url, [position]), position);
    }
  });

  test(`${name}: a request that is stuck and then dropped holds up no other`, async (t) => {
    const { store } = await counting({ shape: [200], chunks: [2] });
    let onStuck;
    const stuck = new Promise((resolve) => {
      onStuck = resolve;
    });
    const server = await serveDuring(t, store.map, ({ key }) => {
      if (!isChunk(key)) return undefined;
      onStuck();
      return null;
    });
    const client = new AbortController();
    const dropped = send({ scenario: "readAll", args: [server.url] }, client.signal);
    await stuck;
    server.quirk = undefined;
    assert.deepEqual(await run("readAll", server.url), [...count(200)]);
    client.abort();
    await assert.rejects(dropped, { name: "AbortError" });
    assert.deepEqual(await run("readAll", server.url), [...count(200)]);
  });
}
