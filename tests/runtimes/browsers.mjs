// Starts Firefox and WebKit, and has the tests of a browser.
import assert from "node:assert/strict";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { browserPaths } from "../../scripts/runtimes.mjs";
import { tempFolder } from "../support/kit.mjs";
import { RECOGNISED } from "../support/realms.mjs";
import {
  checkConformance,
  checkParallelWriters,
  checkReading,
  checkWorkers,
  checkWriting,
  httpPlaces,
} from "./checks.mjs";
import { startGuests, startProgram } from "./host.mjs";

/** Firefox reaches nothing but loopback, and does not slow down a tab in the background. */
const FIREFOX_PREFERENCES = {
  "network.dns.disabled": true,
  "network.trr.mode": 5,
  "network.proxy.type": 0,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "toolkit.telemetry.enabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "datareporting.healthreport.uploadEnabled": false,
  "app.update.enabled": false,
  "app.normandy.enabled": false,
  "extensions.update.enabled": false,
  "browser.safebrowsing.malware.enabled": false,
  "browser.safebrowsing.phishing.enabled": false,
  "browser.region.update.enabled": false,
  "browser.newtabpage.enabled": false,
  "browser.aboutwelcome.enabled": false,
  "browser.preonboarding.enabled": false,
  "browser.startup.homepage_override.mstone": "ignore",
  "dom.push.connection.enabled": false,
  "dom.min_background_timeout_value": 4,
  "dom.timeout.enable_budget_timer_throttling": false,
  "dom.ipc.processPriorityManager.enabled": false,
  "devtools.console.stdout.content": true,
};

/** Opens a tab for each URL. */
export function launchFirefox(urls) {
  const profile = tempFolder();
  const lines = Object.entries(FIREFOX_PREFERENCES).map(
    ([name, value]) => `user_pref("${name}", ${JSON.stringify(value)});\n`,
  );
  writeFileSync(join(profile, "user.js"), lines.join(""));
  const args = ["--headless", "--no-remote", "--profile", profile, ...urls];
  return [startProgram(browserPaths().firefox, args)];
}

/** Safari has these on. */
const WEBKIT_FEATURES = "StorageAPI,FileSystem,FileSystemWritableStream,AccessHandle";

/** Opens a tab for each URL. `navigator.language` is "C", which is no valid language tag. */
export async function launchWebKit(urls) {
  const { webkit, xvfb } = browserPaths();
  // It picks a free display, and says which.
  const screen = startProgram(xvfb, ["-displayfd", "3", "-nolisten", "tcp"]);
  const [display] = await screen.whileAlive(once(screen.control, "data"));
  const env = {
    DISPLAY: `:${String(display).trim()}`,
    LC_ALL: "C.UTF-8",
    GIO_USE_PROXY_RESOLVER: "dummy",
    NO_AT_BRIDGE: "1",
    WEBKIT_DISABLE_COMPOSITING_MODE: "1",
  };
  const options = [`--features=${WEBKIT_FEATURES}`, "--enable-write-console-messages-to-stdout=1"];
  // The X server removes its socket only if it is asked to end.
  const stopScreen = () => screen.stop("SIGTERM");
  return [startProgram(webkit, [...options, ...urls], { env }), { ...screen, stop: stopScreen }];
}

export async function checkBrowser(name, launch) {
  const newUrl = await httpPlaces();
  const runtime = await startGuests((url) => launch([`${url}/?first`, `${url}/?second`]));
  let count = 0;
  const placesIn = (kind) => () => ({ kind, name: `store-${count++}` });

  checkReading(name, runtime);
  checkWorkers(name, runtime, placesIn("memory"));
  for (const kind of ["IndexedDB", "OPFS"]) {
    checkWriting(`${name}, in ${kind}`, runtime, placesIn(kind));
    checkParallelWriters(`${name}, in ${kind}`, runtime, placesIn(kind));
  }
  checkConformance(`${name}, over HTTP`, runtime, newUrl);
  checkWorkers(`${name}, over HTTP`, runtime, newUrl);

  test(`${name}: values from an iframe are recognised`, async () => {
    assert.deepEqual(await runtime.run("useValuesOfIframe"), RECOGNISED);
  });

  test(`${name}: without createWritable, a write to a folder is UNSUPPORTED by name`, async () => {
    const outcome = await runtime.run("writeWithoutCreateWritable", placesIn("OPFS")());
    assert.match(outcome, /^UNSUPPORTED: .*createWritable.*IndexedDBStore/);
  });
}
