// Finds or installs Chromium, and starts it.
import { canInstallWithApt, installWithApt } from "./apt.mjs";
import { ask } from "./shell.mjs";

const PROGRAM_NAMES = ["chromium", "chromium-browser", "google-chrome", "chrome"];

function findChromium() {
  return process.env.CHROMIUM ?? PROGRAM_NAMES.map((name) => ask("which", [name])).find(Boolean);
}

/** The path of the browser. It is installed if it is missing and that is possible. */
export function chromiumPath() {
  if (!findChromium() && canInstallWithApt()) installWithApt(["chromium"]);
  const path = findChromium();
  if (!path) {
    throw new Error("The browser tests need Chromium. Install it, or set CHROMIUM to its path.");
  }
  return path;
}

/** @param {string[]} [flags] */
export async function launchChromium(flags = []) {
  const { chromium } = await import("playwright-core");
  // Without a UTF-8 locale, Chromium cannot open files whose names are not ASCII.
  const env = { ...process.env, LC_ALL: "C.UTF-8" };
  return chromium.launch({
    executablePath: chromiumPath(),
    env,
    args: ["--disable-gpu", "--disable-quic", ...flags],
  });
}
