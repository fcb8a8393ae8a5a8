// Every type that a public signature names can be imported.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { apiReference } from "../../scripts/api-reference.mjs";
import { root } from "../../scripts/shell.mjs";
import { filesIn } from "../support/kit.mjs";

function namesMatching(text, pattern) {
  return new Set(Array.from(text.matchAll(pattern), ([, name]) => name));
}

test("every type in a public signature is exported", () => {
  const reference = apiReference();
  const exported = namesMatching(reference, /^### (\w+)/gm);
  const folder = join(root, "dist/types");
  const files = filesIn(folder).filter((file) => !file.startsWith("zarrita"));
  const sources = files.map((file) => readFileSync(join(folder, file), "utf8"));
  const declaration = /^(?:export )?(?:declare )?(?:abstract )?(?:class|interface|type) (\w+)/gm;
  const declared = namesMatching(sources.join("\n"), declaration);

  const missing = new Set();
  for (const section of reference.split(/^### /m).slice(1)) {
    const [, signature] = section.split(/^```ts$|^```$/m);
    const code = signature.replace(/\/\*\*.*?\*\/|"[^"\n]*"/gs, "");
    const parameters = namesMatching(
      code,
      /(?:[<,]\s*(?:const )?|infer )([A-Z]\w*)(?= extends| = )/g,
    );
    for (const name of namesMatching(code, /\b([A-Z]\w*)/g)) {
      const isKnown = exported.has(name) || parameters.has(name) || name in globalThis;
      if (declared.has(name) && !isKnown) missing.add(name);
    }
  }
  assert.ok(declared.has("ZarrArray"));
  assert.deepEqual([...missing].sort(), []);
});
