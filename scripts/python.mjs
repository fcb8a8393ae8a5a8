// Finds or makes a Python environment with the reference implementations.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { cachedFolder } from "./cached-folder.mjs";
import { ask, root, run, toolCache } from "./shell.mjs";

/** zarr-python writes v3 `struct` from 3.4 on, which needs Python 3.12. */
const SUITABILITY_CHECK = "import sys, ensurepip; assert sys.version_info >= (3, 12)";

const TEST_REQUIREMENTS = join(root, "tests", "requirements.txt");
/** The tools that write references and repositories. They have an environment of their own. */
export const KERCHUNK_REQUIREMENTS = join(root, "tests", "kerchunk.txt");
/** So do those that write and check pyramids. */
export const IMAGING_REQUIREMENTS = join(root, "tests", "imaging.txt");

/** @param {string} program */
function isSuitable(program) {
  return ask(program, ["-c", SUITABILITY_CHECK]) !== undefined;
}

/** A Python that can make a virtual environment. It is installed if there is none. */
function baseInterpreter() {
  const prefix = join(toolCache, "python-3.12");
  const cached = join(prefix, "bin", "python");
  const found = ["python3", "python3.13", "python3.12", cached].find(isSuitable);
  if (found) return found;
  if (!ask("micromamba", ["--version"])) {
    throw new Error("The tests need Python 3.12 or later. Install it, or micromamba.");
  }
  const packages = ["python=3.12", "pip"];
  run("micromamba", ["create", "-y", "-q", "-p", prefix, "-c", "conda-forge", ...packages]);
  return cached;
}

/**
 * The path of a `python` that has these requirements. Each version of a requirements file has an
 * environment of its own, which is made on first use.
 */
export function python(requirements = TEST_REQUIREMENTS) {
  const hash = createHash("sha256").update(readFileSync(requirements)).digest("hex");
  const name =
    requirements === TEST_REQUIREMENTS ? "venv" : `${basename(requirements, ".txt")}-venv`;
  const programIn = (/** @type {string} */ folder) => join(folder, "bin", "python");
  const environment = cachedFolder(`${name}-${hash.slice(0, 12)}`, (folder) => {
    run(baseInterpreter(), ["-m", "venv", folder]);
    run(programIn(folder), ["-m", "pip", "install", "--quiet", "-r", requirements]);
  });
  return programIn(environment);
}
