// Copies and jobs that a release left unfinished are finished by this build.
import assert from "node:assert/strict";
import { mkdirSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { filesIn, refuses, tempFolder } from "../support/kit.mjs";
import { readFixture, releases } from "./fixture-files.mjs";
import { isDataChunk, recordingStore } from "./scenarios/common.mjs";
import { COPIES, JOBS, locatedAt } from "./scenarios/copies.mjs";

const RECORD = "/.zarr-wasm.copy";

const bookkeepingIn = (keys) => [...keys].filter((key) => key.includes(".zarr-wasm"));

function assertNoneOf(keys, forbidden, message) {
  const found = keys.filter((key) => forbidden.includes(key));
  assert.deepEqual(found, [], message);
}

/** Puts a store's files in a new folder, dated 1970 so that a later write shows. */
function toFolder(store) {
  const folder = tempFolder();
  for (const [key, bytes] of store) {
    const path = join(folder, key);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, bytes);
    utimesSync(path, 0, 0);
  }
  return folder;
}

async function resumeInMemory(copy, sourceFiles, left) {
  const targetFiles = new Map(left.target);
  const tempFiles = new Map(left.temp);
  const source = recordingStore(sourceFiles);
  const target = recordingStore(targetFiles);
  const temp = recordingStore(tempFiles);
  assert.ok(targetFiles.has(RECORD));
  await refuses(zarr.open(target), "NOT_FOUND");

  await copy.run(zarr, source, target, { temp, resume: true });
  await copy.check(zarr, targetFiles);
  const finishedTargetKeys = [...left.target.keys()].filter((key) => key !== RECORD);
  assertNoneOf(target.writes, finishedTargetKeys, "finished objects were written again");
  assertNoneOf(temp.writes, [...left.temp.keys()], "intermediate chunks were written again");
  assertNoneOf(source.reads, left.finishedSourceKeys, "the source was read again");
  assert.deepEqual(bookkeepingIn(targetFiles.keys()), []);
  assert.deepEqual([...tempFiles.keys()], []);
}

async function resumeOnDisk(copy, sourceFiles, left) {
  const source = recordingStore(sourceFiles);
  const target = toFolder(left.target);
  const temp = toFolder(left.temp);

  await copy.run(zarr, source, target, { temp, resume: true });
  await copy.check(zarr, target);
  for (const key of [...left.target.keys()].filter(isDataChunk)) {
    assert.equal(statSync(join(target, key)).mtimeMs, 0, `${key} was written again`);
  }
  assertNoneOf(source.reads, left.finishedSourceKeys, "the source was read again");
  assert.deepEqual(bookkeepingIn(filesIn(target)), []);
  assert.deepEqual(filesIn(temp), []);
}

for (const release of releases()) {
  const { sources, copies, jobs } = readFixture(release, "copies");

  for (const left of copies) {
    const copy = COPIES[left.name];
    const source = sources[copy.source];
    const subject = `the ${left.name} that ${release} stopped in ${left.stoppedIn}`;
    test(`${subject} resumes in memory, repeating no finished work`, () =>
      resumeInMemory(copy, source, left));
    test(`${subject} resumes on disk, repeating no finished work`, () =>
      resumeOnDisk(copy, source, left));
  }

  test(`a copy of ${release} refuses other options or another source`, async () => {
    const left = copies.find(({ name }) => name === "located array");
    const source = recordingStore(sources.grid);
    const elsewhere = locatedAt(zarr, "/data/another.zarr", source);
    const resume = (from, options) =>
      COPIES.array.run(zarr, from, new Map(left.target), { resume: true, ...options });
    await refuses(resume(source, { attrs: { title: "Another" } }), "ALREADY_EXISTS");
    await refuses(resume(elsewhere, {}), "ALREADY_EXISTS");
  });

  for (const left of jobs) {
    const { open, check } = JOBS[left.name];

    test(`a job of ${release} needs only its remaining tasks: ${left.name}`, async () => {
      const source = await open(zarr, sources.grid);
      const target = new Map(left.target);
      const temp = new Map(left.temp);
      const job = await zarr.rechunkJob(left.plan, source, target, { temp });
      await refuses(job.finish(), "NOT_FOUND");
      for (const { stage, task } of left.remaining) await job.runTask(stage, task);
      await check(await job.finish());
      await check(await zarr.openArray(target));
      assert.deepEqual(bookkeepingIn(target.keys()), []);
      assert.deepEqual([...temp.keys()], []);
    });

    test(`a plan of ${release} runs from its start: ${left.name}`, async () => {
      const source = await open(zarr, sources.grid);
      const job = await zarr.rechunkJob(left.plan, source, new Map(), { temp: new Map() });
      await job.start();
      for (const [stage, { tasks }] of left.plan.stages.entries()) {
        for (let task = 0; task < tasks; task++) await job.runTask(stage, task);
      }
      await check(await job.finish());
    });
  }
}
