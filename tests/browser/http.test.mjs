import assert from "node:assert/strict";
import { test } from "node:test";
import { testAwkwardServers } from "../support/awkward.mjs";
import { startBrowser } from "../support/browser.mjs";
import { google, serveBucket } from "../support/cloud-models.mjs";
import { checkGzipObject } from "../support/gzip-object.mjs";
import { pause } from "../support/kit.mjs";
import { serveDuring } from "../support/server.mjs";

const page = await (await startBrowser()).open();

testAwkwardServers("browser", (job) =>
  page.evaluate(
    async (job) => (await import("/tests/support/awkward-client.mjs")).attempt(job),
    job,
  ),
);

test("Chromium's cache does not serialise the ranges of one URL", async (t) => {
  let open = 0;
  let most = 0;
  const server = await serveDuring(
    t,
    new Map([["/shard", new Uint8Array(1000)]]),
    async (_, usual) => {
      most = Math.max(most, ++open);
      await pause(200);
      open--;
      return { ...usual(), headers: { ...usual().headers, "cache-control": "max-age=60" } };
    },
  );
  await page.evaluate(async (url) => {
    const store = new zarr.FetchStore(url);
    await Promise.all(
      [0, 1, 2, 3, 4, 5].map((at) => store.getRange("/shard", { offset: 100 * at, length: 10 })),
    );
  }, server.url);
  assert.equal(most, 5, "all but the first, which shows that ranges work, are in flight together");
});

const readRanges = (job) =>
  page.evaluate(
    async (job) => (await import("/tests/support/awkward-client.mjs")).readRanges(job),
    job,
  );

for (const exposedHeaders of ["*", "content-range, etag", "none"]) {
  test(`a gzip-encoded object is fetched whole after other ranges, with ${exposedHeaders} exposed`, (t) => {
    return checkGzipObject(t, readRanges, exposedHeaders);
  });
}

/** Writes and lists from the page, and gives what it found of the server. */
function writeFromPage(url) {
  return page.evaluate(async (url) => {
    const store = new zarr.FetchStore(url, { retries: 0 });
    const group = await zarr.createGroup(store);
    const array = await group.createArray("a", { shape: [3], dtype: "int8" });
    for (const index of [0, 1, 2]) await array.set([index], index + 1);
    const { mode } = await store.checkConditionalWrites();
    const names = (await group.members()).map(({ name }) => name);
    return { mode, names, values: [...(await array.get()).data] };
  }, url);
}

for (const [mode, allowedHeaders] of [
  ["generation", "*"],
  ["none", "content-type"],
]) {
  test(`a page writes to Google with the mode "${mode}" if CORS allows ${allowedHeaders}`, async (t) => {
    const server = await serveBucket(t, (files) => {
      const quirk = google(files);
      return (request, usual) => {
        const answer = quirk(request, usual);
        const headers = { ...answer.headers, "access-control-allow-headers": allowedHeaders };
        return { ...answer, headers };
      };
    });
    const outcome = await writeFromPage(server.storeUrl);
    assert.deepEqual(outcome, { mode, names: ["a"], values: [1, 2, 3] });
  });
}

test("a range that fails while the server is down is not made up for by a whole download", async (t) => {
  const files = new Map([["/large", Buffer.from("0123456789")]]);
  const server = await serveDuring(t, files, ({ headers }, _, response) => {
    // It goes down at the second range, and is back for the first request that has none.
    const hasRecovered = server.log.some((request) => !request.headers.range);
    const isDown = headers.range === "bytes=5-6" && !hasRecovered;
    return isDown ? response.destroy() && null : undefined;
  });
  const requests = [0, 5].map((offset) => ["/large", { offset, length: 2 }]);
  assert.deepEqual(await readRanges({ url: server.url, requests }), ["01", "56"]);
  assert.equal(server.log.at(-1).status, 206);
});
