// Building pyramids.
export { currentArray, currentView } from "../../copy/current-source.js";
export { axisNamesFor } from "../../multiscale/build/axis-names.js";
export { buildPyramid } from "../../multiscale/build/build.js";
export { withCompanions } from "../../multiscale/build/geozarr-variables.js";
export { checkOptions } from "../../multiscale/build/options.js";
export { describesImage } from "../../multiscale/open/open.js";
