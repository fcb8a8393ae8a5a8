// Runs the manual's code. A page's `js` samples are one program, in a folder that has
// examples/weather.zarr, which https://example.org also serves. Its `js browser` samples are
// another. On the pages of recipes, each sample is a program by itself. A comment after a
// `console.log` is what that prints.
import assert from "node:assert/strict";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { apiReference } from "../../scripts/api-reference.mjs";
import { root } from "../../scripts/shell.mjs";
import { startBrowser } from "../support/browser.mjs";
import { runProgram, tempFolder } from "../support/kit.mjs";
import { onDisk, serveDuring } from "../support/server.mjs";
import { promisedLines, samplesOf } from "./samples.mjs";

const IMPORT = 'import * as zarr from "zarr-wasm";';
/** The arguments of a command, without its comment. `view` is left out, as it runs for ever. */
const COMMAND = /(?<=^npx zarr-wasm )(?!view).*?(?= *(#.*)?$)/gm;
const RECIPE_PAGES = ["docs/cookbook.md", "docs/common-problems.md"];
const LINK_TO_FILE = /\]\((?!https?:)(?<file>[^)#]*)#?(?<anchor>[^)]*)\)/g;

const browser = await startBrowser();
const docs = fs.readdirSync(join(root, "docs")).filter((name) => name.endsWith(".md"));
const pages = [
  "README.md",
  "CHANGELOG.md",
  "CONTRIBUTING.md",
  ...docs.map((name) => `docs/${name}`),
];

function textOf(page) {
  return fs.readFileSync(join(root, page), "utf8");
}

function workFolder() {
  const folder = tempFolder();
  fs.cpSync(join(root, "examples/weather.zarr"), join(folder, "weather.zarr"), { recursive: true });
  fs.mkdirSync(join(folder, "node_modules"));
  fs.symlinkSync(root, join(folder, "node_modules/zarr-wasm"));
  fs.symlinkSync(join(root, "node_modules/aws4fetch"), join(folder, "node_modules/aws4fetch"));
  return folder;
}

function withServer(code, serverUrl) {
  return code.replaceAll("https://example.org", serverUrl);
}

function programOf(code, serverUrl) {
  const body = withServer(code.replace(IMPORT, ""), serverUrl);
  return `${IMPORT}\n${body}`;
}

async function linesPrintedInNode(program, folder) {
  fs.writeFileSync(join(folder, "page.mjs"), program);
  const printed = await runProgram(process.execPath, ["page.mjs"], { cwd: folder });
  return printed.split("\n").slice(0, -1);
}

async function linesPrintedInBrowser(program) {
  const tab = await browser.open();
  const lines = [];
  tab.on("console", (message) => {
    if (message.type() === "log") lines.push(message.text());
  });
  await tab.evaluate(async (code) => {
    await import(URL.createObjectURL(new Blob([code], { type: "text/javascript" })));
  }, program);
  return lines;
}

for (const page of pages.filter((name) => name !== "docs/api.md" && !RECIPE_PAGES.includes(name))) {
  const codeOf = (kind) => samplesOf(textOf(page), kind).join("");
  const nodeCode = codeOf("js");
  const browserCode = codeOf("js browser");
  const commands = codeOf("sh").match(COMMAND) ?? [];
  if (!nodeCode && !browserCode && commands.length === 0) continue;

  test(`the samples of ${page} run, and print what they say`, async (t) => {
    const folder = workFolder();
    const { url } = await serveDuring(t, onDisk({ "/": folder }));
    const printed = await linesPrintedInNode(programOf(nodeCode, url), folder);
    assert.deepEqual(printed, promisedLines(nodeCode));
    for (const command of commands) {
      await runProgram(join(root, "dist/cli.js"), command.split(/ +/), { cwd: folder });
    }
    if (browserCode) {
      const logged = await linesPrintedInBrowser(programOf(browserCode, url));
      assert.deepEqual(logged, promisedLines(browserCode));
    }
  });
}

function recipesOf(page) {
  const sections = textOf(page).split(/^## /m).slice(1);
  return sections.map((recipe) => ({ page, recipe }));
}

// A reader pastes one recipe, so each must run alone, with its own imports and in a fresh folder.
for (const { page, recipe } of RECIPE_PAGES.flatMap(recipesOf)) {
  const [title] = recipe.split("\n");

  test(`the recipe "${title}" of ${page} runs alone, and prints what it says`, async (t) => {
    const folder = workFolder();
    const { url } = await serveDuring(t, onDisk({ "/": folder }));
    const nodeSamples = samplesOf(recipe, "js");
    const browserSamples = samplesOf(recipe, "js browser");
    assert.ok(nodeSamples.length + browserSamples.length > 0, "the recipe has no sample");
    for (const code of nodeSamples) {
      const printed = await linesPrintedInNode(withServer(code, url), folder);
      assert.deepEqual(printed, promisedLines(code));
    }
    for (const code of browserSamples) {
      const logged = await linesPrintedInBrowser(withServer(code, url));
      assert.deepEqual(logged, promisedLines(code));
    }
  });
}

/** The anchors that GitHub gives a page's headings. */
function anchorsOf(page) {
  const headings = textOf(page).match(/(?<=^#+ ).*/gm);
  const withoutPunctuation = headings.map((heading) => heading.replace(/[^\w -]/g, ""));
  return withoutPunctuation.map((heading) => heading.toLowerCase().replaceAll(" ", "-"));
}

test("every link between pages leads to a file, and to a heading that it has", () => {
  for (const page of pages) {
    for (const { groups } of textOf(page).matchAll(LINK_TO_FILE)) {
      const { file, anchor } = groups;
      const target = file ? join(dirname(page), file) : page;
      assert.ok(fs.existsSync(join(root, target)), `${page}: ${file}`);
      if (anchor) assert.ok(anchorsOf(target).includes(anchor), `${page}: ${file}#${anchor}`);
    }
  }
});

test("every source file and folder that the pages for developers name exists", () => {
  for (const page of [
    "CONTRIBUTING.md",
    "docs/architecture.md",
    "docs/formats.md",
    "docs/development.md",
  ]) {
    const paths = textOf(page).match(/(?<=`)(?:js|src|scripts|tests|plugins)\/[\w./-]*(?=`)/g);
    const missing = paths.filter((path) => !fs.existsSync(join(root, path)));
    assert.deepEqual(missing, [], page);
  }
});

test("the API reference is what the source gives; npm run docs writes it", () => {
  assert.equal(textOf("docs/api.md"), apiReference());
});
