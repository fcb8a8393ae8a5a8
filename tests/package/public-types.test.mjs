// The API reference leaves no name unexplained.
import assert from "node:assert/strict";
import { test } from "node:test";
import { apiReference, namesIn } from "../../scripts/api-reference.mjs";

/** Those of TypeScript and of browsers. Node has the rest as globals. */
const BUILT_IN_TYPES = [
  ...["ArrayBufferView", "ArrayLike", "AsyncGenerator", "AsyncIterable", "Iterable", "Iterator"],
  ...["Omit", "Partial", "Pick", "Readonly", "Record"],
  ...["FileSystemDirectoryEntry", "FileSystemDirectoryHandle"],
];

const entries = apiReference()
  .split(/^### /m)
  .slice(1)
  .map((section) => {
    const [head, signature] = section.split(/^```ts$|^```$/m);
    const [, name, description] = /^(\w+)[^\n]*\n(.*)/s.exec(head);
    return { name, description: description.trim(), signature };
  });

/** The names that a signature itself brings in, as type parameters or in mapped types. */
function parametersOf(signature) {
  const constrained = /(?:[<,]\s*(?:const )?|\[)([A-Z]\w*)(?= extends| = | in )/g;
  const ofDeclaration = /^(?:type|interface|class) \w+<([\w, ]+)/gm;
  const ofMethod = /<(\w+)>\(\w+:/g;
  const inferred = /infer (\w+)/g;
  return [constrained, ofDeclaration, ofMethod, inferred]
    .flatMap((pattern) => [...signature.matchAll(pattern)])
    .flatMap(([, names]) => names.split(", "));
}

test("every type that the reference names is exported and defined there, or is built in", () => {
  const known = new Set([...entries.map(({ name }) => name), ...BUILT_IN_TYPES]);
  assert.ok(known.has("ZarrArray") && known.has("QueuedJob"));
  const missing = entries.flatMap(({ name: owner, signature }) => {
    const parameters = parametersOf(signature);
    const isDefined = (name) => known.has(name) || parameters.includes(name) || name in globalThis;
    const names = [...namesIn(signature)].filter((name) => !isDefined(name));
    return names.map((name) => `${name} in ${owner}`);
  });
  assert.deepEqual(missing, []);
});

test("every export has a description", () => {
  const undescribed = entries.filter(({ description }) => description === "");
  assert.deepEqual(
    undescribed.map(({ name }) => name),
    [],
  );
});
