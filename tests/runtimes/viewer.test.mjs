// The viewer starts in the browsers that the other tests of it do not use.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../../scripts/shell.mjs";
import { onDisk, serveDuring } from "../support/server.mjs";
import { launchFirefox, launchWebKit } from "./browsers.mjs";

/** Runs in the page before the viewer. It reports the first error, or else that a canvas shows. */
function watchPage() {
  const report = (outcome) => fetch("/outcome", { method: "POST", body: outcome });
  addEventListener("error", ({ error }) => report(`${error}\n${error?.stack}`));
  addEventListener("unhandledrejection", ({ reason }) => report(`${reason}\n${reason?.stack}`));
  setInterval(() => {
    const isLoading = document.querySelector('[aria-busy="true"]');
    const showsCanvas = document.querySelector("canvas")?.offsetWidth > 0;
    if (showsCanvas && !isLoading) report(`a canvas shows in ${navigator.language}`);
  }, 200);
}

const html = readFileSync(join(root, "dist/viewer/index.html"), "utf8");
const page = html.replace("<script", '<script src="watch.js"></script><script');
const files = onDisk({ "/": join(root, "dist/viewer") });

for (const [name, launch, language] of [
  ["WebKit", launchWebKit, "C"],
  ["Firefox", launchFirefox, "en-US"],
]) {
  test(`the viewer shows a canvas and throws nothing in ${name}, in the language ${language}`, async (t) => {
    let onOutcome;
    const outcome = new Promise((resolve) => {
      onOutcome = resolve;
    });
    const server = await serveDuring(t, files, ({ key, body }) => {
      if (key === "/outcome") onOutcome(String(body));
      if (key === "/watch.js") return { status: 200, body: `(${watchPage})()` };
      return key === "/" && { status: 200, headers: { "content-type": "text/html" }, body: page };
    });
    const programs = await launch([`${server.url}/`]);
    t.after(() => Promise.all(programs.map((program) => program.stop())));
    assert.equal(await programs[0].whileAlive(outcome), `a canvas shows in ${language}`);
  });
}
