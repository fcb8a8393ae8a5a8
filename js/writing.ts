// All that changes a store. It is imported on first use, so that readers do not download it.
export { append, resize, set } from "./array/mutate.js";
export { consolidate } from "./hierarchy/consolidate.js";
export { arrayFiles, createNode, groupFiles } from "./hierarchy/create.js";
export { updateAttributes } from "./hierarchy/edit.js";
export { deleteMember } from "./hierarchy/remove.js";
