// DEFLATE in a program that only reads. Each test has a fresh process, which has not loaded `full`.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { DEFLATE_CASES, readCounting, writeDeflateStores } from "../support/deflate-stores.mjs";
import { runNode } from "../support/kit.mjs";
import { onDisk, serve } from "../support/server.mjs";

const server = await serve(onDisk({ "/": await writeDeflateStores() }));
after(server.close);

async function readInFreshNode(entry, options) {
  const printed = await runNode(`
    let hasLoadedPlugin = false;
    WebAssembly.Module = new Proxy(WebAssembly.Module, {
      construct(Module, args) {
        const module = new Module(...args);
        hasLoadedPlugin ||= Module.exports(module).some(({ name }) => name === "inflate");
        return module;
      },
    });
    const zarr = await import("${entry}");
    const outcome = await (${readCounting})(zarr, ${JSON.stringify(options)});
    console.log(JSON.stringify({ outcome, hasLoadedPlugin }));`);
  return JSON.parse(printed);
}

for (const { title, name, how, workers, outcome, needsPlugin } of DEFLATE_CASES) {
  const options = { url: `${server.url}/${name}`, workers, how };

  test(`${title} loads no plug-in with the entry for Node`, async () => {
    const found = await readInFreshNode("zarr-wasm", options);
    assert.match(found.outcome, outcome);
    assert.equal(found.hasLoadedPlugin, false);
  });

  test(`${title} loads ${needsPlugin ? "the" : "no"} plug-in with the browsers' entry`, async () => {
    const found = await readInFreshNode("./dist/index.js", options);
    assert.match(found.outcome, outcome);
    assert.equal(found.hasLoadedPlugin, needsPlugin);
  });
}
