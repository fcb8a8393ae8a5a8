// Which answers of a server count as a listing, and what is read from them.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as zarr from "zarr-wasm";
import {
  listObjects,
  sendingTo,
  serveBucket,
  xmlAnswer,
  xmlError,
} from "../support/cloud-models.mjs";
import { counting, refuses, values } from "../support/kit.mjs";
import { serveDuring } from "../support/server.mjs";

async function keysOf(store, prefix = "/", options = {}) {
  const keys = [];
  for await (const key of store.list(prefix, options)) keys.push(key);
  return keys;
}

/** A store at /bucket/data, whose server gives `answer(request)` to every request. */
async function storeAnswering(t, answer) {
  const server = await serveDuring(t, new Map(), answer);
  return new zarr.FetchStore(`${server.url}/bucket/data`, { retries: 0 });
}

const s3Page = (elements, prefix = "data/") =>
  xmlAnswer(`<ListBucketResult><Prefix>${prefix}</Prefix>${elements}</ListBucketResult>`);
const object = (key) => `<Contents><Key>${key}</Key></Contents>`;

for (const path of ["", "data.zarr"]) {
  test(`behind a CDN that ignores the query, a store at "/${path}" exports all its chunks`, async (t) => {
    const files = new Map();
    await counting({ path, shape: [8], chunks: [1] }, files);
    // What the CDN has kept is a listing of the whole bucket, from before any chunk was written.
    const keptListing = s3Page(object(path ? "index.txt" : "zarr.json"), "");
    const server = await serveDuring(t, files, ({ key }) => key === "/" && keptListing);
    const store = new zarr.FetchStore(`${server.url}/${path}`);
    await refuses(keysOf(store), "UNSUPPORTED", /does not list/);
    const zip = await new Response(await zarr.exportZip(store)).arrayBuffer();
    const exported = await zarr.openArray(new zarr.ZipStore(zip));
    assert.deepEqual(await values(exported), [0, 1, 2, 3, 4, 5, 6, 7]);
  });
}

test("behind a CDN that keeps the first listing, no other query is taken as answered", async (t) => {
  const files = new Map([["/bucket/data/a/0", Uint8Array.of(1)]]);
  let kept;
  const store = await storeAnswering(t, ({ url }) => {
    kept ??= listObjects(files, url.searchParams);
    return kept;
  });
  assert.deepEqual(await keysOf(store, "/", { shallow: true }), ["/a/"]);
  await refuses(keysOf(store, "/a/"), "UNSUPPORTED");
  await refuses(keysOf(store, "/"), "UNSUPPORTED");
});

/** Serves a group with the array `a` below `keyPrefix`. `toKey` gives the object at a path. */
async function serveGroupAt(t, keyPrefix, toKey) {
  const server = await serveBucket(t, () => (request, usual) => usual({ key: toKey(request.key) }));
  const files = new Map();
  await counting({ path: "a", shape: [200], chunks: [1] }, files);
  for (const [key, bytes] of files) server.files.set(`/bucket/${keyPrefix}${key}`, bytes);
  return server;
}

test("an empty listing does not count where a proxy takes the store from another path", async (t) => {
  const server = await serveGroupAt(t, "v7", (key) => key.replace("latest", "v7"));
  const url = `${server.url}/bucket/latest`;
  await refuses((await zarr.openGroup(url)).members(), "UNSUPPORTED", /cannot list/);
  const array = await zarr.openArray(`${url}/a`);
  await array.resize([2]);
  await array.resize([200]);
  assert.deepEqual(await values(array), [0, 1, ...Array(198).fill(array.fillValue)]);
  assert.deepEqual(await keysOf(new zarr.FetchStore(`${server.url}/bucket/nothing`)), []);
});

test("a path with two slashes, or at Amazon with a plus sign, lists what it reads", async (t) => {
  for (const [path, keyPrefix] of [
    ["runs//data", "runs//data"],
    ["my+data%2B", "my data+"],
  ]) {
    const server = await serveGroupAt(t, keyPrefix, (key) => key.replace("my+", "my "));
    const url = `https://s3.amazonaws.com/bucket/${path}`;
    const group = await zarr.openGroup(new zarr.FetchStore(url, { fetch: sendingTo(server.url) }));
    assert.deepEqual(await group.members(), [{ name: "a", kind: "array" }]);
  }
});

test("a listing without the prefix, or with keys outside it, does not count", async (t) => {
  const withoutPrefix = xmlAnswer(`<ListBucketResult>${object("data/a")}</ListBucketResult>`);
  for (const answer of [withoutPrefix, s3Page(object("other/a"))]) {
    await refuses(keysOf(await storeAnswering(t, () => answer)), "UNSUPPORTED");
  }
});

test("a listing is read as XML", async (t) => {
  const xml = `<s3:ListBucketResult xmlns:s3="http://s3.amazonaws.com/doc/2006-03-01/">
    <!-- ${object("data/comment")} -->
    <s3:Contents><s3:Key><![CDATA[data/<a>&amp;]]></s3:Key></s3:Contents>
    <s3:Contents ><s3:Owner><s3:Key>x</s3:Key></s3:Owner><s3:Key >data/&#x1F600;&lt; </s3:Key>
    </s3:Contents>
    <s3:Prefix>data/</s3:Prefix><s3:NextContinuationToken/>
  </s3:ListBucketResult>`;
  const store = await storeAnswering(t, () => xmlAnswer(xml));
  assert.deepEqual(await keysOf(store), ["/<a>&amp;", "/\u{1F600}< "]);
});

test("a listing that breaks off is an error, and never a shorter listing", async (t) => {
  const whole = s3Page(object("data/a") + object("data/b"));
  const cut = { ...whole, body: whole.body.slice(0, whole.body.lastIndexOf("<Contents>")) };
  const continued = s3Page("<NextContinuationToken>t</NextContinuationToken>");
  const thenAnswer = (next) => (request) =>
    request.url.search.includes("token") ? next : continued;
  for (const [answer, message] of [
    [() => cut, /not well-formed XML/],
    [() => s3Page("<IsTruncated> true </IsTruncated>"), /cut a listing short/],
    [() => continued, /cut a listing short/],
    [thenAnswer(s3Page("", "")), /cut a listing short/],
    [thenAnswer(xmlError(403, "ExpiredToken", "Too late")), /403 \(ExpiredToken: Too late\)/],
  ]) {
    await refuses(keysOf(await storeAnswering(t, answer)), "STORE_FAILED", message);
  }
});

test("a listing that is denied says so", async (t) => {
  const store = await storeAnswering(t, () => xmlError(403, "AccessDenied", "No s3:ListBucket"));
  await refuses(keysOf(store), "UNSUPPORTED", /AccessDenied: No s3:ListBucket/);
});

test("the folders of an Azure Data Lake account are no keys, and encoded names are decoded", async (t) => {
  const xml = `\ufeff<EnumerationResults><Prefix>data/</Prefix><Blobs>
    <Blob><Name>data/a</Name><Metadata><hdi_isfolder>true</hdi_isfolder></Metadata></Blob>
    <Blob><Name>data/b</Name><Properties><ResourceType>directory</ResourceType></Properties></Blob>
    <Blob><Name>data/a/%41</Name><Metadata /></Blob>
    <Blob><Name Encoded="true">data%2F%EF%BF%BF</Name></Blob>
  </Blobs><NextMarker /></EnumerationResults>`;
  const server = await serveDuring(t, new Map(), () => ({ status: 200, body: xml }));
  const address = "abfss://box@account.dfs.core.windows.net/data";
  const store = new zarr.FetchStore(address, { fetch: sendingTo(server.url) });
  assert.deepEqual(await keysOf(store), ["/a/%41", "/\uffff"]);
});

/** Serves a group at /g with the members a, b and c. `page` is what it gives for the folder. */
async function serveGroupWithIndex(t, page) {
  const files = new Map();
  for (const name of "abc") await counting({ path: `g/${name}`, shape: [2], chunks: [1] }, files);
  const index = { status: 200, headers: { "content-type": "text/html" }, body: page };
  return serveDuring(t, files, ({ key }) => key === "/g/" && index);
}

const memberNames = async (group) => (await group.members()).map(({ name }) => name);

test("of a folder index, only the links to the folder's own entries are followed", async (t) => {
  const server = await serveGroupWithIndex(
    t,
    `<title>Index of /behind/a/proxy/g</title>
     <A class=x HREF='./&#97;/'>a</A> <a href=/g/b/?C=N>b</a> <a data-href="c/">c</a>
     <a href="../">up</a> <a href="?C=M">sort</a> <a href="c/d/">deep</a> <a href="..%2Fc/">odd</a>
     <a href="//elsewhere.invalid/g/c/">away</a> <a href="http://[">broken</a>`,
  );
  const group = await zarr.openGroup(`${server.url}/g`);
  assert.deepEqual(await memberNames(group), ["a", "b"]);
  const strays = server.log.filter(({ key }) => !/^\/(g(\/([ab]\/)?[^/]*)?)?$/.test(key));
  assert.deepEqual(strays, []);
});

test("a page that is not the index of the folder gives no members", async (t) => {
  for (const title of ["Log in", "Index of /", "Index of /other/"]) {
    const server = await serveGroupWithIndex(t, `<title>${title}</title><a href="a/">a</a>`);
    const group = await zarr.openGroup(`${server.url}/g`);
    await refuses(group.members(), "UNSUPPORTED", /cannot list/);
  }
});

test("a CachedStore gives the members of a folder index offline", async (t) => {
  const server = await serveGroupWithIndex(t, '<title>Index of /g/</title><a href="a/">a</a>');
  const cache = new Map();
  const offline = { retries: 0, fetch: () => Promise.reject(new TypeError("offline")) };
  for (const options of [{}, offline]) {
    const store = new zarr.CachedStore(new zarr.FetchStore(`${server.url}/g`, options), cache);
    assert.deepEqual(await memberNames(await zarr.openGroup(store)), ["a"]);
  }
});

test("a folder index, which may hide members, is not used to delete or to consolidate", async (t) => {
  const server = await serveGroupWithIndex(t, '<title>Index of /g/</title><a href="a/">a</a>');
  const cached = new zarr.CachedStore(new zarr.FetchStore(server.url), new Map());
  const root = await zarr.openGroup(cached);
  const group = await root.openGroup("g");
  const keysBefore = [...server.files.keys()];
  assert.deepEqual(await memberNames(group), ["a"]);
  await refuses(group.consolidate(), "UNSUPPORTED", /cannot list/);
  await refuses(root.delete("g"), "UNSUPPORTED", /cannot list/);
  assert.deepEqual([...server.files.keys()], keysBefore);
});
