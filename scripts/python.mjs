// Finds or makes a Python environment with the reference implementations.
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ask, root, run, toolCache } from "./shell.mjs";

/** zarr-python writes v3 `struct` from 3.4 on, which needs Python 3.12. */
function interpreter() {
  const prefix = join(toolCache, "python-3.12");
  const cached = join(prefix, "bin", "python");
  const suitable = "import sys, ensurepip; assert sys.version_info >= (3, 12)";
  const found = ["python3", "python3.13", "python3.12", cached].find(
    (name) => ask(name, ["-c", suitable]) !== undefined,
  );
  if (found) return found;
  if (!ask("micromamba", ["--version"]))
    throw new Error("The tests need Python 3.12 or later. Install it, or micromamba.");
  run("micromamba", [
    "create",
    "-y",
    "-q",
    "-p",
    prefix,
    "-c",
    "conda-forge",
    "python=3.12",
    "pip",
  ]);
  return cached;
}

/** The path of its `python`. Each requirements file has an environment of its own. */
export function python(requirements = join(root, "tests", "requirements.txt")) {
  const folder = join(
    toolCache,
    `venv-${createHash("sha256").update(readFileSync(requirements)).digest("hex").slice(0, 12)}`,
  );
  const [program, stamp] = [join(folder, "bin", "python"), join(folder, "complete")];
  if (!existsSync(stamp)) {
    run(interpreter(), ["-m", "venv", "--clear", folder]);
    run(program, ["-m", "pip", "install", "--quiet", "-r", requirements]);
    writeFileSync(stamp, "");
  }
  return program;
}
