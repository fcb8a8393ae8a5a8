// Runs Python with the tools that write and check pyramids.
import { join } from "node:path";
import { IMAGING_REQUIREMENTS, python } from "../../scripts/python.mjs";
import { root } from "../../scripts/shell.mjs";
import { runPython } from "./kit.mjs";

/** Like `runPython`, with all of tests/interop/pyramids.py imported. */
export function runImaging(code, path) {
  const prelude = `sys.path.insert(0, ${JSON.stringify(join(root, "tests/interop"))})
from pyramids import *
`;
  return runPython(code, path, { prelude, program: python(IMAGING_REQUIREMENTS) });
}
