import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { testAwkwardServers } from "../support/awkward.mjs";
import { attempt, readRanges } from "../support/awkward-client.mjs";
import { azureReads } from "../support/cloud-models.mjs";
import { checkGzipObject } from "../support/gzip-object.mjs";
import { counting, pause, refuses, values } from "../support/kit.mjs";
import { serveDuring } from "../support/server.mjs";

testAwkwardServers("node", attempt);

test("Retry-After is waited for, and an abort ends the wait", async (t) => {
  const server = await serveDuring(t, new Map(), () => ({
    status: 429,
    headers: { "retry-after": "30" },
  }));
  const start = performance.now();
  await assert.rejects(
    new zarr.FetchStore(server.url).get("/0", { signal: AbortSignal.timeout(700) }),
    {
      name: "TimeoutError",
    },
  );
  assert.equal(server.log.length, 1);
  assert.ok(performance.now() - start < 15_000, "the abort did not end the wait");
});

test("a failure to get .zattrs is never read as no attributes", async (t) => {
  const { store } = await counting({ shape: [1], zarrFormat: 2 });
  const server = await serveDuring(t, store.map, ({ key }, _, response) =>
    key === "/.zattrs" ? response.destroy() && null : undefined,
  );
  await refuses(
    zarr.open(new zarr.FetchStore(server.url, { retries: 1 })),
    "STORE_FAILED",
    /\.zattrs/,
  );
});

test("one limit on requests in flight serves all servers and reads", async (t) => {
  t.after(() => zarr.configure({ concurrency: 32 }));
  const { store } = await counting({ shape: [12], chunks: [1] });
  const servers = [await serveDuring(t, store.map), await serveDuring(t, store.map)];
  const arrays = await Promise.all(
    servers.map(({ url }) => zarr.openArray(url, { zarrFormat: 3 })),
  );
  let open = 0;
  let most = 0;
  const slow = async () => {
    most = Math.max(most, ++open);
    await pause(15);
    open--;
  };
  for (const server of servers) server.quirk = slow;
  zarr.configure({ concurrency: 4 });
  await Promise.all(arrays.map((array) => array.get()));
  assert.equal(most, 4);
});

test("bucket URLs map to HTTPS, and the hook sees each request", async () => {
  for (const [url, expected] of [
    ["s3://bucket/a b.zarr", "https://bucket.s3.amazonaws.com/a%20b.zarr/c/0"],
    ["s3://my.bucket/x/", "https://s3.amazonaws.com/my.bucket/x/c/0"],
    ["gs://bucket/x", "https://storage.googleapis.com/bucket/x/c/0"],
    [
      "az://box@acct/a b?sv=1&sig=%2B",
      "https://acct.blob.core.windows.net/box/a%20b/c/0?sv=1&sig=%2B",
    ],
    ["az://box/x", "https://option.blob.core.windows.net/box/x/c/0"],
    ["az://acct.blob.core.windows.net/box", "https://acct.blob.core.windows.net/box/c/0"],
    ["abfs://box@acct.dfs.core.windows.net/x", "https://acct.blob.core.windows.net/box/x/c/0"],
    ["wasbs://box@a.blob.core.windows.net", "https://a.blob.core.windows.net/box/c/0"],
    ["abfss://box@a.dfs.core.chinacloudapi.cn", "https://a.blob.core.chinacloudapi.cn/box/c/0"],
  ]) {
    const fetch = (request) => new Response(request.url);
    const store = new zarr.FetchStore(url, { fetch, azureAccount: "option" });
    assert.equal(Buffer.from(await store.get("/c/0")).toString(), expected);
  }
  await refuses(() => new zarr.FetchStore("az://box/x"), "INVALID_VALUE", /azureAccount/);
  await refuses(() => new zarr.FetchStore("ftp://127.0.0.1/x"), "UNSUPPORTED", /ftp:/);
});

test("a write that the server refuses, or answers with a page, is an error", async (t) => {
  const { store } = await counting({ shape: [1] });
  const server = await serveDuring(t, store.map);
  const array = await zarr.openArray(server.url);
  for (const [answer, code] of [
    [{ status: 405 }, "READ_ONLY"],
    [{ status: 403 }, "STORE_FAILED"],
    [{ status: 200, body: "<!doctype html>" }, "STORE_FAILED"],
  ]) {
    server.quirk = ({ method }) => method !== "GET" && answer;
    await refuses(array.set(null, 5), code, /PUT/);
    await refuses(array.set(null, -1), code, /DELETE/);
  }
  assert.deepEqual(await values(array), [0]);
});

test("without a listing, overwriting and deleting still remove every chunk", async (t) => {
  const server = await serveDuring(t);
  const root = await zarr.createGroup(server.url);
  const options = { shape: [4], chunks: [2], dtype: "int8" };
  await (await root.createArray("a", options)).set(null, 1);
  assert.deepEqual(
    await values(await root.createArray("a", { ...options, overwrite: true })),
    [0, 0, 0, 0],
  );
  await (await root.openArray("a")).set(null, 1);
  await root.delete("a");
  assert.deepEqual([...server.files.keys()], ["/zarr.json"]);
});

test("without a listing, a consolidated subgroup is deleted, and overwriting clears chunks beyond the old shape", async (t) => {
  const server = await serveDuring(t);
  const root = await zarr.createGroup(server.url);
  const options = { shape: [4], chunks: [2], dtype: "int8" };
  await root.consolidate({ paths: [] });
  await (await root.createArray("g/a", options)).set(null, 1);
  await (await root.openArray("g/a")).resize([1], { clear: false });
  server.files.set("/g/a/c/1", server.files.get("/g/a/c/0"));
  const array = await root.createArray("g/a", { ...options, overwrite: true });
  assert.deepEqual(await values(array), [0, 0, 0, 0]);
  await array.set(null, 1);
  await root.delete("g");
  assert.deepEqual([...server.files.keys()], ["/zarr.json"]);
});

test("a write whose answer is lost is not taken for a conflict", async (t) => {
  const server = await serveDuring(t, new Map(), ({ method }, usual) =>
    method === "PUT" ? ({ 204: { status: 503 } }[usual().status] ?? { status: 412 }) : undefined,
  );
  const store = new zarr.FetchStore(server.url, { conditionalWrites: "etag" });
  assert.equal(await store.setIf("/0", Uint8Array.of(1), null), true);
  assert.equal(await store.setIf("/0", Uint8Array.of(2), null), false);
});

test("a whole object that comes for a suffix range is not downloaded", async (t) => {
  const object = Uint8Array.from({ length: 1 << 20 }, (_, index) => index % 251);
  const server = await serveDuring(t, new Map([["/0", object]]), (request, usual, response) => {
    const { status, headers } = azureReads(request, usual);
    if (request.method === "HEAD" || status !== 200) return azureReads(request, usual);
    // The body never comes, so a reader that waits for it fails.
    response.writeHead(status, { ...headers, "content-length": object.length }).flushHeaders();
    return null;
  });
  const store = new zarr.FetchStore(server.url, { retries: 0 });
  for (const suffixLength of [6, 7]) {
    assert.deepEqual(await store.getRange("/0", { suffixLength }), object.slice(-suffixLength));
  }
  const suffixes = server.log.filter(({ headers }) => headers.range.startsWith("bytes=-"));
  assert.equal(suffixes.length, 1);
});

test("a 404 for HEAD does not show that an object is absent", async (t) => {
  const server = await serveDuring(t, new Map([["/0", Uint8Array.of(1, 2, 3)]]));
  const store = new zarr.FetchStore(`${server.url}?sv=1&sig=2`);
  const readEnd = (key) => store.getRange(key, { suffixLength: 1 });
  server.quirk = ({ method }) => method === "HEAD" && { status: 404 };
  assert.deepEqual(await readEnd("/0"), Uint8Array.of(3));
  assert.equal(await readEnd("/1"), undefined);
  server.quirk = ({ key }) => key !== "/login" && { status: 302, headers: { location: "/login" } };
  await refuses(readEnd("/0"), "STORE_FAILED", /a login may have expired/);
});

test("a gzip-encoded object is fetched whole, even after other ranges have worked", (t) =>
  checkGzipObject(t, readRanges));
