// Building pyramids.
export { currentArray, currentView } from "../../copy/current-source.js";
export { axisNamesFor } from "../../multiscale/build/axis-names.js";
export { buildPyramid, preparePyramid } from "../../multiscale/build/build.js";
export { withCompanions } from "../../multiscale/build/geozarr-variables.js";
export { checkOptions } from "../../multiscale/build/options.js";
export { leftOutOf, mapAttributesOf, optionsForRebuild } from "../../multiscale/build/rebuild.js";
export {
  chooseChannels,
  coordinatesFromSpacing,
  variableNameFor,
} from "../../multiscale/build/source-rules.js";
export { describesImage } from "../../multiscale/open/open.js";
