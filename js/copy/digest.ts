import { bytesOf } from "../base/bytes.js";
import { encodeUtf8 } from "../base/text.js";
import type { CompiledExpression } from "../model/compile.js";
import { computationOf, withInputs } from "../ops/computation.js";

/**
 * Sixteen hex digits from two hashes in the manner of FNV-1a. They tell honest mistakes apart, and
 * no more. Copy records, plans and temporary stores hold these, so the function must not change.
 */
export function digest(...parts: (string | ArrayBufferView)[]): string {
  let first = 0x811c9dc5;
  let second = 0x1b873593;
  for (const part of parts) {
    for (const byte of typeof part === "string" ? encodeUtf8(part) : bytesOf(part)) {
      first = Math.imul(first ^ byte, 0x01000193);
      second = Math.imul(second ^ byte, 0x5bd1e995) ^ (second >>> 15);
    }
  }
  return [first, second].map((hash) => (hash >>> 0).toString(16).padStart(8, "0")).join("");
}

/** One for each computation beneath the expression. Stored arrays alone give none. */
export function computationDigests({ sources }: CompiledExpression): string[] {
  return withInputs(sources).flatMap(({ node }) => {
    const computation = computationOf(node);
    if (!computation) return [];
    const views = computation.inputs.map(({ view }) => view.words);
    return digest(computation.name, node.metadata.layoutJson, ...views);
  });
}
