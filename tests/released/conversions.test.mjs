// A copy to the other format that a release left unfinished is finished with its masks in place.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { readFixture, releases } from "./fixture-files.mjs";
import { isDataChunk, recordingStore } from "./scenarios/common.mjs";
import { checkConverted, convert } from "./scenarios/conversions.mjs";

for (const release of releases()) {
  for (const left of readFixture(release, "conversions")) {
    const { sourceFormat, stoppedIn } = left;
    const subject = `the copy from v${sourceFormat} that ${release} stopped in ${stoppedIn}`;
    test(`${subject} resumes, and keeps the chunks that it had written`, async () => {
      const files = new Map(left.target);
      const target = recordingStore(files);
      const temp = new Map(left.temp);
      await convert(zarr, left, target, { temp, resume: true });
      await checkConverted(zarr, left, files);
      const rewritten = target.writes.filter((key) => isDataChunk(key) && left.target.has(key));
      assert.deepEqual(rewritten, []);
      assert.deepEqual([...temp.keys()], []);
    });
  }
}
