// Writes docs/api.md from the declarations that the build has made of the source.
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { root } from "./shell.mjs";

const ENTRY = join(root, "dist/types/api/index.d.ts");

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
 * @param {string} module As the entry imports it.
 * @returns {Declaration[]}
 */
function declarationsIn(module) {
  const text = readFileSync(join(dirname(ENTRY), module.replace(/\.js$/, ".d.ts")), "utf8");
  return Array.from(
    text.matchAll(DECLARATION),
    (match) => /** @type {Declaration} */ (match.groups),
  );
}

/** The declaration of each of the package's exports, in alphabetical order. */
function exportedDeclarations() {
  const exported = [];
  for (const [, list, module] of readFileSync(ENTRY, "utf8").matchAll(REEXPORT)) {
    const declarations = declarationsIn(module);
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
 * The paragraphs of Markdown about one export.
 * @param {Declaration} declaration
 */
function paragraphsOf({ name, code, comment = "" }) {
  const text = comment.replace(/^ \* ?/gm, "");
  const [description, ...examples] = text.split("@example").map((part) => part.trim());
  const signature = code
    .replace(/^declare /gm, "")
    .replace(/^ +(#private|private .*);\n/gm, "")
    .replaceAll("    ", "  ");
  return [`### ${name}`, description, codeBlock(signature), ...examples.map(codeBlock)];
}

export function apiReference() {
  const exported = exportedDeclarations();
  const paragraphs = ["# API reference", "Generated from the source by `npm run docs`."];
  for (const { title, kinds } of SECTIONS) {
    const declarations = exported.filter(({ kind }) => kinds.includes(kind));
    paragraphs.push(`## ${title}`, ...declarations.flatMap(paragraphsOf));
  }
  return `${paragraphs.filter(Boolean).join("\n\n")}\n`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  writeFileSync(join(root, "docs/api.md"), apiReference());
}
