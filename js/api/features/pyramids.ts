// Building pyramids.
export { currentArray, currentView } from "../../copy/current-source.js";
export { axisNamesFor } from "../../multiscale/build/axis-names.js";
export { buildPyramid, preparePyramid } from "../../multiscale/build/build.js";
export { PLACED_TWICE } from "../../multiscale/build/georeference.js";
export { mapDimsOf } from "../../multiscale/build/geozarr.js";
export { dataVariableNames, withCompanions } from "../../multiscale/build/geozarr-variables.js";
export { checkOptions, givenSpacing } from "../../multiscale/build/options.js";
export { leftOutOf, mapAttributesOf, optionsLike } from "../../multiscale/build/rebuild.js";
export { describesImage } from "../../multiscale/open/open.js";
