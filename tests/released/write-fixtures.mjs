// Writes the fixtures of a release with that release's own build. See README.md.
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { launchChromium } from "../../scripts/chromium.mjs";
import { onDisk, serve } from "../support/server.mjs";
import { writeFixture } from "./fixture-files.mjs";
import { recordAppends } from "./scenarios/appends.mjs";
import { recordCache } from "./scenarios/cache.mjs";
import { recordConversions } from "./scenarios/conversions.mjs";
import { recordCopies } from "./scenarios/copies.mjs";
import { recordImages } from "./scenarios/images.mjs";
import { dumpDatabase, fillDatabase, LARGE } from "./scenarios/indexeddb.mjs";
import { recordSaves } from "./scenarios/saves.mjs";

const BLANK_PAGE = { status: 200, headers: { "content-type": "text/html" }, body: "" };

async function recordIndexedDb(dist) {
  const browser = await launchChromium();
  const server = await serve(onDisk({ "/": dist }), ({ key }) => key === "/" && BLANK_PAGE);
  try {
    const page = await browser.newPage();
    await page.goto(server.url);
    await page.evaluate(fillDatabase, { name: "scans", large: LARGE });
    return await page.evaluate(dumpDatabase, "scans");
  } finally {
    server.close();
    await browser.close();
  }
}

if (process.argv.length !== 3) {
  console.error("Usage: node tests/released/write-fixtures.mjs FOLDER_OF_A_BUILT_RELEASE");
  process.exit(2);
}
const folder = resolve(process.argv[2]);
const dist = join(folder, "dist");
const { version } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
const zarr = await import(pathToFileURL(join(dist, "index.js")));

writeFixture(version, "copies", await recordCopies(zarr));
writeFixture(version, "conversions", await recordConversions(zarr));
writeFixture(version, "images", await recordImages(zarr));
writeFixture(version, "saves", await recordSaves(zarr));
writeFixture(version, "appends", await recordAppends(zarr));
writeFixture(version, "cache", await recordCache(zarr));
writeFixture(version, "indexeddb", await recordIndexedDb(dist));
