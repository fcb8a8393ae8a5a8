// The package as users get it: packed, and installed into an app of their own.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../scripts/shell.mjs";
import { runProgram, tempFolder } from "../support/kit.mjs";

/** What `exercise` in app/exercise.js gives when the library and its workers work. */
export const EXERCISED = { values: [3, 4], jobs: 4 };

/** Packs a copy that has no scripts, because `prepare` would rebuild dist/ under other tests. */
async function packTarball() {
  const staged = tempFolder();
  const manifest = JSON.parse(readFileSync(join(root, "package.json")));
  for (const name of [...manifest.files, "README.md"]) {
    cpSync(join(root, name), join(staged, name), { recursive: true });
  }
  writeFileSync(join(staged, "package.json"), JSON.stringify({ ...manifest, scripts: {} }));
  const printedName = await runProgram("npm", ["pack", "--silent"], { cwd: staged });
  return join(staged, printedName.trim());
}

/** Installs the tarball beside a copy of the files in app/. `inApp` runs a program there. */
export async function installPackage() {
  const tarball = await packTarball();
  const app = tempFolder();
  const inApp = (program, ...args) => runProgram(program, args, { cwd: app });
  writeFileSync(join(app, "package.json"), '{ "type": "module" }');
  await inApp("npm", "install", "--offline", "--no-audit", tarball);
  cpSync(join(root, "tests/package/app"), app, { recursive: true });
  return { tarball, app, inApp, dist: join(app, "node_modules/zarr-wasm/dist") };
}
