// What a plain reader does not need, and so does not download: all that changes a store, the reading of
// views, and the insides of the less common stores. It is one module so that the bundle splits into few files.
export { append, resize, set } from "./array/mutate.js";
export { copy, planRechunk, rechunk, rechunkJob } from "./copy/calls.js";
export { columnBlocks, datesOf, readColumn } from "./dataset/decode.js";
export { spread, tiled } from "./dataset/gathering.js";
export { counting, inMemory } from "./dataset/in-memory.js";
export { openContents } from "./dataset/open.js";
export { save } from "./dataset/save.js";
export { sel } from "./dataset/sel.js";
export { consolidate } from "./hierarchy/consolidate.js";
export { arrayFiles, createNode, groupFiles } from "./hierarchy/create.js";
export { updateAttributes } from "./hierarchy/edit.js";
export { zipFolder } from "./hierarchy/export.js";
export { deleteMember } from "./hierarchy/remove.js";
export { FileLocks } from "./stores/file-locks.js";
export { blocks } from "./view/blocks.js";
export { readView } from "./view/gather.js";
