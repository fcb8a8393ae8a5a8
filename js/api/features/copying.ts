// Copies, and saving datasets, which is a kind of copy.
export { blueprintOf, reportWarnings } from "../../copy/blueprint.js";
export { currentArray, currentGroup, currentView } from "../../copy/current-source.js";
export { SteppedJob } from "../../copy/job/copy-job.js";
export { ArrayJob } from "../../copy/job/rechunk-job.js";
export { planArrays } from "../../copy/plan.js";
export { toPlanJson } from "../../copy/plan-json.js";
export { runCopy } from "../../copy/run.js";
export { convertedArray } from "../../dataset/converted-array.js";
export { inMemory } from "../../dataset/in-memory.js";
export { datasetBlueprint, save } from "../../dataset/save/save.js";
export { variableBlueprint } from "../../dataset/save/variable-copy.js";
