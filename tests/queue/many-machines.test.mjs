// The command line with three worker processes, a real Redis, and moto as S3. Python is the judge.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { after, test } from "node:test";
import { root } from "../../scripts/shell.mjs";
import { promisedLines, samplesOf } from "../package/samples.mjs";
import { fails, outcomeOf, startCli, succeeds } from "../support/cli.mjs";
import { filesIn, runProgram, runPython, tempFolder } from "../support/kit.mjs";
import { startPrivateS3 } from "../support/private-s3.mjs";
import { REDIS_PASSWORD, startRedis } from "../support/redis.mjs";
import { onDisk, serveDuring } from "../support/server.mjs";

const redis = await startRedis();
const env = await startPrivateS3();
const QUEUE = ["--redis", redis.url];
/** From maps to series, in so little memory that it takes an intermediate array. */
const TO_SERIES = ["--chunks", "time=-1,y=6,x=6", "--max-mem", "0.5MB", "--task-size", "1MB"];

const folder = tempFolder();
const source = join(folder, "in.zarr");
const PRELUDE = `import xarray as xr\nsource = xr.open_zarr(${JSON.stringify(source)})\n`;
await runPython(
  `
  import pandas as pd, xarray as xr
  random = np.random.default_rng(0)
  t = random.normal(280, 10, (240, 48, 48)).astype("f4")
  t[::7, :5] = np.nan
  dims = ("time", "y", "x")
  days = pd.date_range("2020-01-01", periods=240)
  coords = {"time": days, "y": np.arange(48.0), "x": np.arange(48.0)}
  ds = xr.Dataset({"t": (dims, t), "packed": (dims[1:], t[0].astype("f8"))}, coords)
  packing = {"dtype": "i2", "scale_factor": 0.01, "add_offset": 280.0, "_FillValue": -9999}
  ds.to_zarr(path, zarr_format=2, encoding={"t": {"chunks": (4, 48, 48)}, "packed": packing})`,
  source,
);

const doomedTasks = tempFolder();
const workerEnv = {
  ...env,
  DOOMED_TASKS: doomedTasks,
  NODE_OPTIONS: `--import ${new URL("die-in-task.mjs", import.meta.url)}`,
};
const workers = new Set();
after(() => {
  for (const worker of workers) worker.kill("SIGKILL");
});

/** Starts a worker that has the keys. */
async function startWorker(...flags) {
  const args = ["worker", ...QUEUE, "--stall-seconds", "3", ...flags];
  const worker = startCli(args, { env: workerEnv });
  workers.add(worker);
  worker.once("exit", () => workers.delete(worker));
  worker.stderr.resume();
  assert.deepEqual(await once(createInterface(worker.stdout), "line"), ["waiting for jobs"]);
  return worker;
}

/** The first worker to take this task is killed in the middle of it. */
function killWorkerIn(task) {
  writeFileSync(join(doomedTasks, task), "");
}

async function withThreeWorkers() {
  await Promise.all(Array.from({ length: 3 - workers.size }, () => startWorker()));
}

/** Has Python fetch all that the bucket holds under a prefix, and returns the folder. */
async function download(prefix) {
  const copy = tempFolder();
  const code = `
    import boto3, os, pathlib
    os.environ.update(${JSON.stringify(env)})
    for found in boto3.resource("s3", region_name="us-east-1").Bucket("private").objects.all():
        file = pathlib.Path(path, found.key)
        if found.key.startswith("${prefix}/"):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(found.get()["Body"].read())`;
  await runPython(code, copy);
  return join(copy, prefix);
}

async function assertIsSeries(path) {
  const code = `
    copy = xr.open_zarr(path)
    xr.testing.assert_identical(copy.load(), source.load())
    print(json.dumps(copy.t.encoding["chunks"]))`;
  assert.deepEqual(await runPython(code, path, { prelude: PRELUDE }), [240, 6, 6]);
  assert.deepEqual(
    filesIn(path).filter((name) => name.includes("zarr-wasm")),
    [],
  );
}

test("in a shared folder, a killed worker's task is redone, and a submitter can come back", async () => {
  const plan = await succeeds(["rechunk", source, "-", ...TO_SERIES, ...QUEUE, "--dry-run"]);
  assert.match(plan, /stage 2/);
  await withThreeWorkers();
  killWorkerIn("task 2 of step 0");
  const target = join(folder, "series.zarr");
  // The workers have another working folder.
  const args = ["rechunk", "in.zarr", "series.zarr", ...TO_SERIES, ...QUEUE];
  const submitter = startCli(args, { cwd: folder });
  const leaving = outcomeOf(submitter);
  submitter.stderr.on("data", (text) => /%/.test(text) && !submitter.killed && submitter.kill());
  const { code, err } = await leaving;
  assert.equal(code, 130, err);

  const [, id] = /to come back, run zarr-wasm job (\S+)/.exec(err);
  assert.equal(await succeeds(["job", id, ...QUEUE]), `wrote ${target}\n`);
  assert.equal(workers.size, 2);
  await assertIsSeries(target);
  assert.match(await succeeds(["job", ...QUEUE]), new RegExp(`^${id} .* done +rechunk .*in.zarr`));
});

test("in a bucket, a killed worker's task is redone, and no key enters the queue", async () => {
  await withThreeWorkers();
  // The submitter has no keys.
  await succeeds(["copy", source, "s3://private/in.zarr", "--format", "3", ...QUEUE]);
  killWorkerIn("task 2 of step 1");
  const addresses = ["s3://private/in.zarr", "s3://private/series.zarr"];
  await succeeds(["rechunk", ...addresses, ...TO_SERIES, ...QUEUE]);
  assert.equal(workers.size, 2);
  await assertIsSeries(await download("series.zarr"));

  const history = redis.history();
  assert.ok(history.includes("s3://private/series.zarr"));
  for (const name of ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"]) {
    assert.ok(!history.includes(env[name]), name);
  }
});

test("a part of a dataset, and a pyramid of one, go through the queue", async () => {
  const part = join(folder, "part.zarr");
  const pyramid = join(folder, "pyramid.zarr");
  const choice = ["--variables", "t", "--sel", "time=2020-02", "--task-size", "1MB", ...QUEUE];
  await succeeds(["copy", source, part, ...choice, "--format", "3", "--compressor", "gzip"]);
  await succeeds(["pyramid", source, pyramid, ...choice, "--levels", "3"]);
  const code = `
    expected = source[["t"]].sel(time="2020-02").load()
    xr.testing.assert_identical(xr.open_zarr(path + "/part.zarr").load(), expected)
    for level in range(3):
        found = xr.open_zarr(path + "/pyramid.zarr", group=str(level), consolidated=False)
        np.testing.assert_allclose(found.t, expected.t, rtol=1e-6)
        expected = expected.coarsen(y=2, x=2).mean()
    print(json.dumps(zarr.open(path + "/part.zarr/t").compressors[0].to_dict()["name"]))`;
  assert.equal(await runPython(code, folder, { prelude: PRELUDE }), "gzip");
});

test("a job that fails gives one line with its cause, now and later", async () => {
  const args = ["copy", source, join(folder, "none.zarr"), "--sel", "depth=3", ...QUEUE];
  const id = (await succeeds([...args, "--detach"])).trim();
  await fails(1, /INVALID_SELECTION: .*"depth"/, ["job", id, ...QUEUE]);
  assert.match(await succeeds(["job", id, "--cancel", ...QUEUE]), /already ended: failed/);
  assert.ok(!readdirSync(folder).includes("none.zarr"));
});

test("a worker sends its header to its own server, and stops when it is told to", async (t) => {
  const server = await serveDuring(t, onDisk({ "/": folder }));
  const flags = ["--queue", "private", "--header", "X-Key: hunter2"];
  await fails(2, /needs --header-origin/, ["worker", ...QUEUE, ...flags]);
  const worker = await startWorker(...flags, "--header-origin", server.url);
  const args = ["copy", `${server.url}/in.zarr/packed`, join(folder, "packed.zarr"), ...QUEUE];
  await fails(2, /never enter the queue(?!.*hunter2)/, [...args, ...flags]);
  await succeeds([...args, "--queue", "private"]);
  assert.deepEqual(
    new Set(server.log.map(({ headers }) => headers["x-key"])),
    new Set(["hunter2"]),
  );
  assert.ok(!redis.history().includes("hunter2"));
  worker.kill("SIGTERM");
  assert.deepEqual(await once(worker, "exit"), [0, null]);
});

test("wrong usage is refused, and Redis's password is never shown", async () => {
  await fails(2, /--detach needs --redis/, ["copy", source, "x.zarr", "--detach"]);
  await fails(2, /--redis is needed/, ["worker"]);
  const wrong = redis.url.replace(REDIS_PASSWORD, "hunter2");
  await fails(1, /^(?!.*hunter2).*WRONGPASS/, ["job", "--redis", wrong]);
  await fails(2, /^(?!.*hunter2).*takes only options/, ["worker", wrong]);
});

test("the manual's sample of the queue runs, and prints what it says", async () => {
  const [code] = samplesOf(readFileSync(join(root, "docs/many-machines.md"), "utf8"), "js queue");
  const program = code
    .replace("redis://queue.internal:6379", `${redis.url}/1`)
    .replace("zarr-wasm/bullmq", join(root, "dist/bullmq.js"))
    .replace("weather.zarr", join(root, "examples/weather.zarr"));
  const cwd = tempFolder();
  writeFileSync(join(cwd, "sample.mjs"), program);
  const printed = await runProgram(process.execPath, ["sample.mjs"], { cwd });
  assert.equal(printed, `${promisedLines(code)}\n`);
});
