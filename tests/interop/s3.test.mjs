// Against moto, an emulator of S3, on loopback.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { after, test } from "node:test";
import { AwsClient } from "aws4fetch";
import * as zarr from "zarr-wasm";
import { python } from "../../scripts/python.mjs";
import { checkStore } from "../support/conformance.mjs";
import { refuses, values } from "../support/kit.mjs";
import { checkParallelWriters } from "../support/parallel-writers.mjs";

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
    const isWrite = request.method === "PUT" && request.url.endsWith("/c/0");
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

test("S3 honours conditions, and parallel writers lose nothing", async () => {
  assert.equal((await signed("test").checkConditionalWrites()).mode, "etag");
  // S3 checks a condition and writes in one step. moto does not, so it gets one request at a time.
  let last = Promise.resolve();
  const fetch = (request) => {
    last = last.then(() => aws.fetch(request));
    return last;
  };
  await checkParallelWriters(() => new zarr.FetchStore(`${bucket}/parallel.zarr`, { fetch }));
});

test("a bucket that does not exist is named as the cause", async () => {
  const store = new zarr.FetchStore(`${bucket}-absent/a`, { fetch: (sent) => aws.fetch(sent) });
  await refuses(zarr.open(store), "NOT_FOUND", /NoSuchBucket/);
  await refuses(zarr.createGroup(store), "STORE_FAILED", /NoSuchBucket/);
});

const REGION = "eu-south-1";
const AMAZON_HOST = /^(?:(?<name>.+)\.)?s3(?:\.(?<region>[\w-]+))?\.amazonaws\.com$/;

/**
 * A hook that stands for Amazon's hosts, with every bucket in `REGION`. It passes requests to moto.
 * At another region's host it answers with `status`, and notes the request in `misdirected`.
 */
function amazonHosts(status, misdirected) {
  return async (request) => {
    const url = new URL(request.url);
    const { name, region } = AMAZON_HOST.exec(url.host).groups;
    const atMoto = new URL(`${name ? `/${name}` : ""}${url.pathname}${url.search}`, bucket);
    if (region === REGION) return aws.fetch(new Request(atMoto, request));
    misdirected.push(request.url);
    if (status !== 307) {
      return new Response("", { status, headers: { "x-amz-bucket-region": REGION } });
    }
    // This is how a redirect looks once `fetch` has followed it.
    url.host = `${name}.s3-${REGION}.amazonaws.com`;
    const followed = { redirected: { value: true }, url: { value: url.href } };
    return Object.defineProperties(await aws.fetch(new Request(atMoto, request)), followed);
  };
}

for (const [name, status] of [
  ["with.dots", 301],
  ["new-region", 400],
  ["new-bucket", 307],
]) {
  test(`s3://${name} is found in its region after a ${status}`, async () => {
    await aws.fetch(new URL(`/${name}`, bucket), { method: "PUT" });
    const misdirected = [];
    const open = () =>
      new zarr.FetchStore(`s3://${name}/data.zarr`, { fetch: amazonHosts(status, misdirected) });
    await checkStore(open(), { writable: true });
    assert.equal(misdirected.length, 1, "the region was not remembered");
    assert.equal((await open().list("/a/").next()).value, "/a/.zarray");
    assert.deepEqual(await values(await zarr.openArray(open(), { path: "a" })), [1, 2, 9, 9]);
  });
}

test("a region that is no name, or that keeps changing, is not followed for ever", async () => {
  const hosts = [];
  const answering = (regionOf) => (request) => {
    const headers = { "x-amz-bucket-region": regionOf(hosts.push(new URL(request.url).host)) };
    return new Response("", { status: 301, headers });
  };
  for (const regionOf of [() => "elsewhere.invalid/", (count) => `r${count}`]) {
    const store = new zarr.FetchStore("s3://a.b/c", { fetch: answering(regionOf) });
    await refuses(store.get("/0"), "STORE_FAILED", /301/);
  }
  const regions = ["", "", ".r2", ".r3"];
  assert.deepEqual(
    hosts,
    regions.map((region) => `s3${region}.amazonaws.com`),
  );
});

test("a redirect within S3's website hosts names no region", async () => {
  const host = "bucket.s3-website-us-east-1.amazonaws.com";
  const fetch = ({ url }) =>
    Object.defineProperties(new Response(url), {
      redirected: { value: true },
      url: { value: url },
    });
  const store = new zarr.FetchStore(`http://${host}/a`, { fetch });
  for (const key of ["/0", "/1"]) {
    assert.equal(Buffer.from(await store.get(key)).toString(), `http://${host}/a${key}`);
  }
});
