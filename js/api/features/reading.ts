// What readers of datasets and of blocks need, and a plain reader does not.
export { datesOf, largeIntegersOf } from "../../dataset/exact-values.js";
export { openDataset } from "../../dataset/open.js";
export { openArrayAsDataset } from "../../dataset/open-array.js";
export { rows } from "../../dataset/rows.js";
export { describeDifference } from "../../dataset/same-values.js";
export { sel } from "../../dataset/sel.js";
export { selPoints } from "../../dataset/sel-points.js";
export { sortBy } from "../../dataset/sort.js";
export { blocks } from "../../ops/blocks.js";
export { fieldArray } from "../../ops/compute/field-array.js";
