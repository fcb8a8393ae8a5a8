// Bundles the entry `zarr-wasm/zarrita`. It holds none of the library, but imports the `index.js`
// beside it, so that a program which uses both entries has one pool of workers and one set of
// locks.
import { rolldown } from "rolldown";
import { root } from "./shell.mjs";

const OUTPUTS = [
  { file: "dist/zarrita.js", library: "./index.js", minify: false },
  { file: "dist/node/zarrita.js", library: "./index.js", minify: false },
  { file: "dist/workerd/zarrita.js", library: "./index.js", minify: false },
  { file: "dist/zarrita.min.js", library: "./index.min.js", minify: true },
];

/** Writes the entry for each environment. Its declarations are made with the library's. */
export async function buildZarritaEntry() {
  for (const { file, library, minify } of OUTPUTS) {
    const bundle = await rolldown({
      cwd: root,
      input: "js/zarrita/index.ts",
      transform: { target: "es2022" },
      makeAbsoluteExternalsRelative: false,
      plugins: [
        {
          name: "library",
          resolveId: (source) =>
            source.endsWith("/api/index.js") ? { id: library, external: true } : null,
        },
      ],
    });
    await bundle.write({
      file,
      minify: minify && { mangle: { keepNames: { class: true, function: false } } },
      comments: { legal: false, jsdoc: false, annotation: !minify },
    });
    await bundle.close();
  }
}
