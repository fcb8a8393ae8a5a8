// Errors carry the server's own explanation, and never the request's secrets.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import * as zarr from "zarr-wasm";
import { xmlError } from "../support/cloud-models.mjs";
import { refuses } from "../support/kit.mjs";
import { serveDuring } from "../support/server.mjs";

const errorOf = (promise) => promise.then(assert.fail, (error) => error);

test("an explanation is taken from XML, JSON, a page or plain text", async (t) => {
  const server = await serveDuring(t);
  const store = new zarr.FetchStore(server.url);
  for (const [body, explanation] of [
    [xmlError(400, "ExpiredToken", "It has\n expired.").body, " (ExpiredToken: It has expired.)"],
    ['{"error": {"code": 400, "message": "Requester pays"}}', " (Requester pays)"],
    ['{"detail":"No such run"}', " (No such run)"],
    ["<html><head><TITLE>Blocked by policy</TITLE></head></html>", " (Blocked by policy)"],
    ["Quota \x1b[31mexceeded\r\n", " (Quota [31mexceeded)"],
    ["long ".repeat(9999), ` (${"long ".repeat(60)})`],
    ["<html><body>No title</body></html>", ""],
    [Buffer.from([0x1f, 0x8b, 0xff, 0]), ""],
    ["", ""],
  ]) {
    server.quirk = () => ({ status: 400, body });
    for (const [method, request] of [
      ["GET", store.get("/0")],
      ["GET", store.getRange("/0", { offset: 0, length: 1 })],
      ["PUT", store.set("/0", Uint8Array.of(1))],
      ["DELETE", store.delete("/0")],
    ].map(([method, request]) => [method, errorOf(request)])) {
      assert.equal((await request).message, `${method} ${server.url}/0 answered 400${explanation}`);
    }
  }
});

test("opening says why access was denied, or that there is no such bucket", async (t) => {
  const server = await serveDuring(t);
  for (const [status, code] of [
    [403, "InvalidAccessKeyId"],
    [404, "NoSuchBucket"],
    [404, "ContainerNotFound"],
  ]) {
    server.quirk = () => xmlError(status, code, "Why");
    await refuses(zarr.open(server.url), "NOT_FOUND", new RegExp(`${status} \\(${code}: Why\\)`));
  }
});

test("secrets that a server quotes are left out", async (t) => {
  const server = await serveDuring(t);
  const store = new zarr.FetchStore(`${server.url}?sp=r&key=SECRET%2Bquery`, {
    headers: { Authorization: "Basic SECRETbasic==", "X-Key": "SECRETheader" },
    fetch: (request) => fetch(`${request.url}&sig=SECREThook`, request),
  });
  const quotes = [
    ({ url }) => `Cannot serve ${url.href}`,
    ({ url }) => `Cannot serve ${url.search.slice(1).split("&").join(" and ")}`,
    ({ url }) => `Cannot serve ${url.searchParams.get("key")}`,
    ({ headers }) => `Cannot serve ${headers.authorization} or ${headers["x-key"]}`,
  ];
  for (const quote of quotes) {
    server.quirk = (request) => ({ status: 401, body: quote(request) });
    const error = await errorOf(store.get("/0"));
    assert.match(error.message, /401 \(Cannot serve /);
    assert.doesNotMatch(inspect(error), /SECRET/);
  }
});

test("an address that is refused does not show its query or password", async () => {
  const addresses = ["http://[/a?sig=SECRET", "az://box/a?sig=SECRET", "az://@?sig=SECRET"];
  for (const address of [...addresses, "http://:SECRET@127.0.0.1:1/a"]) {
    const error = await errorOf(zarr.open(address));
    assert.equal(error.code, "INVALID_VALUE");
    assert.doesNotMatch(inspect(error), /SECRET/);
  }
});

test("a header or an address that is not valid is refused without being quoted", async (t) => {
  const { url } = await serveDuring(t, new Map());
  const withoutSecret = ({ code, message, cause }) =>
    code === "INVALID_VALUE" && !/SEC|RET/.test(message) && cause === undefined;
  const headers = { Authorization: "Bearer SEC\nRET" };
  await assert.rejects(new zarr.FetchStore(url, { headers }).get("/0"), withoutSecret);
  assert.throws(() => new zarr.FetchStore("s3://ID:SEC/RET@bucket/key"), withoutSecret);
});

test("an explanation in XML is quoted as its text", async (t) => {
  const body = "<Error><Message>The key &apos;a&amp;b&apos; is locked</Message></Error>";
  const { url } = await serveDuring(t, new Map(), () => ({ status: 400, body }));
  await assert.rejects(new zarr.FetchStore(url).get("/0"), /The key 'a&b' is locked/);
});

test("in a browser, attributes that stall are an error even if the URL holds 'CORS'", async (t) => {
  const metadata = { zarr_format: 2, shape: [1], chunks: [1], dtype: "|u1", compressor: null };
  const fetch = async ({ url }) => {
    if (url.endsWith("/.zarray")) return Response.json(metadata);
    if (url.endsWith("/.zattrs")) return new Promise(() => {});
    // This is how a browser reports a 404 that has no CORS headers.
    throw new TypeError("Failed to fetch");
  };
  t.mock.method(process, "getBuiltinModule", () => undefined);
  const store = new zarr.FetchStore("http://127.0.0.1/CORS", { fetch, timeout: 40, retries: 0 });
  await assert.rejects(zarr.openArray(store), { code: "STORE_FAILED", message: /no data for/ });
});
