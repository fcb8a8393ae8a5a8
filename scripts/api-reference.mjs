// Writes docs/api.md from the declarations that the build has made of the source.
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { root } from "./shell.mjs";

const ENTRIES = [
  { name: "zarr-wasm", file: join(root, "dist/types/api/index.d.ts") },
  { name: "zarr-wasm/bullmq", file: join(root, "dist/types/bullmq/index.d.ts") },
];

const INTRODUCTION = [
  "This page lists each export with its TypeScript declaration, and links to the types that it",
  "names. Any other name is a type parameter, or is built into JavaScript, TypeScript or the web",
  "platform. `npm run docs` generates the page from the source. The entry",
  "[`zarr-wasm/zarrita`](zarrita.md) has zarrita's exports, which are not listed here.",
].join("\n");

const SECTIONS = [
  { title: "Functions", kinds: ["function"] },
  { title: "Classes", kinds: ["class"] },
  { title: "Types", kinds: ["interface", "type"] },
];

// tsc starts each declaration at the margin, after its comment, and indents all inside it.
const COMMENT = /\/\*\*(?<comment>(?:(?!\*\/).)*)\*\/\n/.source;
const HEAD = /(?:declare )?(?:abstract )?(?<kind>function|class|interface|type) (?<name>\w+)/
  .source;
const BODY = /(?:[^\n]*\n(?=[ }\]]))*[^\n]*/.source;
const DECLARATION = new RegExp(`^(?:${COMMENT})?(?:export )?(?<code>${HEAD}${BODY})`, "gms");

const REEXPORT = /\{(?<list>[^}]*)\} from "(?<module>.*)"/g;

/** @typedef {{ name: string, kind: string, code: string, comment?: string }} Declaration */

/**
 * @param {string} entryFile
 * @param {string} module As the entry imports it.
 * @returns {Declaration[]}
 */
function declarationsIn(entryFile, module) {
  const text = readFileSync(join(dirname(entryFile), module.replace(/\.js$/, ".d.ts")), "utf8");
  return Array.from(
    text.matchAll(DECLARATION),
    (match) => /** @type {Declaration} */ (match.groups),
  );
}

/**
 * The declaration of each of an entry's exports, in alphabetical order.
 * @param {string} entryFile
 */
function exportedDeclarations(entryFile) {
  const exported = [];
  for (const [, list, module] of readFileSync(entryFile, "utf8").matchAll(REEXPORT)) {
    const declarations = declarationsIn(entryFile, module);
    const names = list.replace(/\btype /g, "").match(/\w+/g) ?? [];
    for (const name of names) {
      const overloads = declarations.filter((declaration) => declaration.name === name);
      if (overloads.length === 0) throw new Error(`${module} does not declare ${name}`);
      exported.push({ ...overloads[0], code: overloads.map(({ code }) => code).join("\n") });
    }
  }
  return exported.sort((a, b) => a.name.localeCompare(b.name, "en"));
}

/** @param {string} code */
function codeBlock(code) {
  return ["```ts", code, "```"].join("\n");
}

/**
 * A function's heading says so, because a type may have the same name but for its case.
 * @param {Declaration} declaration
 */
function headingOf({ name, kind }) {
  return kind === "function" ? `${name} (function)` : name;
}

/** @param {Declaration[]} declarations */
function linksTo(declarations) {
  const links = declarations.map((declaration) => {
    const anchor = headingOf(declaration).replace(/[()]/g, "").replace(" ", "-").toLowerCase();
    return `[${declaration.name}](#${anchor})`;
  });
  return links.join(", ");
}

/**
 * The names in a declaration's code, outside its comments and strings.
 * @param {string} code
 */
export function namesIn(code) {
  return new Set(code.replace(/\/\*\*.*?\*\/|"[^"\n]*"/gs, "").match(/\b[A-Z]\w*/g));
}

/**
 * The paragraphs of Markdown about one export.
 * @param {Declaration} declaration
 * @param {Declaration[]} all
 */
function paragraphsOf(declaration, all) {
  const { code, comment = "" } = declaration;
  const text = comment.replace(/^ \* ?/gm, "");
  const [description, ...examples] = text.split("@example").map((part) => part.trim());
  const signature = code
    .replace(/^declare /gm, "")
    .replace(/^ +(#private|private .*);\n/gm, "")
    .replaceAll("    ", "  ");
  const names = namesIn(signature);
  const named = all.filter((other) => other !== declaration && names.has(other.name));
  return [
    `### ${headingOf(declaration)}`,
    description,
    codeBlock(signature),
    named.length > 0 ? `Types: ${linksTo(named)}` : "",
    ...examples.map(codeBlock),
  ];
}

export function apiReference() {
  const entries = ENTRIES.map(({ name, file }) => ({ name, exported: exportedDeclarations(file) }));
  const all = entries.flatMap(({ exported }) => exported);
  const contents = [];
  const paragraphs = [];
  for (const { name, exported } of entries) {
    for (const { title, kinds } of SECTIONS) {
      const declarations = exported.filter(({ kind }) => kinds.includes(kind));
      const heading = `${title} of ${name}`;
      if (title !== "Types") contents.push(`**${heading}:** ${linksTo(declarations)}`);
      paragraphs.push(`## ${heading}`, ...declarations.flatMap((own) => paragraphsOf(own, all)));
    }
  }
  const page = ["# API reference", INTRODUCTION, ...contents, ...paragraphs];
  return `${page.filter(Boolean).join("\n\n")}\n`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  writeFileSync(join(root, "docs/api.md"), apiReference());
}
