// What readers of datasets and of blocks need, and a plain reader does not.
export { datesOf } from "../../dataset/exact-values.js";
export { openDataset } from "../../dataset/open.js";
export { sel } from "../../dataset/sel.js";
export { blocks } from "../../ops/blocks.js";
