// Writing to models of services that honour conditions in their own ways, or not at all.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import * as zarr from "zarr-wasm";
import {
  backblaze,
  cdn,
  ceph,
  google,
  ignoringConditions,
  ignoringIfNoneMatch,
  isProbe,
  isWrite,
  sendingTo,
  serveBucket,
  withWeakEtags,
  xmlError,
} from "../support/cloud-models.mjs";
import { checkStore } from "../support/conformance.mjs";
import { refuses, values } from "../support/kit.mjs";
import { checkParallelWriters, checkWritersInTurn } from "../support/parallel-writers.mjs";
import { serveDuring } from "../support/server.mjs";

const SMALL = { shape: [3], dtype: "int8", compressor: null };
const ONE = Uint8Array.of(1);
const TWO = Uint8Array.of(2);

const storeOn = (server, options) => new zarr.FetchStore(server.storeUrl, options);
const gsStoreOn = (server, extraHeaders) =>
  new zarr.FetchStore("gs://bucket/data.zarr", { fetch: sendingTo(server.url, extraHeaders) });

async function tagOf(store, key) {
  let tag;
  await store.get(key, { fresh: true, onVersion: (version) => ({ tag } = version) });
  return tag;
}

/** The contract of `setIf`, for one call at a time. */
async function checkSetIf(store) {
  assert.equal(await store.setIf("/key", ONE, null), true);
  const first = await tagOf(store, "/key");
  assert.equal(await store.setIf("/key", TWO, null), false);
  assert.equal(await store.setIf("/key", TWO, first), true);
  assert.equal(await store.setIf("/key", ONE, first), false);
  assert.equal(await store.setIf("/key", null, first), false);
  assert.deepEqual([...(await store.get("/key"))], [2]);
  assert.equal(await store.setIf("/key", null, await tagOf(store, "/key")), true);
  assert.equal(await store.get("/key"), undefined);
}

const SAFE_SERVICES = [
  ["a server that follows HTTP", undefined, { mode: "etag", deletes: true }],
  ["Ceph", ceph, { mode: "unquoted-etag", deletes: false }],
  ["Google, under another host name", google, { mode: "generation", deletes: true }],
  ["a CDN that sends Age", cdn({ headers: { age: "9" } }), { mode: "etag", deletes: true }],
  ["a CDN that shows nothing of its cache", cdn(), { mode: "etag", deletes: true }],
];

for (const [name, model, support] of SAFE_SERVICES) {
  describe(name, () => {
    test("is found to honour conditions, and is left as it was", async (t) => {
      const server = await serveBucket(t, model);
      assert.deepEqual(await storeOn(server).checkConditionalWrites(), support);
      await checkSetIf(storeOn(server, { conditionalWrites: "required" }));
      assert.deepEqual([...server.files.keys()], []);
    });

    test("loses nothing of parallel writers", async (t) => {
      const server = await serveBucket(t, model);
      await checkParallelWriters(() => storeOn(server));
      const conflicts = server.log.filter((request) => request.status === 412 && !isProbe(request));
      assert.ok(conflicts.length > 0, "the writers never met");
    });
  });
}

const UNSAFE_SERVICES = [
  ["Backblaze", backblaze, /501 \(NotImplemented: A header you provided.*when sent if-match/],
  ["a server that ignores conditions", ignoringConditions, /it ignores if-match/],
  ["a server that ignores If-None-Match", ignoringIfNoneMatch, /it ignores if-none-match/],
  ["a server with weak ETags", withWeakEtags, /ETags are weak/],
];

for (const [name, model, why] of UNSAFE_SERVICES) {
  describe(name, () => {
    test("is found to have no conditional writes, and takes one writer at a time", async (t) => {
      const server = await serveBucket(t, model);
      const { mode, deletes, reason } = await storeOn(server).checkConditionalWrites();
      assert.deepEqual([mode, deletes], ["none", false]);
      assert.match(reason, why);
      await checkSetIf(storeOn(server));
      await checkWritersInTurn(() => storeOn(server));
    });

    test("is not written to where conditional writes are required", async (t) => {
      const server = await serveBucket(t, model);
      const store = storeOn(server, { conditionalWrites: "required" });
      await refuses(zarr.createArray(store, SMALL), "UNSAFE_WRITE", why);
      await refuses(store.set("/key", ONE), "UNSAFE_WRITE", why);
      assert.deepEqual([...server.files.keys()], []);
    });
  });
}

describe("a gs:// address", () => {
  test("conforms", async (t) => {
    await checkStore(gsStoreOn(await serveBucket(t, google)), { writable: true });
  });

  test("keeps parallel writers safe by generations, with no test of the server", async (t) => {
    const server = await serveBucket(t, google);
    await checkParallelWriters(() => gsStoreOn(server));
    assert.deepEqual(server.log.filter(isProbe), []);
    assert.ok(server.log.some(({ status }) => status === 412));
  });

  test("shows a lone writer its own writes, in chunks and in shards", async (t) => {
    const server = await serveBucket(t, google);
    for (const [path, layout] of Object.entries({ a: {}, b: { chunks: [1], shards: [3] } })) {
      const array = await zarr.createArray(gsStoreOn(server), { ...SMALL, ...layout, path });
      const expected = [0, 0, 0];
      for (const index of [0, 1, 2]) {
        await array.set([index], 7);
        expected[index] = 7;
        assert.deepEqual(await values(array), expected);
        assert.deepEqual(await values(array, [[index]]), [7]);
      }
    }
  });

  test("uses the cache for a bucket that this program has not written, unless asked not to", async (t) => {
    const server = await serveDuring(t, new Map([["/public/key", ONE]]));
    const store = new zarr.FetchStore("gs://public", { fetch: sendingTo(server.url) });
    await store.get("/key");
    await store.get("/key", { fresh: true });
    await store.getRange("/key", { offset: 0, length: 1 }, { fresh: true });
    const [usual, ...fresh] = server.log.map(({ url }) => url.search);
    assert.equal(usual, "");
    assert.equal(new Set(fresh.filter(Boolean)).size, 2);
  });

  test("adds nothing to a signed URL, even after a write to its bucket", async (t) => {
    const server = await serveBucket(t, google);
    await gsStoreOn(server).set("/key", ONE);
    const query = "?X-Goog-Signature=abc";
    const url = `https://storage.googleapis.com/bucket/data.zarr${query}`;
    const store = new zarr.FetchStore(url, { fetch: sendingTo(server.url) });
    await store.get("/key", { fresh: true });
    assert.equal(server.log.at(-1).url.search, query);
  });

  test("that is signed as for S3 has no conditional writes, and says why", async (t) => {
    const server = await serveBucket(t, google);
    const open = () => gsStoreOn(server, { "x-amz-date": "20260101T000000Z" });
    await checkWritersInTurn(open);
    const { mode, reason } = await open().checkConditionalWrites();
    assert.equal(mode, "none");
    assert.match(reason, /both x-amz and x-goog headers.*ignores if-match/);
  });
});

test("a cache that cannot be gone round is UNSAFE_WRITE, before anything is stored", async (t) => {
  const server = await serveBucket(t, cdn({ idOf: ({ key }) => key }));
  await refuses(zarr.createArray(storeOn(server), SMALL), "UNSAFE_WRITE", /behind its cache/);
  assert.deepEqual([...server.files.keys()], []);
});

test("a store and its parents test their server once, beside the key that is written", async (t) => {
  const server = await serveBucket(t);
  const store = storeOn(server);
  await Promise.all(["/a/1", "/a/2"].map((key) => store.setIf(key, ONE, null)));
  await store.parent()[0].setIf("/3", ONE, null);
  const requests = server.log.filter(isProbe);
  assert.equal(requests.length, 8);
  assert.equal(new Set(requests.map(({ key }) => key)).size, 1);
  assert.match(requests[0].key, /^\/bucket\/data\.zarr\/a\/[^/]+$/);
});

test("a mode that is named is used without a test", async (t) => {
  const models = { etag: undefined, generation: google, none: backblaze, "unquoted-etag": ceph };
  for (const [conditionalWrites, model] of Object.entries(models)) {
    const server = await serveBucket(t, model);
    await checkWritersInTurn(() => storeOn(server, { conditionalWrites }));
    assert.deepEqual(server.log.filter(isProbe), []);
  }
});

test("a mode that the server lacks is named as the cause, and other writers are not", async (t) => {
  const options = { conditionalWrites: "etag" };
  const onCeph = await zarr.createArray(storeOn(await serveBucket(t, ceph), options), SMALL);
  await onCeph.set([0], 1);
  await refuses(onCeph.set([1], 2), "STORE_FAILED", /another conditionalWrites mode/);
  const onBackblaze = zarr.createArray(storeOn(await serveBucket(t, backblaze), options), SMALL);
  await refuses(onBackblaze, "STORE_FAILED", /NotImplemented.*conditionalWrites: "etag"/);
});

test("an outdated version is only a conflict, however often it is tried", async (t) => {
  const store = storeOn(await serveBucket(t));
  await store.set("/key", ONE);
  for (let attempt = 0; attempt < 20; attempt++) {
    assert.equal(await store.setIf("/key", TWO, '"outdated"'), false);
  }
});

test("an unknown conditionalWrites is refused at once", () =>
  refuses(
    () => new zarr.FetchStore("http://127.0.0.1/", { conditionalWrites: true }),
    "INVALID_VALUE",
    /conditionalWrites must be one of .*"required".*not true/,
  ));

test("where conditions are required, one object with a weak ETag is not rewritten", async (t) => {
  const weakened = withWeakEtags();
  const onMetadata = () => (request, usual) =>
    request.key.endsWith("json") && weakened(request, usual);
  const store = storeOn(await serveBucket(t, onMetadata), { conditionalWrites: "required" });
  await zarr.createArray(store, SMALL);
  for (const source of [store, new zarr.CachedStore(store, new Map())]) {
    const array = await zarr.openArray(source);
    await refuses(array.updateAttrs({ a: 1 }), "UNSAFE_WRITE", /zarr\.json.*no strong ETag/);
  }
});

test("a server that takes only Zarr's keys is written to with the standard conditions", async (t) => {
  const onlyZarr = () => (request) => isProbe(request) && xmlError(403, "AccessDenied", "No");
  const server = await serveBucket(t, onlyZarr);
  await checkSetIf(storeOn(server));
  assert.equal(server.log.filter(isProbe).length, 2);
  await refuses(storeOn(server).checkConditionalWrites(), "STORE_FAILED", /AccessDenied/);
  const required = storeOn(server, { conditionalWrites: "required" });
  await refuses(required.set("/key", ONE), "STORE_FAILED", /AccessDenied/);
});

test("a server that hides names with a dot, and so cannot be tested, is still written to", async (t) => {
  for (const model of [() => () => undefined, backblaze]) {
    const server = await serveBucket(t, () => {
      const quirk = model();
      return (request) =>
        request.method === "GET" && isProbe(request) ? { status: 404 } : quirk(request);
    });
    await checkSetIf(storeOn(server));
    assert.deepEqual([...server.files.keys()], []);
  }
});

test("a test that a passing fault ends proves nothing, and is made again", async (t) => {
  let isDown = true;
  const failing = () => (request) => isDown && request.headers["if-match"] && { status: 503 };
  const server = await serveBucket(t, failing);
  const store = storeOn(server, { retries: 0 });
  await refuses(store.setIf("/key", ONE, null), "STORE_FAILED", /503/);
  assert.deepEqual([...server.files.keys()], []);
  isDown = false;
  assert.equal((await store.checkConditionalWrites()).mode, "etag");
});

test("one refusal during the test does not make a store give up its conditions", async (t) => {
  const conditions = new Map([
    [ceph, "if-none-match"],
    [google, "x-goog-if-generation-match"],
  ]);
  for (const [model, header] of conditions) {
    for (const code of ["RequestTimeout", "Unheard"]) {
      for (const failingPut of [1, 2, 3, 4]) {
        let putCount = 0;
        const server = await serveBucket(t, (files) => {
          const quirk = model(files);
          return (request, usual) => {
            const fails = request.method === "PUT" && ++putCount === failingPut;
            return fails ? xmlError(400, code, "Only this once") : quirk(request, usual);
          };
        });
        const store = storeOn(server);
        const first = store.setIf("/first", ONE, null);
        if (code === "RequestTimeout") await refuses(first, "STORE_FAILED", /this once\)$/);
        else await first;
        await store.setIf("/second", ONE, null);
        assert.ok(header in server.log.at(-1).headers, `${header} after PUT ${failingPut}`);
      }
    }
  }
});

test("behind a cache that shows nothing, a chunk with a weak ETag loses no write", async (t) => {
  const server = await serveBucket(t, () => {
    const cache = cdn()();
    const weakened = withWeakEtags();
    return (request, usual) => cache(request, () => weakened(request, usual));
  });
  const files = new Map();
  await (await zarr.createArray(files, SMALL)).set(null, [1, 2, 3]);
  for (const [key, bytes] of files) server.files.set(`/bucket/data.zarr${key}`, bytes);
  // Both are opened before either has learnt of the cache.
  const first = await zarr.openArray(storeOn(server));
  const second = await zarr.openArray(new zarr.CachedStore(storeOn(server), new Map()));
  await first.set([0], 7);
  await first.set([1], 8);
  await second.set([2], 9);
  assert.deepEqual([...server.files.get("/bucket/data.zarr/c/0")], [7, 8, 9]);
});

test("a test's object that cannot be deleted is left out of listings", async (t) => {
  const server = await serveBucket(
    t,
    () =>
      ({ method }) =>
        method === "DELETE" && { status: 403 },
  );
  const store = storeOn(server);
  assert.deepEqual(await store.checkConditionalWrites(), { mode: "etag", deletes: false });
  assert.equal(server.files.size, 1);
  assert.deepEqual(await store.list("/").next(), { done: true, value: undefined });
});

test("a refusal that no race explains is an error, and not a conflict", async (t) => {
  const server = await serveDuring(t);
  const store = new zarr.FetchStore(server.url, { conditionalWrites: "etag" });
  const answerWith = (answer) => {
    server.quirk = (request) => isWrite(request) && answer;
    return store.setIf("/key", ONE, '"tag"');
  };
  const failures = { BlobArchived: 409, LeaseIdMissing: 412, NoSuchBucket: 404 };
  for (const [code, status] of Object.entries(failures)) {
    await refuses(answerWith(xmlError(status, code, "")), "STORE_FAILED", new RegExp(code));
  }
  const races = { ConditionalRequestConflict: 409, ConditionNotMet: 412, NoSuchKey: 404 };
  for (const [code, status] of Object.entries(races)) {
    assert.equal(await answerWith(xmlError(status, code, "")), false);
  }
});

test("a redirected PUT keeps its body", async (t) => {
  for (const status of [301, 302, 307, 308]) {
    const target = await serveDuring(t);
    const redirect = ({ url }) => ({ status, headers: { location: target.url + url.pathname } });
    const store = new zarr.FetchStore((await serveDuring(t, new Map(), redirect)).url);
    await store.set("/key", Uint8Array.of(0, 1, 2).subarray(1));
    assert.deepEqual([...target.files.get("/key")], [1, 2]);
    target.files.clear();
    await checkSetIf(store);
  }
});

test("a write that a redirect has kept from the object is an error", async (t) => {
  const server = await serveDuring(t, new Map([["/key", ONE]]));
  const store = new zarr.FetchStore(`${server.url}?sig=SECRET`);
  const redirects = [
    { status: 302, headers: { location: "/login?sig=SECRET" } },
    { status: 303, headers: { location: "/key" } },
  ];
  for (const redirect of redirects) {
    server.quirk = (request) =>
      request.key === "/login" ? { status: 200, body: "{}" } : isWrite(request) && redirect;
    const message = /answered 200 after a redirect to [^?]*, but the change cannot be read back/;
    await refuses(store.set("/key", TWO), "STORE_FAILED", message);
    await refuses(store.delete("/key"), "STORE_FAILED", message);
  }
});

test("a write that is redirected to another name counts if it can be read back", async (t) => {
  const server = await serveDuring(t, new Map(), (request, usual) => {
    if (request.key === "/upload") return usual({ key: "/key" });
    return isWrite(request) && { status: 307, headers: { location: "/upload" } };
  });
  const store = new zarr.FetchStore(server.url);
  await store.set("/key", ONE);
  assert.deepEqual([...server.files.get("/key")], [1]);
  await store.delete("/key");
  assert.equal(server.files.size, 0);
});

test("a PUT does not depend on the global Blob, which jsdom replaces", async (t) => {
  const server = await serveDuring(t);
  const store = new zarr.FetchStore(server.url);
  await store.set("/key", ONE);
  const nodeBlob = globalThis.Blob;
  t.after(() => {
    globalThis.Blob = nodeBlob;
  });
  globalThis.Blob = class {};
  await store.set("/key", TWO);
  assert.deepEqual([...server.files.get("/key")], [2]);
});
