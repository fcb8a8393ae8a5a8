// A copy of an OME-Zarr image that a release left unfinished is finished as a converted image.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { readFixture, releases } from "./fixture-files.mjs";
import { isDataChunk, recordingStore } from "./scenarios/common.mjs";
import { checkConvertedImage, convertImage } from "./scenarios/images.mjs";

for (const release of releases()) {
  for (const left of readFixture(release, "images")) {
    const subject = `the copy of a v${left.sourceFormat} image that ${release} stopped`;
    test(`${subject} resumes, and keeps the chunks that it had written`, async () => {
      const files = new Map(left.target);
      const target = recordingStore(files);
      await convertImage(zarr, left, target, { resume: true });
      await checkConvertedImage(zarr, left, files);
      const rewritten = target.writes.filter((key) => isDataChunk(key) && left.target.has(key));
      assert.deepEqual(rewritten, []);
    });
  }
}
