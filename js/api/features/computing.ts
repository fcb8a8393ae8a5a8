// Formulas, reductions, histograms and quantiles.
export { histogram, quantiles } from "../../ops/compute/distribution.js";
export { formulaArray } from "../../ops/compute/formula-array.js";
export { reductionArray } from "../../ops/compute/reduction-array.js";
