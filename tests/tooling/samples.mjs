import { cpSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { root } from "../../scripts/shell.mjs";
import { tempFolder } from "../support/kit.mjs";

/** A temporary folder with copies of the project's `copied` paths, and `files` written in it. */
export function sampleProject({ copied = [], files = {} }) {
  const folder = tempFolder();
  for (const path of copied) {
    // With the old times, cargo does not compile again what has not changed.
    cpSync(join(root, path), join(folder, path), { recursive: true, preserveTimestamps: true });
  }
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), `${text}\n`);
  }
  return folder;
}
