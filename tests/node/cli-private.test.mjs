// The command line on private servers: who gets the credentials, and that nobody is shown them.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import * as zarr from "zarr-wasm";
import { fails, runCli, startCli, succeeds } from "../support/cli.mjs";
import { counting, decodeJson, encodeJson, isChunk, tempFolder } from "../support/kit.mjs";
import { serveDuring } from "../support/server.mjs";

const SECRET = "s3cr3t-t0ken";
const HEADER = ["--header", `X-Api-Key: ${SECRET}`];
const CSV = "dim_0,a\n0,0\n1,1\n";
const AWS_KEYS = {
  AWS_ACCESS_KEY_ID: "AKIDEXAMPLE",
  AWS_SECRET_ACCESS_KEY: "secret/key",
  AWS_SESSION_TOKEN: SECRET,
};

/** The keys of an array at `/a`, of a zip of it, and of references to it at `chunkUrl`. */
async function sampleFiles(chunkUrl = "a/c/0") {
  const files = new Map();
  await counting({ path: "a", shape: [2] }, files);
  const zip = await new Response(await zarr.exportZip(files)).arrayBuffer();
  files.set("/all.zip", new Uint8Array(zip));
  return files.set("/refs.json", referencesTo(files, chunkUrl));
}

function referencesTo(files, chunkUrl, others = {}) {
  const metadata = JSON.stringify(decodeJson(files.get("/a/zarr.json")));
  return encodeJson({ version: 1, refs: { "zarr.json": metadata, "c/0": [chunkUrl], ...others } });
}

const needsKey = ({ headers }) => headers["x-api-key"] !== SECRET && { status: 401 };

function assertNoSecret({ log }) {
  assert.ok(log.length > 0, "the server was never asked");
  assert.doesNotMatch(JSON.stringify(log.map(({ headers }) => headers)), /s3cr3t|AKID/);
}

test("--header opens a private folder, zip or reference file in every command", async (t) => {
  const { url } = await serveDuring(t, await sampleFiles(), needsKey);
  const cwd = tempFolder();
  await fails(1, /401/, ["info", `${url}/a`]);
  assert.equal(await succeeds(["get", `${url}/a/zarr.json`, "--csv", ...HEADER]), CSV);
  assert.equal(
    await succeeds(["get", `${url}/all.zip`, "--csv", "--variables", "a", ...HEADER]),
    CSV,
  );
  for (const args of [
    ["info", `${url}/a`],
    ["verify", `${url}/a`],
    ["stats", `${url}/refs.json`],
    ["rechunk", `${url}/a`, "local", "--chunks", "1"],
    ["copy", "local", `${url}/uploaded`],
    ["diff", `${url}/a`, `${url}/uploaded`],
  ]) {
    await succeeds([...args, ...HEADER], { cwd });
  }
});

test("a header goes to no other server: a target, a redirect's or a reference's", async (t) => {
  const other = await serveDuring(t, await sampleFiles());
  const files = await sampleFiles(`${other.url}/a/c/0`);
  const redirect = (location) => ({ status: 307, headers: { location } });
  const { url } = await serveDuring(t, files, (request) => {
    const { key } = request;
    if (key.startsWith("/away/")) return redirect(key.replace("/away", other.url));
    return key.startsWith("/moved/") ? redirect(key.replace("/moved", "")) : needsKey(request);
  });
  for (const path of ["away/a", "moved/a", "refs.json"]) {
    assert.match(await succeeds(["get", `${url}/${path}`, "--csv", ...HEADER]), /\n0,0\n1,1\n$/);
  }
  const forTarget = ["--target-header", "X-Upload: yes"];
  await succeeds(["copy", `${url}/a`, `${other.url}/plain`, ...HEADER]);
  await succeeds(["copy", `${url}/a`, `${other.url}/own`, ...HEADER, ...forTarget]);
  assertNoSecret(other);
  const upload = other.log.find(({ method, key }) => method === "PUT" && key === "/own/c/0");
  assert.equal(upload.headers["x-upload"], "yes");
});

test("a redirect to a login page is a failure, and never an absent chunk", async (t) => {
  const toLogin = ({ key }) => isChunk(key) && { status: 302, headers: { location: "/login" } };
  const { url } = await serveDuring(t, await sampleFiles(), toLogin);
  await fails(1, /a login may have expired/, ["get", `${url}/a`, ...HEADER]);
});

test("references on disk get the header for their only server, or for the one that is named", async (t) => {
  const files = await sampleFiles();
  const { url } = await serveDuring(t, files, needsKey);
  const path = join(tempFolder(), "refs.json");
  writeFileSync(path, referencesTo(files, `${url}/a/c/0`));
  await succeeds(["get", path, ...HEADER]);
  writeFileSync(path, referencesTo(files, `${url}/a/c/0`, { other: ["http://127.0.0.1:1/x"] }));
  await fails(1, /name 2 servers.*--header-origin/, ["get", path, ...HEADER]);
  await succeeds(["get", path, ...HEADER, "--header-origin", url]);
});

test("no secret is shown, even if the server quotes it or the command is wrong", async (t) => {
  const quoting = ({ headers }) => ({ status: 400, body: `bad key ${Object.values(headers)}` });
  const { url } = await serveDuring(t, new Map(), quoting);
  const withPassword = url.replace("//", `//user:${SECRET}@`);
  const env = { ...AWS_KEYS, AWS_ENDPOINT_URL: url };
  for (const [message, args, changes] of [
    [/400 \(bad key/, ["info", url, ...HEADER]],
    [/400 \(bad key/, ["info", "s3://bucket/a"]],
    [/400/, ["get", `${url}/a?sig=${SECRET}`]],
    [/cannot hold a user name/, ["info", withPassword]],
    [/--header takes/, ["info", url, "--header", SECRET]],
    [/header is not valid/, ["info", url, "--header", `A: b\n${SECRET}`]],
    [/Unknown option/, ["info", url, HEADER.join(" ")]],
    [/command must come/, [HEADER.join("="), "info", url]],
    [/no command/, [`${withPassword}/a?sig=${SECRET}`]],
    [/AWS_ENDPOINT_URL must/, ["info", "s3://bucket/a"], { AWS_ENDPOINT_URL: withPassword }],
    [/AWS_SECRET_ACCESS_KEY is not set/, ["info", "s3://bucket/a"], { AWS_SECRET_ACCESS_KEY: "" }],
  ]) {
    const { code, out, err } = await runCli(args, { env: { ...env, ...changes } });
    assert.notEqual(code, 0);
    assert.match(err, message);
    assert.doesNotMatch(out + err, /s3cr3t|AKID/);
  }
});

test("view serves a private store, and keeps the header from the page", async (t) => {
  const quoting = (request) =>
    needsKey(request) || (isChunk(request.key) && { status: 400, body: `bad key ${SECRET}` });
  const { url } = await serveDuring(t, await sampleFiles(), quoting);
  const child = startCli(["view", `${url}/a`, "--port", "0", ...HEADER]);
  t.after(() => child.kill());
  const [origin] = /(?<= at )http:\/\/[^/]+/.exec(await once(child.stdout, "data"));
  const textAt = async (path) => (await fetch(origin + path)).text();
  assert.match(await textAt("/store/zarr.json"), /"array"/);
  assert.match(await textAt("/store/c/0"), /bad key …/);
  assert.doesNotMatch(await textAt("/store.json"), /s3cr3t/);
});

test("keys to S3 go to its endpoint alone, and sign references only from disk or S3", async (t) => {
  const other = await serveDuring(t, await sampleFiles("s3://a/c/0"));
  const away = ({ key }) =>
    key.startsWith("/away/") && {
      status: 307,
      headers: { location: key.replace("/away", other.url) },
    };
  const s3 = await serveDuring(t, other.files, away);
  const env = { ...AWS_KEYS, AWS_ENDPOINT_URL: other.url, AWS_ENDPOINT_URL_S3: s3.url };
  await succeeds(["get", `${other.url}/refs.json`], { env });
  assertNoSecret(s3);
  await succeeds(["get", "s3://away/a"], { env });
  assertNoSecret(other);

  const path = join(tempFolder(), "refs.json");
  writeFileSync(path, other.files.get("/refs.json"));
  await succeeds(["get", path], { env });
  const { key, headers } = s3.log.at(-1);
  assert.deepEqual([key, headers["x-amz-security-token"]], ["/a/c/0", SECRET]);
});

/** Stands in for Amazon, which says that the bucket is in eu-south-1 and holds nothing. */
const MOCK_OF_AMAZON = `
import { appendFileSync } from "node:fs";
globalThis.fetch = async ({ url, headers }) => {
  const region = headers.get("authorization")?.split("/")[2];
  appendFileSync(process.env.REQUEST_LOG, new URL(url).host + " " + region + "\\n");
  if (url.includes("eu-south-1")) return new Response(null, { status: 404 });
  return new Response(null, { status: 301, headers: { "x-amz-bucket-region": "eu-south-1" } });
};`;

test("at Amazon, requests start in the configured region, and follow the bucket to its own", async () => {
  const folder = tempFolder();
  const mock = join(folder, "mock.mjs");
  writeFileSync(mock, MOCK_OF_AMAZON);
  for (const [index, [variables, first]] of [
    [{}, "bucket.s3.amazonaws.com us-east-1"],
    [{ AWS_DEFAULT_REGION: "us-west-2" }, "bucket.s3.us-west-2.amazonaws.com us-west-2"],
    [
      { AWS_DEFAULT_REGION: "us-west-2", AWS_REGION: "eu-west-1" },
      "bucket.s3.eu-west-1.amazonaws.com eu-west-1",
    ],
  ].entries()) {
    const log = join(folder, `${index}.log`);
    const mocking = { NODE_OPTIONS: `--import=${pathToFileURL(mock)}`, REQUEST_LOG: log };
    const env = { ...AWS_KEYS, ...variables, ...mocking };
    await fails(1, /NOT_FOUND/, ["info", "s3://bucket/a"], { env });
    const requests = new Set(readFileSync(log, "utf8").trim().split("\n"));
    assert.deepEqual([...requests], [first, "bucket.s3.eu-south-1.amazonaws.com eu-south-1"]);
  }
});

test("a secret stays hidden when a server quotes it escaped or cut short", async (t) => {
  const token = "first1/second2+third3456";
  const quotes = [token.replace("/", "\\/"), token.replace("+", "&#43;"), token.slice(0, -2)];
  const body = JSON.stringify({ message: `bad token ${quotes.join(" ")}` });
  const { url } = await serveDuring(t, new Map(), () => ({ status: 401, body }));
  const { err } = await runCli(["info", url, "--header", `Authorization: Bearer ${token}`]);
  assert.match(err, /401 \(bad token/);
  assert.doesNotMatch(err, /first|second|third/);
});

test("--missing-status reads a server that answers 403 for an absent chunk", async (t) => {
  const forbidChunks = ({ key }) => isChunk(key) && { status: 403 };
  const { url } = await serveDuring(t, await sampleFiles(), forbidChunks);
  const args = ["get", `${url}/a`, "--csv"];
  await fails(1, /use --missing-status 403$/m, args);
  assert.equal(await succeeds([...args, "--missing-status", "403"]), "dim_0,a\n0,-1\n1,-1\n");
});
