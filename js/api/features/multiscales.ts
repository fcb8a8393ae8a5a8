// Opening multiscale images and plates. It needs no more of the core than a plain reader has.
export { openImage } from "../../multiscale/open/open.js";
export { readPlate } from "../../multiscale/open/plate.js";
