// Runs the manual's code. A page's `js` samples are one program, in a folder that has examples/weather.zarr,
// which https://example.org also serves. Its `js browser` samples are another. A comment after a
// `console.log` is what that prints.
import assert from "node:assert/strict";
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { apiReference } from "../../scripts/api-reference.mjs";
import { root } from "../../scripts/shell.mjs";
import { startBrowser } from "../support/browser.mjs";
import { runProgram, tempFolder } from "../support/kit.mjs";
import { onDisk, serveDuring } from "../support/server.mjs";

const { open } = await startBrowser();
const pages = [
  "README.md",
  ...readdirSync(join(root, "docs")).flatMap((name) =>
    name.endsWith(".md") ? `docs/${name}` : [],
  ),
];
const samplesOf = (text, kind) =>
  Array.from(
    text.matchAll(new RegExp(`^\`\`\`${kind}\n(.*?)^\`\`\``, "gms")),
    ([, code]) => code,
  ).join("");
const promised = (code) =>
  Array.from(code.matchAll(/console\.log\(.*\); \/\/ (.*)/g), ([, line]) => line);

function workFolder() {
  const folder = tempFolder();
  cpSync(join(root, "examples/weather.zarr"), join(folder, "weather.zarr"), { recursive: true });
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(root, join(folder, "node_modules/zarr-wasm"));
  symlinkSync(join(root, "node_modules/aws4fetch"), join(folder, "node_modules/aws4fetch"));
  return folder;
}

for (const page of pages.filter((name) => name !== "docs/api.md")) {
  const text = readFileSync(join(root, page), "utf8");
  const [inNode, inBrowser] = ["js", "js browser"].map((kind) => samplesOf(text, kind));
  const commands =
    samplesOf(text, "sh").match(/(?<=^npx zarr-wasm )(?!view).*?(?= *(#.*)?$)/gm) ?? [];
  if (!inNode && !inBrowser && commands.length === 0) continue;
  test(`the samples of ${page} run, and print what they say`, async (t) => {
    const folder = workFolder();
    const { url } = await serveDuring(t, onDisk({ "/": folder }));
    const program = (code) =>
      `import * as zarr from "zarr-wasm";\n${code.replace('import * as zarr from "zarr-wasm";', "").replaceAll("https://example.org", url)}`;
    writeFileSync(join(folder, "page.mjs"), program(inNode));
    const printed = await runProgram(process.execPath, ["page.mjs"], { cwd: folder });
    assert.deepEqual(printed.split("\n").slice(0, -1), promised(inNode));
    for (const command of commands)
      await runProgram(join(root, "dist/cli.js"), command.split(/ +/), { cwd: folder });
    if (!inBrowser) return;
    const [tab, logged] = [await open(), []];
    tab.on("console", (message) => message.type() === "log" && logged.push(message.text()));
    await tab.evaluate(
      (code) =>
        import(URL.createObjectURL(new Blob([code], { type: "text/javascript" }))).then(() => {}),
      program(inBrowser),
    );
    assert.deepEqual(logged, promised(inBrowser));
  });
}

test("every link between pages leads to a file, and to a heading that it has", () => {
  for (const page of pages) {
    for (const [, file, anchor] of readFileSync(join(root, page), "utf8").matchAll(
      /\]\((?!https?:)([^)#]*)#?([^)]*)\)/g,
    )) {
      const path = file ? join(root, dirname(page), file) : join(root, page);
      assert.ok(existsSync(path), `${page}: ${file}`);
      const headings = anchor ? readFileSync(path, "utf8").match(/(?<=^#+ ).*/gm) : [""];
      assert.ok(
        headings.some(
          (heading) =>
            heading
              .toLowerCase()
              .replace(/[^\w -]/g, "")
              .replaceAll(" ", "-") === anchor,
        ),
        `${page}: ${file}#${anchor}`,
      );
    }
  }
});

test("the API reference is what the source gives; npm run docs writes it", () => {
  assert.equal(readFileSync(join(root, "docs/api.md"), "utf8"), apiReference());
});
