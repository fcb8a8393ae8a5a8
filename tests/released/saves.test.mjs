// A save that a release left unfinished is finished with its masks in place, where that can be.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { refuses } from "../support/kit.mjs";
import { readFixture, releases } from "./fixture-files.mjs";
import { isDataChunk, recordingStore, valuesOf } from "./scenarios/common.mjs";
import { SAVES, save } from "./scenarios/saves.mjs";

async function contentOf(store) {
  const group = await zarr.openGroup(store, { consolidated: false });
  const content = {};
  for (const { name } of await group.members()) {
    const array = await group.openArray(name);
    content[name] = [await valuesOf(array), array.fillValue, array.attrs];
  }
  return content;
}

for (const release of releases()) {
  const { source, targets } = readFixture(release, "saves");
  for (const [name, left] of Object.entries(targets)) {
    const { options, resumes } = SAVES[name];
    const outcome = resumes ? "resumes" : "is refused, as its chunks are wrong";
    test(`the save ${name} that ${release} stopped ${outcome}`, async () => {
      const files = new Map(left);
      const target = recordingStore(files);
      const resuming = save(zarr, source, target, { ...options, resume: true });
      if (!resumes) return refuses(resuming, "ALREADY_EXISTS", /another copy/);
      await resuming;
      const fresh = new Map();
      await save(zarr, source, fresh, options);
      assert.deepEqual(await contentOf(files), await contentOf(fresh));
      const rewritten = target.writes.filter((key) => isDataChunk(key) && left.has(key));
      assert.deepEqual(rewritten, []);
    });
  }
}
