import assert from "node:assert/strict";
import { test } from "node:test";
import { checkLineWidths, longLinesIn } from "../../scripts/lint/line-width.mjs";
import { runProgram } from "../support/kit.mjs";
import { sampleProject } from "./samples.mjs";

const WORDS = "word ".repeat(21).trim();
const URL = `https://example.org/${"a".repeat(100)}`;

async function repositoryOf(files) {
  const folder = sampleProject({ files });
  await runProgram("git", ["init", "-q"], { cwd: folder });
  return folder;
}

test("a comment or a string of over 100 columns is refused, with its place", async () => {
  const folder = await repositoryOf({
    "js/comment.ts": `// Short.\n${"//".padEnd(101, "x")}`,
    "js/link.ts": `// ${WORDS} ${URL}`,
    "js/string.mjs": `const text = \`${WORDS}\`;`,
    "src/doc.rs": `/// ${WORDS}`,
    "tests/note.py": `# ${WORDS}`,
  });
  assert.deepEqual(longLinesIn(folder).sort(), [
    "js/comment.ts:2",
    "js/link.ts:1",
    "js/string.mjs:1",
    "src/doc.rs:1",
    "tests/note.py:1",
  ]);
  assert.throws(() => checkLineWidths(folder), /over 100 columns:\n.*src\/doc\.rs:1/s);
});

test("100 columns, lines that cannot be broken and ignored files are allowed", async () => {
  const folder = await repositoryOf({
    ".gitignore": "/generated",
    "generated/wasm.js": `// ${WORDS}`,
    "js/exact.ts": "//".padEnd(100, "é"),
    "js/pattern.ts": `  /${WORDS}/g;`,
    "src/link.rs": `/// <${URL}>`,
    "tests/title.mjs": `test("${WORDS}", async (t) => {`,
  });
  assert.deepEqual(longLinesIn(folder), []);
});
