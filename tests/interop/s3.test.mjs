// Against moto, a real S3 server, on loopback.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { after, test } from "node:test";
import { AwsClient } from "aws4fetch";
import * as zarr from "zarr-wasm";
import { python } from "../../scripts/python.mjs";
import { checkStore } from "../support/conformance.mjs";
import { values } from "../support/kit.mjs";

const SERVER = `
import sys
from moto.server import ThreadedMotoServer
server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
server.start()
print(server.get_host_and_port()[1], flush=True)
sys.stdin.read()`;
const moto = spawn(python(), ["-c", SERVER], { stdio: ["pipe", "pipe", "ignore"] });
after(() => moto.kill());
const [port] = await Promise.race([
  once(moto.stdout, "data"),
  once(moto, "exit").then(() => assert.fail("moto did not start")),
]);

const aws = new AwsClient({
  accessKeyId: "test",
  secretAccessKey: "test",
  service: "s3",
  region: "us-east-1",
  retries: 0,
});
const bucket = `http://127.0.0.1:${Number(port)}/bucket`;
assert.equal((await aws.fetch(bucket, { method: "PUT" })).status, 200);
const signed = (path, change = (request) => request) =>
  new zarr.FetchStore(`${bucket}/${path}`, { fetch: (request) => aws.fetch(change(request)) });

test("a signed FetchStore on S3 conforms", () =>
  checkStore(signed("conform.zarr"), { writable: true }));

test("a listing follows its pages", async () => {
  let laterPages = 0;
  const small = (request) => {
    if (!request.url.includes("list-type")) return request;
    if (request.url.includes("continuation-token")) laterPages++;
    return new Request(`${request.url}&max-keys=2`, request);
  };
  const group = await zarr.createGroup(signed("paged.zarr", small));
  for (const name of "abcde") await group.createGroup(name);
  assert.deepEqual((await group.members()).map(({ name }) => name).join(""), "abcde");
  assert.ok(laterPages > 0, "the listing had one page");
});

test("a write that another one overtakes is made again", async () => {
  await (
    await zarr.createArray(signed("race.zarr"), { shape: [3], dtype: "int8", compressor: null })
  ).set([0], 1);
  const statuses = [];
  const fetch = async (request) => {
    const isWrite = request.method === "PUT";
    if (isWrite && statuses.length === 0)
      await aws.fetch(request.url, { method: "PUT", body: Uint8Array.of(1, 2, 0) });
    const response = await aws.fetch(request);
    if (isWrite) statuses.push(response.status);
    return response;
  };
  const array = await zarr.openArray(new zarr.FetchStore(`${bucket}/race.zarr`, { fetch }));
  await array.set([2], 3);
  assert.deepEqual(
    [statuses, await values(array)],
    [
      [412, 200],
      [1, 2, 3],
    ],
  );
});

test("a group moves, and leaves no key behind", async () => {
  const store = signed("move.zarr");
  const array = await zarr.createArray(store, { path: "a/v", shape: [2], dtype: "int8" });
  await array.set(null, [1, 2]);
  const root = await zarr.openGroup(store);
  await root.move("a", "b");
  assert.deepEqual(await values(await root.openArray("b/v")), [1, 2]);
  const keys = [];
  for await (const key of await store.list("/")) keys.push(key);
  assert.deepEqual(keys.sort(), ["/b/v/c/0", "/b/v/zarr.json", "/b/zarr.json", "/zarr.json"]);
});
