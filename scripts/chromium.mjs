// Finds or installs Chromium, and starts it.
import { canInstallWithApt, installWithApt } from "./apt.mjs";
import { ask } from "./shell.mjs";

const BROWSER_NAMES = ["chromium", "chromium-browser", "google-chrome", "chrome"];
const HEADLESS_SHELL = "chromium-headless-shell";

/** @param {string[]} names */
function findProgram(names) {
  return process.env.CHROMIUM ?? names.map((name) => ask("which", [name])).find(Boolean);
}

/**
 * @param {string[]} names The programs that would do, the best first.
 * @param {string[]} aptArgs What to install if none of them is found.
 */
function findOrInstall(names, aptArgs) {
  if (!findProgram(names) && canInstallWithApt()) installWithApt(aptArgs);
  const path = findProgram(names);
  if (!path) throw new Error("Chromium is missing. Install it, or set CHROMIUM to its path.");
  return path;
}

/** The path of the whole browser. It is installed if it is missing and that is possible. */
export function chromiumPath() {
  return findOrInstall(BROWSER_NAMES, ["chromium"]);
}

/**
 * The path of the Chromium for tests. They prefer its headless shell, which has the same engine.
 * The whole browser also renders its own toolbar for each new profile, even when it is headless,
 * and so takes half as much CPU again. The shell is installed only if there is no Chromium at all.
 */
export function testChromiumPath() {
  return findOrInstall(
    [HEADLESS_SHELL, ...BROWSER_NAMES],
    ["--no-install-recommends", HEADLESS_SHELL, "fonts-liberation"],
  );
}

/**
 * @param {string} executablePath
 * @param {string[]} flags
 */
async function launch(executablePath, flags) {
  const { chromium } = await import("playwright-core");
  // Without a UTF-8 locale, Chromium cannot open files whose names are not ASCII.
  const env = { ...process.env, LC_ALL: "C.UTF-8" };
  const args = ["--disable-gpu", "--disable-quic", ...flags];
  return chromium.launch({ executablePath, env, args });
}

/** Starts Chromium for a test. */
export function launchChromium() {
  return launch(testChromiumPath(), []);
}

/**
 * Starts the browser that people use, for a benchmark.
 * @param {string[]} [flags]
 */
export function launchWholeChromium(flags = []) {
  return launch(chromiumPath(), flags);
}
