// Finds or installs Chromium, and starts it.
import { ask, run } from "./shell.mjs";

const NAMES = ["chromium", "chromium-browser", "google-chrome", "chrome"];

export function chromiumPath() {
  const find = () =>
    process.env.CHROMIUM ?? NAMES.map((name) => ask("which", [name])).find(Boolean);
  if (!find() && process.getuid?.() === 0 && ask("which", ["apt-get"])) {
    run("apt-get", ["update", "-q"]);
    run("apt-get", ["install", "-y", "-q", "chromium"], {
      ...process.env,
      DEBIAN_FRONTEND: "noninteractive",
    });
  }
  const path = find();
  if (!path)
    throw new Error("The browser tests need Chromium. Install it, or set CHROMIUM to its path.");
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
