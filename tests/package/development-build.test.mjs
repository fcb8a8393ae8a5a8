import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { buildModules } from "../../scripts/build-wasm.mjs";
import { root } from "../../scripts/shell.mjs";
import { tempFolder } from "../support/kit.mjs";

test("in a development build, a panic shows its message and its place", async () => {
  const name = "panicking";
  const builds = [{ name, crate: "zarr-wasm", features: "wasm", glueFrom: name }];
  const modules = await buildModules(builds, { isDevelopment: true });
  const contents = `
    import { compileEmbedded } from "./js/core/compile.ts";
    import { Instance } from "./js/core/instance.ts";
    import createGlue from ${JSON.stringify(join(modules, `${name}-glue.js`))};
    import packed from ${JSON.stringify(join(modules, `${name}-wasm.js`))};
    export const instance = new Instance(compileEmbedded(packed), createGlue);`;
  const outfile = join(tempFolder(), "instance.mjs");
  await build({ stdin: { contents, resolveDir: root }, bundle: true, format: "esm", outfile });
  const { instance } = await import(pathToFileURL(outfile));

  // No plan ever packs a projection into no words.
  const misuse = () => instance.call((wasm) => wasm.projectionRuns(new Float64Array()));
  assert.throws(misuse, {
    name: "ZarrError",
    message: /panicked at src\/wasm\/\w+\.rs:\d+:\d+:\n\w+/,
  });
  assert.equal(
    instance.call((wasm) => wasm.decodeDocument(Uint8Array.of(65))),
    "A",
  );
});
