import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { root } from "../../scripts/shell.mjs";
import { runPythonFile } from "../support/kit.mjs";

/**
 * The folder and cases of a corpus, which Python writes on first use. `script` is the name of a
 * file in this folder.
 */
export async function corpus(script, seed = 0) {
  const hash = createHash("sha256");
  for (const name of [script, "corpus_writer.py", "../requirements.txt"])
    hash.update(readFileSync(join(root, "tests/corpus", name)));
  const folder = join(root, ".cache", "corpus", `${hash.digest("hex").slice(0, 12)}-${seed}`);
  if (!existsSync(folder)) {
    const draft = `${folder}-${process.pid}`;
    mkdirSync(draft, { recursive: true });
    await runPythonFile(join("tests/corpus", script), draft, String(seed));
    // Another test file may have got there first.
    if (existsSync(folder)) rmSync(draft, { recursive: true });
    else renameSync(draft, folder);
  }
  return { folder, cases: JSON.parse(readFileSync(join(folder, "cases.json"), "utf8")) };
}
