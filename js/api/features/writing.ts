// All that changes arrays and groups.
export { consolidate } from "../../ops/hierarchy/consolidated.js";
export { createNode } from "../../ops/hierarchy/create.js";
export { updateAttributes } from "../../ops/hierarchy/edit.js";
export { moveDescendant } from "../../ops/hierarchy/move/move.js";
export { newArrayMetadata, newGroupMetadata } from "../../ops/hierarchy/new-metadata.js";
export { deleteDescendant } from "../../ops/hierarchy/remove.js";
export { recoverSwapAt } from "../../ops/hierarchy/replace.js";
export { completeForReader, settleIfMarked } from "../../ops/hierarchy/settle.js";
export { append, resize } from "../../ops/resize.js";
export { set } from "../../ops/write.js";
