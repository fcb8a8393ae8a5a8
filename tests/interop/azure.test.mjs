// Against Azurite, Microsoft's emulator of Azure Blob Storage, on loopback.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { createRequire } from "node:module";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import { azuriteScript } from "../../scripts/test-servers.mjs";
import { isProbe, sendingTo } from "../support/cloud-models.mjs";
import { checkStore } from "../support/conformance.mjs";
import { counting, refuses, tempFolder, values } from "../support/kit.mjs";
import { startServer } from "../support/local-servers.mjs";
import { checkParallelWriters } from "../support/parallel-writers.mjs";

const ACCOUNT = "account";
const KEY = randomBytes(32).toString("base64");
const FLAGS = ["--disableTelemetry", "--inMemoryPersistence", "--silent", "--skipApiVersionCheck"];

const script = azuriteScript();
const origin = await startServer(
  process.execPath,
  (port) => [script, "--blobHost", "127.0.0.1", "--blobPort", String(port), ...FLAGS],
  { cwd: tempFolder(), env: { ...process.env, AZURITE_ACCOUNTS: `${ACCOUNT}:${KEY}` } },
);
const accountUrl = `${origin}/${ACCOUNT}`;

// Microsoft's own client makes the container and signs the tokens.
const azure = createRequire(script)("@azure/storage-blob");
const credential = new azure.StorageSharedKeyCredential(ACCOUNT, KEY);
const container = new azure.ContainerClient(`${accountUrl}/box`, credential);
await container.create({ access: "container" });

function sasToken(permissions) {
  const grant = {
    containerName: "box",
    permissions: azure.ContainerSASPermissions.parse(permissions),
    expiresOn: new Date(Date.now() + 3_600_000),
  };
  return azure.generateBlobSASQueryParameters(grant, credential).toString();
}

const SAS = sasToken("rcwdl");
const sasUrl = (path, token = SAS) => `${accountUrl}/box/${path}?${token}`;

/** A hook that sends Azure's own host names to Azurite, and notes each request in `log`. */
function toAzurite(log = []) {
  return async (request) => {
    assert.equal(new URL(request.url).host, `${ACCOUNT}.blob.core.windows.net`);
    const response = await sendingTo(accountUrl)(request);
    const { method, url, headers } = request;
    const sent = method === "GET" ? Number(response.headers.get("content-length")) : 0;
    log.push({ key: url, range: headers.get("range"), status: response.status, sent });
    return response;
  };
}

test("a SAS URL conforms", () =>
  checkStore(new zarr.FetchStore(sasUrl("conform.zarr")), { writable: true }));

test("an az:// address conforms", () => {
  const store = new zarr.FetchStore(`az://box@${ACCOUNT}/az.zarr?${SAS}`, { fetch: toAzurite() });
  return checkStore(store, { writable: true });
});

test("a public container is read and listed without a token", async () => {
  await checkStore(new zarr.FetchStore(sasUrl("public.zarr")), { writable: true });
  const group = await zarr.openGroup(`${accountUrl}/box/public.zarr`);
  assert.deepEqual((await group.members()).at(0), { name: "a", kind: "array" });
  assert.deepEqual(await values(await group.openArray("a")), [1, 2, 9, 9]);
});

test("a store whose hook signs, and whose URL shows nothing of Azure, writes and lists", async () => {
  const fetch = (request) => {
    const url = `${request.url}${request.url.includes("?") ? "&" : "?"}${SAS}`;
    return sendingTo(origin)(new Request(url, request));
  };
  const open = () => new zarr.FetchStore(`${accountUrl}/box/hook`, { fetch });
  await open().set("/key", Uint8Array.of(1));
  assert.equal((await open().list("/").next()).value, "/key");
});

test("Azure honours conditions, and parallel writers lose nothing", async () => {
  const support = await new zarr.FetchStore(sasUrl("test")).checkConditionalWrites();
  assert.deepEqual(support, { mode: "etag", deletes: true });
  const log = [];
  const options = { fetch: toAzurite(log), azureAccount: ACCOUNT };
  await checkParallelWriters(() => new zarr.FetchStore(`abfs://box/race.zarr?${SAS}`, options));
  assert.ok(log.some(({ status }) => status === 409 || status === 412));
  assert.deepEqual(log.filter(isProbe), []);
});

test("a listing follows its markers", async () => {
  let laterPages = 0;
  const fetch = (request) => {
    if (!request.url.includes("comp=list")) return globalThis.fetch(request);
    if (request.url.includes("marker=")) laterPages++;
    return globalThis.fetch(`${request.url}&maxresults=2`);
  };
  const group = await zarr.createGroup(new zarr.FetchStore(sasUrl("paged.zarr"), { fetch }));
  for (const name of "abcde") await group.createGroup(name);
  assert.equal((await group.members()).map(({ name }) => name).join(""), "abcde");
  assert.ok(laterPages > 0, "the listing had one page");
});

test("one element of a shard, or of a zip, is read by small ranges and no suffix", async () => {
  const layout = { shape: [1 << 19], chunks: [1 << 10], shards: [1 << 19], compressor: null };
  await counting(layout, new zarr.FetchStore(sasUrl("shard.zarr")));
  const zip = await new Response(await zarr.exportZip(sasUrl("shard.zarr"))).arrayBuffer();
  await container.uploadBlockBlob("shard.zip", zip, zip.byteLength);

  for (const [Store, name] of [
    [zarr.FetchStore, "shard.zarr"],
    [zarr.ZipStore, "shard.zip"],
  ]) {
    const log = [];
    const store = new Store(`az://box@${ACCOUNT}/${name}`, { fetch: toAzurite(log) });
    assert.deepEqual(await values(await zarr.openArray(store), [[300_000]]), [300_000]);
    const sent = log.reduce((sum, request) => sum + request.sent, 0);
    assert.ok(sent < zip.byteLength / 8, `${sent} bytes of ${name}`);
    assert.ok(!log.some(({ range }) => range?.startsWith("bytes=-")));
  }
});

test("a token without the right to write fails with Azure's explanation, and is not shown", async () => {
  const token = sasToken("rl");
  const signature = new URLSearchParams(token).get("sig");
  await assert.rejects(zarr.createGroup(sasUrl("denied.zarr", token)), ({ code, message }) => {
    assert.equal(code, "STORE_FAILED");
    assert.match(message, /^PUT \S+zarr\.json answered 403 \(AuthorizationPermissionMismatch: /);
    return ![signature, encodeURIComponent(signature)].some((secret) => message.includes(secret));
  });
});

test("a blob that Azure has leased to someone is an error, and not a conflict", async () => {
  const group = await zarr.createGroup(sasUrl("leased.zarr"));
  await container.getBlobClient("leased.zarr/zarr.json").getBlobLeaseClient().acquireLease(-1);
  await refuses(group.updateAttrs({ a: 1 }), "STORE_FAILED", /412 \(LeaseIdMissing/);
});
