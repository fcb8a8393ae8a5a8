// Compiles the crate four times, into js/generated. Each build is a module that holds the wasm, and
// its glue as a function that makes a fresh instance.
import { createHash } from "node:crypto";
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";
import { localTool, root, run } from "./shell.mjs";
import { TARGET, toolchain } from "./toolchain.mjs";

const BUILDS = {
  read: "wasm",
  write: "wasm,encode",
  rare: "wasm,bz2,lzma,pcodec",
  views: "wasm-views",
};
const target = resolve(root, process.env.CARGO_TARGET_DIR ?? "target");
// Kept in Cargo's folder, so that checkouts which share that share these too.
const generated = join(target, "generated");

function sourceHash() {
  const sources = readdirSync(join(root, "src"), { recursive: true, encoding: "utf8" }).map(
    (name) => join("src", name),
  );
  const hash = createHash("sha256").update(process.env.ZARR_WASM_NAMES ?? "");
  for (const name of [
    ...sources.sort(),
    "Cargo.toml",
    "Cargo.lock",
    ".cargo/config.toml",
    "scripts/build-wasm.mjs",
  ]) {
    if (statSync(join(root, name)).isFile())
      hash.update(name).update(readFileSync(join(root, name)));
  }
  return hash.digest("hex");
}

/** @param {string} file The ES module that wasm-bindgen wrote. */
function glueFactory(file) {
  const source = readFileSync(file, "utf8");
  const names = [...source.matchAll(/^export (?:function|class) (\w+)/gm)].map((match) => match[1]);
  const members = [...names, "initSync"].join(", ");
  const [bundle] = buildSync({
    stdin: {
      contents: `import { ${members} } from ${JSON.stringify(file)}; glue = { ${members} };`,
      resolveDir: root,
    },
    bundle: true,
    format: "esm",
    minifyWhitespace: true,
    write: false,
    // Handles are freed by hand. A finalizer would call into an instance that has trapped.
    define: { FinalizationRegistry: "undefined" },
  }).outputFiles;
  return `export default function () {\nlet glue;\n${bundle?.text}return glue;\n}\n`;
}

/** @param {string} glue */
function importsOf(glue) {
  const imports = /^function __wbg_get_imports.*?^}$/ms.exec(glue)?.[0];
  if (!imports) throw new Error("wasm-bindgen's glue has changed its form.");
  return imports;
}

/**
 * A panic traps, and nothing ever prints its message. Trapping at once lets wasm-opt remove the code that
 * builds the messages.
 * @param {string} file
 */
async function dropPanicMessages(file) {
  const { default: binaryen } = await import("binaryen");
  const module = binaryen.readBinary(readFileSync(file));
  for (let index = 0; index < module.getNumFunctions(); index++) {
    const { name, body } = binaryen.getFunctionInfo(module.getFunctionByIndex(index));
    const panics = /^core(\[\w+\])?::(panicking::|.*(_failed|_fail|_fail_rt|::panic_\w+)$)/.test(
      name,
    );
    if (panics && body)
      /** @type {any} */ (binaryen).Function.setBody(
        module.getFunctionByIndex(index),
        module.unreachable(),
      );
  }
  binaryen.setDebugInfo(true);
  writeFileSync(file, module.emitBinary());
  module.dispose();
}

/**
 * @param {string} name
 * @param {string} features
 * @param {NodeJS.ProcessEnv} env
 */
async function build(name, features, env) {
  // The name is in what a module imports, so all builds have the same one.
  const out = join(target, "bindings", name);
  const wasm = join(out, "core_bg.wasm");
  // A cdylib in Cargo.toml would break the no_std build.
  const crate = [
    "--lib",
    "--crate-type",
    "cdylib",
    "--no-default-features",
    "--features",
    features,
  ];
  // Panic messages hold source paths, which must not name the machine that built them.
  const home = env.CARGO_HOME ?? join(env.HOME ?? "", ".cargo");
  const registries = existsSync(join(home, "registry", "src"))
    ? readdirSync(join(home, "registry", "src"))
    : [];
  const remap = registries.map(
    (registry) => `--remap-path-prefix=${join(home, "registry", "src", registry)}=`,
  );
  const flags = ["--config", `target.${TARGET}.rustflags=${JSON.stringify(remap)}`];
  // Readers get this crate built for size, since most of it runs once per array; the compressors that it
  // depends on are built for speed either way.
  const tuning = name === "write" ? [] : ["--", "-C", "opt-level=s"];
  run(
    "cargo",
    [
      "rustc",
      "--locked",
      "--release",
      "--target",
      TARGET,
      "--target-dir",
      target,
      ...flags,
      ...crate,
      ...tuning,
    ],
    env,
  );
  const compiled = join(target, TARGET, "release", "zarr_wasm.wasm");
  run("wasm-bindgen", ["--target", "web", "--out-dir", out, "--out-name", "core", compiled], env);
  await dropPanicMessages(wasm);
  run(localTool("wasm-opt"), [
    // The stack grows down towards address 0, so the first KiB is reached only just before it overflows.
    "--low-memory-unused",
    "-O2",
    process.env.ZARR_WASM_NAMES ? "-g" : "--strip-debug",
    "--strip-producers",
    "--strip-target-features",
    wasm,
    "-o",
    wasm,
  ]);

  // Inside a module the wasm needs no bundler set-up, and gzipped first it downloads no larger.
  // Zopfli is slow, and worth it only for the build that everyone downloads.
  const zopfli = name === "read" && (await import("@gfx/zopfli")).default;
  const bytes = readFileSync(wasm);
  const gzipped = zopfli
    ? await zopfli.gzipAsync(bytes, { numiterations: 10 })
    : gzipSync(bytes, { level: 9 });
  const packed = Buffer.from(gzipped).toString("base64");
  /** @type {Record<string, string>} */
  const files = {
    [`${name}-wasm.js`]: `export default "${packed}";\n`,
    [`${name}-wasm.d.ts`]: "declare const packed: string;\nexport default packed;\n",
    [`${name}-glue.js`]: glueFactory(join(out, "core.js")),
    [`${name}-glue.d.ts`]: `export default function (): typeof import("./${name}.js");\n`,
    [`${name}.imports`]: importsOf(readFileSync(join(out, "core.js"), "utf8")),
    [`${name}.d.ts`]: readFileSync(join(out, "core.d.ts"), "utf8"),
  };
  for (const [file, text] of Object.entries(files)) writeFileSync(join(generated, file), text);
}

/**
 * Builds whatever is older than the Rust sources. While tuning, ZARR_WASM_BUILDS=read limits it to one
 * build, and ZARR_WASM_NAMES=1 keeps function names for a profiler.
 */
export async function buildWasm() {
  const hash = sourceHash();
  mkdirSync(generated, { recursive: true });
  for (const [name, features] of Object.entries(BUILDS)) {
    const stamp = join(generated, `${name}.sha256`);
    const wanted = process.env.ZARR_WASM_BUILDS?.split(",").includes(name) ?? true;
    if (existsSync(stamp) && (!wanted || readFileSync(stamp, "utf8") === hash)) continue;
    const env = toolchain();
    run("cargo", ["fetch", "--locked", "--target", TARGET], env);
    await build(name, features, env);
    writeFileSync(stamp, hash);
  }
  // One glue for the three builds of arrays keeps the download small, and needs them to import the same.
  const imports = ["read", "write", "rare"].map((name) =>
    readFileSync(join(generated, `${name}.imports`), "utf8"),
  );
  if (new Set(imports).size > 1)
    throw new Error("The read, write and rare builds differ in what they import.");
  cpSync(generated, join(root, "js", "generated"), { recursive: true });
}
