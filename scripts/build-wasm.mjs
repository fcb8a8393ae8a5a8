// Compiles the builds of the core and the codec plug-ins, into js/core/generated.
//
// These variables help in development:
// - ZARR_WASM_DEV=1 builds quickly, without optimising, and a panic shows its message and place.
// - ZARR_WASM_NAMES=1 keeps the names of functions in a release build, for a profiler.
// - ZARR_WASM_BUILDS=read,full leaves the other builds as they are, if they exist.
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { pack, writeTextModule } from "./embed.mjs";
import { root, run, runAsync } from "./shell.mjs";
import { bindgenProgram, TARGET, toolchain } from "./toolchain.mjs";
import { checkGlueServes, glueFactory } from "./wasm-glue.mjs";

/**
 * @typedef {object} Build
 * @property {string} name
 * @property {string} crate
 * @property {string} features
 * @property {string} [glueFrom] The build whose glue must serve this one too. Only the unpacker
 *   has no glue.
 * @property {boolean} [isSmall] Whether size matters more than the speed of the crate's own code.
 * @property {boolean} [usesDeflatePlugin] Whether it leaves DEFLATE to the plug-in.
 */

/** @type {Build[]} The slowest come first, to be optimised while the others compile. */
export const BUILDS = [
  { name: "full", crate: "zarr-wasm", features: "wasm-views,encode", glueFrom: "full" },
  { name: "jpegxl", crate: "zarr-wasm-plugins", features: "jpegxl", glueFrom: "bz2" },
  // Most of this crate runs once for each array. The decompressors are built for speed either way.
  {
    name: "read",
    crate: "zarr-wasm",
    features: "wasm",
    glueFrom: "full",
    isSmall: true,
    usesDeflatePlugin: true,
  },
  // It takes the place of `read` in the entry for Node, where nothing is downloaded.
  { name: "node", crate: "zarr-wasm", features: "wasm", glueFrom: "read", isSmall: true },
  {
    name: "deflate",
    crate: "zarr-wasm-plugins",
    features: "deflate",
    glueFrom: "deflate",
    isSmall: true,
  },
  { name: "bz2", crate: "zarr-wasm-plugins", features: "bz2", glueFrom: "bz2" },
  { name: "lzma", crate: "zarr-wasm-plugins", features: "lzma", glueFrom: "bz2" },
  { name: "pcodec", crate: "zarr-wasm-plugins", features: "pcodec", glueFrom: "bz2" },
  { name: "json2", crate: "zarr-wasm-plugins", features: "json2", glueFrom: "bz2" },
  { name: "categorize", crate: "zarr-wasm-plugins", features: "categorize", glueFrom: "bz2" },
  { name: "jpeg", crate: "zarr-wasm-plugins", features: "jpeg", glueFrom: "bz2" },
  { name: "jpeg2k", crate: "zarr-wasm-plugins", features: "jpeg2k", glueFrom: "bz2" },
  { name: "png", crate: "zarr-wasm-plugins", features: "png", glueFrom: "bz2" },
  { name: "unpacker", crate: "zarr-wasm-unpacker", features: "", isSmall: true },
];

const SOURCES = ["src", "plugins", "unpacker", ".cargo", "Cargo.toml", "Cargo.lock"];
const SCRIPTS = ["build-wasm.mjs", "embed.mjs", "optimize-wasm.mjs", "wasm-glue.mjs"];

const cargoFolder = resolve(root, process.env.CARGO_TARGET_DIR ?? "target");

/** @param {string} path A file or folder below the root. */
function filesAt(path) {
  if (fs.statSync(join(root, path)).isFile()) return [path];
  const names = fs.readdirSync(join(root, path), { recursive: true, encoding: "utf8" });
  const paths = names.sort().map((name) => join(path, name));
  return paths.filter((below) => fs.statSync(join(root, below)).isFile());
}

function hashOfSources() {
  const hash = createHash("sha256").update(process.env.ZARR_WASM_NAMES ?? "");
  const scripts = SCRIPTS.map((name) => join("scripts", name));
  for (const path of [...SOURCES, ...scripts].flatMap(filesAt)) {
    hash.update(path).update(fs.readFileSync(join(root, path)));
  }
  return hash.digest("hex");
}

/**
 * The messages of panics hold source paths, which must not name the machine that built them.
 * @param {NodeJS.ProcessEnv} env
 */
function pathRemapping(env) {
  const registries = join(env.CARGO_HOME ?? join(homedir(), ".cargo"), "registry", "src");
  const names = fs.existsSync(registries) ? fs.readdirSync(registries) : [];
  const flags = names.map((name) => `--remap-path-prefix=${join(registries, name)}=`);
  return ["--config", `target.${TARGET}.rustflags=${JSON.stringify(flags)}`];
}

/**
 * Compiles a build, and returns the path of a copy that the next build will not overwrite.
 * @param {Build} build
 * @param {{ folder: string, isDevelopment: boolean, env: NodeJS.ProcessEnv }} options
 */
async function compile(build, { folder, isDevelopment, env }) {
  // The unpacker is small, and too slow unless it is optimised.
  const isOptimized = !isDevelopment || !build.glueFrom;
  const showsPanics = isDevelopment && build.crate === "zarr-wasm";
  const features = showsPanics ? `${build.features},panic-messages` : build.features;
  const args = [
    ...["rustc", "--locked", "--package", build.crate, "--lib"],
    // A cdylib in the crate's Cargo.toml would break the no_std build.
    ...["--crate-type", "cdylib"],
    ...["--no-default-features", "--features", features],
    ...["--profile", isOptimized ? "release" : "dev"],
    ...["--target", TARGET, "--target-dir", cargoFolder],
    // A development build keeps its paths, so that it can reuse what the tests in wasm compiled.
    ...(isOptimized ? pathRemapping(env) : []),
    "--",
    ...(build.isSmall && isOptimized ? ["-C", "opt-level=s"] : []),
    ...(build.usesDeflatePlugin ? ["--cfg", "deflate_plugin"] : []),
  ];
  await runAsync("cargo", args, env);
  const fileName = `${build.crate.replaceAll("-", "_")}.wasm`;
  const copy = join(folder, `${build.name}.wasm`);
  fs.cpSync(join(cargoFolder, TARGET, isOptimized ? "release" : "debug", fileName), copy);
  return copy;
}

/**
 * @param {string} wasm The file, which is changed in place.
 * @param {Build} build
 */
async function optimize(wasm, build) {
  const flags = build.isSmall ? ["--small"] : [];
  await runAsync(process.execPath, ["scripts/optimize-wasm.mjs", wasm, ...flags]);
}

/**
 * Turns a compiled build into modules. NAME-wasm.js embeds the wasm compressed, and
 * NAME-wasm-plain.js as it is. NAME-glue.js makes instances, and NAME.d.ts has their types.
 * @param {Build} build
 * @param {string} compiled
 * @param {{ folder: string, isDevelopment: boolean, bindgen: Promise<string> }} options
 */
async function writeModules(build, compiled, { folder, isDevelopment, bindgen }) {
  const stem = join(folder, "modules", build.name);
  if (!build.glueFrom) {
    if (!isDevelopment) await optimize(compiled, build);
    writeTextModule(`${stem}-wasm`, fs.readFileSync(compiled, "base64"));
    return;
  }
  const bindings = join(folder, build.name);
  const wasm = join(bindings, "core_bg.wasm");
  await runAsync(await bindgen, [compiled, bindings]);
  if (!isDevelopment) await optimize(wasm, build);
  writeTextModule(`${stem}-wasm`, pack(fs.readFileSync(wasm)));
  writeTextModule(`${stem}-wasm-plain`, fs.readFileSync(wasm, "base64"));

  fs.cpSync(join(bindings, "core.d.ts"), `${stem}.d.ts`);
  fs.writeFileSync(`${stem}-glue.js`, glueFactory(join(bindings, "core.js")));
  const declaration = `export default function (): typeof import("./${build.glueFrom}.js");\n`;
  fs.writeFileSync(`${stem}-glue.d.ts`, declaration);
}

/**
 * Builds whichever of `builds` are older than their sources, and returns the folder of their
 * modules. It lies in Cargo's folder, so that checkouts which share that share these too.
 * @param {Build[]} builds
 * @param {{ isDevelopment: boolean }} options
 */
export async function buildModules(builds, { isDevelopment }) {
  const folder = join(cargoFolder, isDevelopment ? "generated-development" : "generated-release");
  fs.mkdirSync(join(folder, "modules"), { recursive: true });
  const hash = hashOfSources();
  const chosen = process.env.ZARR_WASM_BUILDS?.split(",");
  const stampOf = (/** @type {Build} */ build) => join(folder, `${build.name}.sha256`);
  const outdated = builds.filter((build) => {
    if (!fs.existsSync(stampOf(build))) return true;
    const isChosen = chosen?.includes(build.name) ?? true;
    return isChosen && fs.readFileSync(stampOf(build), "utf8") !== hash;
  });
  if (outdated.length === 0) return join(folder, "modules");

  const env = toolchain();
  run("cargo", ["fetch", "--locked", "--target", TARGET], env);
  const options = { folder, isDevelopment, env, bindgen: bindgenProgram(env) };
  const finishing = [];
  for (const build of outdated) {
    finishing.push(writeModules(build, await compile(build, options), options));
  }
  await Promise.all(finishing);

  const glueOf = (/** @type {string} */ name) =>
    fs.readFileSync(join(folder, name, "core.js"), "utf8");
  for (const { name, glueFrom } of builds) {
    if (glueFrom) checkGlueServes(glueOf(glueFrom), glueOf(name), name);
  }
  for (const build of outdated) fs.writeFileSync(stampOf(build), hash);
  return join(folder, "modules");
}

export async function buildWasm() {
  const modules = await buildModules(BUILDS, { isDevelopment: Boolean(process.env.ZARR_WASM_DEV) });
  fs.cpSync(modules, join(root, "js/core/generated"), { recursive: true });
}
