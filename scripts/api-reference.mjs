// Writes docs/api.md from the declarations that the build has made of the source.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { root } from "./shell.mjs";

const types = join(root, "dist/types");
const SECTIONS = { function: "Functions", class: "Classes", interface: "Types", type: "Types" };
/** tsc starts each declaration at the margin, after its comment, and indents all inside it. */
const DECLARATION =
  /^(?:\/\*\*((?:(?!\*\/).)*)\*\/\n)?(?:export )?((?:declare )?(?:abstract )?(function|class|interface|type) (\w+)(?:[^\n]*\n(?=[ }\]]))*[^\n]*)/gms;

/** @param {string} module */
function declarationsIn(module) {
  const text = readFileSync(join(types, module.replace(/\.js$/, ".d.ts")), "utf8");
  return Array.from(text.matchAll(DECLARATION), ([, comment = "", code, kind, name]) => ({
    comment,
    code,
    kind,
    name,
  }));
}

/** @param {ReturnType<typeof declarationsIn>[number]} declaration */
function entry({ comment, code, name }) {
  const [about, example] = comment
    .replace(/^ \* ?/gm, "")
    .split("@example")
    .map((part) => part.trim());
  const signature = code
    .replace("declare ", "")
    .replace(/^ +(#private|private .*);\n/gm, "")
    .replaceAll("    ", "  ");
  return [
    `### ${name}`,
    about,
    `\`\`\`ts\n${signature}\n\`\`\``,
    example && `\`\`\`ts\n${example}\n\`\`\``,
  ]
    .filter(Boolean)
    .join("\n\n");
}

export function apiReference() {
  const index = readFileSync(join(types, "index.d.ts"), "utf8");
  const exported = [...index.matchAll(/\{([^}]*)\} from "(.*)"/g)].flatMap(([, list, module]) => {
    const declarations = declarationsIn(module);
    return (list.replace(/\btype /g, "").match(/\w+/g) ?? []).map((name) => {
      const found = declarations.find((declaration) => declaration.name === name);
      if (!found) throw new Error(`${module} does not declare ${name}`);
      return found;
    });
  });
  exported.sort((a, b) => a.name.localeCompare(b.name, "en"));
  const sections = [...new Set(Object.values(SECTIONS))].flatMap((title) => [
    `## ${title}`,
    ...exported
      .filter(({ kind }) => SECTIONS[/** @type {keyof typeof SECTIONS} */ (kind)] === title)
      .map(entry),
  ]);
  return `${["# API reference", "Generated from the source by `npm run docs`.", ...sections].join("\n\n")}\n`;
}

if (process.argv[1] === fileURLToPath(import.meta.url))
  writeFileSync(join(root, "docs/api.md"), apiReference());
