// Saving in the viewer over an earlier save.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launchChromium } from "../../scripts/chromium.mjs";
import { counting, isChunk } from "../support/kit.mjs";
import { serveDuring } from "../support/server.mjs";
import { readoutAt, settled, startViewer } from "../support/viewer.mjs";

const browser = await launchChromium();
after(() => browser.close());

test("an earlier save outlasts a replacement that is cancelled, but not one that ends", async (t) => {
  const files = new Map();
  const { array } = await counting({ path: "a", shape: [4, 4], chunks: [2, 2] }, files);
  const server = await serveDuring(t, files);
  const viewer = await startViewer(t, []);
  const context = await browser.newContext({ viewport: { width: 1280, height: 900 } });
  const page = await context.newPage();
  const button = (name) => page.getByRole("button", { name, exact: true });
  await page.goto(`${viewer}#src=${server.url}/a`);
  await settled(page);

  const startSaving = async () => {
    await button("Save…").click();
    await page.locator("[name=name]").fill("kept");
    await page.locator("[name=to]").selectOption("browser");
    await page.locator("[name=replace]").check();
    await button("Save").click();
  };
  const save = async () => {
    await startSaving();
    await button("Open the copy").waitFor();
    await button("Close").click();
  };
  const savedCorner = async () => {
    const other = await context.newPage();
    await other.goto(`${viewer}#src=saved:kept`);
    await settled(other);
    const readout = await readoutAt(other, 0.9, 0.9);
    await other.close();
    return readout.split(": ").at(-1);
  };

  await save();
  await array.set([3, 3], 99);
  server.quirk = ({ key }) => (isChunk(key) ? null : undefined);
  await startSaving();
  await page.getByRole("progressbar").waitFor();
  await button("Cancel").click();
  await page.getByText("Nothing was kept").waitFor();
  await button("Close").click();
  assert.equal(await savedCorner(), "15");

  server.quirk = undefined;
  await save();
  assert.equal(await savedCorner(), "99");
  assert.equal((await page.evaluate(() => indexedDB.databases())).length, 1);
});
