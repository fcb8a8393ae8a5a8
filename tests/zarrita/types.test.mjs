// The same typed programs compile against zarrita's declarations and against ours.
import assert from "node:assert/strict";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { localTool, root } from "../../scripts/shell.mjs";
import { runProgram, tempFolder } from "../support/kit.mjs";

const OURS = join(root, "dist/types/zarrita/index.d.ts");
const declarationsOf = (name) => join(root, "node_modules", name, "dist/src/index.d.ts");
const PROGRAMS_BY_PACKAGE = {
  "zarrita-0.5": ["common.ts", "older.ts"],
  "zarrita-0.6": ["common.ts", "older.ts"],
  zarrita: ["common.ts", "latest.ts"],
};

/** Compiles programs with "zarrita" mapped to these declarations, and gives the errors' text. */
async function errorsOf(programs, declarations, { source = "" } = {}) {
  const folder = tempFolder();
  for (const name of programs)
    copyFileSync(join(root, "tests/zarrita/typed", name), join(folder, name));
  writeFileSync(join(folder, "source.ts"), `${source}\nexport {};`);
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  const compilerOptions = {
    strict: true,
    noEmit: true,
    module: "nodenext",
    target: "es2022",
    lib: ["es2022", "dom"],
    types: [],
    skipLibCheck: declarations !== OURS,
    paths: { zarrita: [declarations] },
  };
  writeFileSync(join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions }));
  return runProgram(localTool("tsc"), ["-p", folder]).catch((error) => error.message);
}

/** The names of the types that a file of declarations exports, apart from its classes. */
function typeNamesIn(file) {
  const text = readFileSync(file, "utf8");
  const matches = (pattern) => Array.from(text.matchAll(pattern), ([, name]) => name);
  const starred = matches(/^export type \* from "(\..*)\.js"/gm);
  return [
    ...matches(/^export (?:type|interface) (\w+)/gm),
    ...matches(/[{,] type (\w+)/g),
    ...matches(/^export type \{(.*)\}/gm).flatMap((list) => list.match(/\w+/g)),
    ...starred.flatMap((module) => typeNamesIn(join(dirname(file), `${module}.d.ts`))),
  ];
}

for (const [name, programs] of Object.entries(PROGRAMS_BY_PACKAGE)) {
  test(`the typed programs for ${name} compile against it`, async () => {
    assert.equal(await errorsOf(programs, declarationsOf(name)), "");
  });
}

test("all the typed programs compile against ours, which exports each of zarrita's types", async () => {
  const files = Object.keys(PROGRAMS_BY_PACKAGE).map(declarationsOf);
  const storeTypes = join(root, "node_modules/@zarrita/storage/dist/src/types.d.ts");
  const names = new Set([...files, storeTypes].flatMap(typeNamesIn));
  for (const name of ["FileSystemStore", "ReferenceStore", "ZipFileStore"]) names.add(name);
  assert.ok(names.has("Chunk") && names.has("Listable") && names.has("AsyncMutable"));
  const source = `export type { ${[...names].join(", ")} } from "zarrita";`;
  assert.equal(await errorsOf(["common.ts", "older.ts", "latest.ts"], OURS, { source }), "");
});
