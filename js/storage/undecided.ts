// How an array says that its shape is not yet committed.
//
// An append to a dataset lengthens each array's own metadata first, and commits by changing the
// group's consolidated metadata. In between, the array's main file ends in a run of white space.
// That means nothing to other libraries, is written together with the shape in either format, and
// costs a reader no request: only one who finds it has to ask the group.
import { concatBytes, sameBytes } from "../base/bytes.js";
import { fileNamed, type NodeMetadata } from "./node.js";

/** A line feed, a tab, a space, a tab and a line feed. */
const FLAG = /* @__PURE__ */ Uint8Array.of(10, 9, 32, 9, 10);

export function endsInFlag(bytes: Uint8Array | undefined): boolean {
  return bytes !== undefined && sameBytes(bytes.subarray(-FLAG.length), FLAG);
}

/** Whether this is an array whose main file has the flag. */
export function isFlagged({ kind, files, mainFile }: NodeMetadata): boolean {
  return kind === "array" && endsInFlag(fileNamed(files, mainFile));
}

export function withFlag(bytes: Uint8Array): Uint8Array {
  return concatBytes([bytes, FLAG]);
}

export function withoutFlag(bytes: Uint8Array): Uint8Array {
  return endsInFlag(bytes) ? withoutFlag(bytes.slice(0, -FLAG.length)) : bytes;
}
