// The notices of the code that the package carries inside it.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { buildSync } from "esbuild";
import { ask, root } from "./shell.mjs";
import { TARGET, toolchain } from "./toolchain.mjs";

/** The crates that are compiled to wasm. */
const WASM_CRATES = ["zarr-wasm", "zarr-wasm-plugins", "zarr-wasm-unpacker"];
/** The library, its worker and the command line. The viewer has a file of notices of its own. */
const ENTRY_POINTS = ["js/api/index.ts", "js/runtime/worker.ts", "js/cli/main.ts"];
/** Users install these themselves, so they are in no bundle. */
export const QUEUE_PEERS = ["bullmq", "ioredis"];
/** libjpeg-turbo-rs follows libjpeg, whose licence asks for this sentence. */
const JPEG_CREDIT = "This software is based in part on the work of the Independent JPEG Group.";

/**
 * What `cargo metadata` says of a crate.
 * @typedef {object} Crate
 * @property {string} name
 * @property {string} version
 * @property {string} license
 * @property {string | null} source Null for this project's own crates.
 * @property {string} manifest_path
 */

/**
 * A heading, and the licence files in a package's folder.
 * @param {string} title
 * @param {string} folder
 */
function notice(title, folder) {
  const names = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(licen[cs]e|copying|notice)/i.test(entry.name))
    .map((entry) => entry.name);
  // Where there is a choice of licence, MIT is taken.
  const mitNames = names.filter((name) => /mit/i.test(name));
  const chosenNames = mitNames.length > 0 ? mitNames : names;
  const texts = chosenNames.map((name) => readFileSync(join(folder, name), "utf8"));
  if (texts.length === 0) {
    if (!title.includes("Apache-2.0")) throw new Error(`${title} has no licence file to copy`);
    texts.push(
      "Used under the Apache License 2.0, whose text is in this package's LICENSE-APACHE.",
    );
  }
  return [`== ${title} ==`, ...texts].join("\n\n");
}

/**
 * The notices of the npm packages that went into a bundle.
 * @param {import("esbuild").Metafile} metafile
 */
export function packageNotices(metafile) {
  /** @type {Map<string, string>} */
  const foldersByName = new Map();
  for (const input of Object.keys(metafile.inputs)) {
    const [folder, name] = /^.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(input) ?? [];
    if (folder) foldersByName.set(name, resolve(root, folder));
  }
  const notices = Array.from(foldersByName, ([name, folder]) => notice(name, folder));
  return notices.sort().join("\n\n");
}

/** Follows the imports of the entry points as the build does, and writes nothing. */
function libraryMetafile() {
  const { metafile } = buildSync({
    absWorkingDir: root,
    entryPoints: ENTRY_POINTS,
    bundle: true,
    format: "esm",
    external: ["node:*", ...QUEUE_PEERS],
    outdir: "dist",
    write: false,
    metafile: true,
  });
  return metafile;
}

/** The other people's crates that are linked into any of the wasm modules. */
function linkedCrates() {
  const env = toolchain();
  /** @param {string[]} args */
  const cargo = (...args) => {
    const output = ask("cargo", [...args, "--locked", "--all-features"], env);
    if (!output) throw new Error(`cargo ${args[0]} could not list the crates' dependencies`);
    return output;
  };
  const packages = WASM_CRATES.flatMap((name) => ["--package", name]);
  const edges = ["--edges", "normal,no-proc-macro"];
  const tree = cargo("tree", ...packages, ...edges, "--target", TARGET, "--prefix", "none");
  const linked = new Set(tree.match(/^\S+ v\S+/gm));

  const metadata = cargo("metadata", "--format-version", "1", "--filter-platform", TARGET);
  /** @type {Crate[]} */
  const crates = JSON.parse(metadata).packages;
  return crates.filter(({ name, version, source }) => source && linked.has(`${name} v${version}`));
}

/** The text of dist/THIRD-PARTY-LICENSES.txt. The wasm and the library must have been built. */
export function thirdPartyLicences() {
  const crateNotices = linkedCrates().map(({ name, version, license, manifest_path }) =>
    notice(`${name} ${version} (${license})`, dirname(manifest_path)),
  );
  return [...crateNotices, packageNotices(libraryMetafile()), JPEG_CREDIT].join("\n\n");
}
