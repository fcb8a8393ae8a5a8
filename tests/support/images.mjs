// Arrays that Python's imagecodecs has written.
import { runPythonFile, tempFolder } from "./kit.mjs";

/** The formats, as they end the names of their codecs and start those of their cases. */
export const IMAGE_FORMATS = ["jpeg", "jpeg2k", "jpegxl", "png"];

/** Runs make_images.py, and returns its folder and its cases. */
export async function writeImages() {
  const folder = tempFolder();
  const cases = JSON.parse(await runPythonFile("tests/support/make_images.py", folder));
  return { folder, cases };
}
