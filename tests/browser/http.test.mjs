import assert from "node:assert/strict";
import { test } from "node:test";
import { testAwkwardServers } from "../support/awkward.mjs";
import { startBrowser } from "../support/browser.mjs";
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
