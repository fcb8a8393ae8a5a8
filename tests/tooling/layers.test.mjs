// Runs Biome, with the project's own configuration, on imports that it must refuse or allow.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { localTool, root } from "../../scripts/shell.mjs";
import { sampleProject } from "./samples.mjs";

const LAYERS = "base core stores storage model runtime ops copy dataset multiscale api".split(" ");
/** Clients of the public API that other clients import. */
const SHARED = ["format", "sources"];
const CLIENTS = [...SHARED, "cli", "zarrita", "bullmq"];

const WRONG_LAYER = /may import only the layers before it/;
const NOT_PUBLIC = /Use the public API/;

/** What Biome says of each file that it refuses. */
function complaintsAbout(files) {
  const folder = sampleProject({ copied: ["biome.json", "scripts/lint"], files });
  const options = ["--vcs-enabled=false", "--reporter=github", "--max-diagnostics=none"];
  const { status, stdout, stderr } = spawnSync(
    localTool("biome"),
    ["lint", ...options, ...Object.keys(files)],
    { cwd: folder, encoding: "utf8" },
  );
  const complaints = {};
  for (const [, path, message] of stdout.matchAll(/^::error .*?file=([^,]+),.*?::(.*)/gm)) {
    const file = Object.keys(files).find((name) => path.endsWith(name));
    complaints[file] = `${complaints[file] ?? ""}${message}\n`;
  }
  assert.equal(status, Object.keys(complaints).length > 0 ? 1 : 0, stderr);
  return complaints;
}

/** Checks that Biome refuses just the `refused` files, each with this message. */
function expectVerdicts({ refused, allowed = {}, message }) {
  const complaints = complaintsAbout({ ...refused, ...allowed });
  assert.deepEqual(Object.keys(complaints).sort(), Object.keys(refused).sort());
  for (const [file, said] of Object.entries(complaints)) assert.match(said, message, file);
}

const reexport = (path) => `export { value } from "${path}";`;

test("every folder of js/ is a layer or a client, and so has rules", () => {
  const known = [...LAYERS, ...CLIENTS];
  const unknown = readdirSync(join(root, "js")).filter((name) => !known.includes(name));
  assert.deepEqual(unknown, []);
});

test("each layer may import those before it, and nothing after it", () => {
  const refused = {};
  const allowed = {};
  for (const [position, layer] of LAYERS.entries()) {
    for (const [otherPosition, other] of [...LAYERS, ...CLIENTS].entries()) {
      const files = otherPosition > position ? refused : allowed;
      files[`js/${layer}/uses-${other}.ts`] = reexport(`../${other}/file.js`);
      files[`js/${layer}/deep/uses-${other}.ts`] = reexport(`../../${other}/deep/file.js`);
    }
    refused[`js/${layer}/uses-package.ts`] = reexport("zarr-wasm");
  }
  expectVerdicts({ refused, allowed, message: WRONG_LAYER });
});

test("the direction holds for every form of import", () => {
  const refused = {
    "js/model/value.ts": 'import { value } from "../ops/file.js"; export const copy = value;',
    "js/model/type.ts": 'import type { Type } from "../ops/file.js"; export type List = Type[];',
    "js/model/effect.ts": 'import "../ops/file.js";',
    "js/model/all.ts": 'export * from "../ops/file.js";',
    "js/model/exported-type.ts": 'export type { Type } from "../ops/file.js";',
    "js/api/dynamic.ts": 'export const load = () => import("../cli/file.js");',
  };
  expectVerdicts({ refused, message: WRONG_LAYER });
});

test("a type cannot go round the rules by being written as import()", () => {
  expectVerdicts({
    refused: {
      "js/model/module.ts": 'export type Module = typeof import("../ops/file.js");',
      "js/api/member.ts": 'export type Member = import("../cli/file.js").Type;',
      "www/member.ts": 'export type Member = import("../js/ops/file.js").Type;',
    },
    allowed: {
      "js/base/node.ts": 'export type Files = typeof import("node:fs");',
      "js/api/lazy.ts": 'export type Feature = typeof import("./features/writing.js");',
    },
    message: /Use `import type`/,
  });
});

test("files may not form a cycle, even by types or dynamic imports", () => {
  const refused = {
    "js/ops/a.ts": reexport("./b.js"),
    "js/ops/b.ts": reexport("./c.js"),
    "js/ops/c.ts": reexport("./a.js"),
    "js/model/tree.ts": 'import type { Leaf } from "./leaf.js"; export type Tree = Leaf[];',
    "js/model/leaf.ts": 'import type { Tree } from "./tree.js"; export type Leaf = { of: Tree };',
    "js/api/loader.ts": 'export const value = () => import("./loaded.js");',
    "js/api/loaded.ts": reexport("./loader.js"),
    "www/a.ts": reexport("./b.js"),
    "www/b.ts": reexport("./a.js"),
  };
  expectVerdicts({ refused, message: /part of a cycle/ });
});

test("only js/core imports the generated wasm", () => {
  const later = LAYERS.slice(LAYERS.indexOf("core") + 1);
  const refused = Object.fromEntries(
    later.map((layer) => [`js/${layer}/wasm.ts`, reexport("../core/generated/full.js")]),
  );
  const allowed = { "js/core/wasm.ts": reexport("./generated/full.js") };
  expectVerdicts({ refused, allowed, message: /Only js\/core calls wasm/ });
});

test("only js/api loads code lazily, apart from generated files and Node's modules", () => {
  const loading = (path) => `export const load = () => import("${path}");`;
  const others = [...LAYERS, ...CLIENTS].filter((name) => name !== "api");
  expectVerdicts({
    refused: {
      ...Object.fromEntries(others.map((name) => [`js/${name}/lazy.ts`, loading("./file.js")])),
      "js/ops/computed.ts": "export const load = (path: string) => import(path);",
    },
    allowed: {
      "js/api/lazy.ts": loading("../ops/file.js"),
      "js/core/builds.ts": loading("./generated/full-wasm.js"),
      "js/runtime/pool.ts": loading("./generated/worker-source.js"),
      "js/stores/files.ts": loading("node:fs/promises"),
    },
    message: /Only js\/api loads code lazily/,
  });
});

test("the command line and the viewer import the public API alone", () => {
  const refused = { "www/built.ts": reexport("../dist/chunk.js") };
  const allowed = { "www/public.ts": reexport("zarr-wasm") };
  for (const layer of LAYERS) {
    refused[`www/uses-${layer}.ts`] = reexport(`../js/${layer}/file.js`);
  }
  for (const client of CLIENTS) {
    // The viewer bundles js/format, and would get a second library by the path of the source.
    const entry = client === "format" ? "zarr-wasm" : "../api/index.js";
    allowed[`js/${client}/public.ts`] = reexport(entry);
    for (const layer of LAYERS) {
      refused[`js/${client}/uses-${layer}.ts`] = reexport(`../${layer}/file.js`);
    }
  }
  expectVerdicts({ refused, allowed, message: NOT_PUBLIC });
});

test("the code that clients share imports no other client, and js/format runs in a browser", () => {
  const refused = {
    "js/format/source.ts": reexport("../api/index.js"),
    "js/format/files.ts": reexport("node:fs"),
    "js/format/promises.ts": reexport("node:fs/promises"),
    "www/uses-sources.ts": reexport("../js/sources/file.js"),
  };
  const allowed = {
    "js/sources/files.ts": reexport("node:fs"),
    "js/bullmq/uses-sources.ts": reexport("../sources/file.js"),
    "www/text/uses-format.ts": reexport("../../js/format/file.js"),
  };
  for (const shared of SHARED) {
    allowed[`js/cli/uses-${shared}.ts`] = reexport(`../${shared}/file.js`);
    for (const other of CLIENTS.filter((client) => client !== shared)) {
      refused[`js/${shared}/uses-${other}.ts`] = reexport(`../${other}/file.js`);
    }
  }
  expectVerdicts({ refused, allowed, message: NOT_PUBLIC });
});
