// Finds or installs the runtimes that the library is tested in, other than this Node and Chromium.
import { createHash } from "node:crypto";
import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { canInstallWithApt, installWithApt } from "./apt.mjs";
import { cachedFolder } from "./cached-folder.mjs";
import { ask, root, run } from "./shell.mjs";

/** The library needs 20.16, of which conda-forge has no build. */
export const OLDEST_NODE = "20.17";
export const NEWEST_NODE = "26";

const TOOLS_MANIFEST = join(root, "tests", "runtimes", "tools");

/** The environment of a program under test. It sends no report, and looks for no update. */
export const QUIET_ENV = {
  ...process.env,
  DO_NOT_TRACK: "1",
  DENO_NO_UPDATE_CHECK: "1",
  DENO_NO_PROMPT: "1",
  BUN_ENABLE_CRASH_REPORTING: "0",
  MOZ_CRASHREPORTER_DISABLE: "1",
};

/** The `node_modules` that holds the packages of tests/runtimes/tools. */
export function toolPackages() {
  const lock = readFileSync(join(TOOLS_MANIFEST, "package-lock.json"));
  const hash = createHash("sha256").update(lock).digest("hex");
  const folder = cachedFolder(`runtimes-${hash.slice(0, 12)}`, (target) => {
    cpSync(TOOLS_MANIFEST, target, { recursive: true });
    // npm would warn that some of them need a newer Node. The tests give them one.
    const options = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
    run("npm", ["ci", "--prefix", target, ...options]);
    // These put the platform's program where the package's `bin` points.
    for (const script of ["bun/install.js", "deno/install.cjs", "workerd/install.js"]) {
      run(process.execPath, [join(target, "node_modules", script)], QUIET_ENV);
    }
  });
  return join(folder, "node_modules");
}

/** @param {"bun" | "deno" | "jest" | "vitest" | "workerd"} name */
export function toolPath(name) {
  return join(toolPackages(), ".bin", name);
}

/** @param {string} version A major version, or a major and a minor one. */
export function nodePath(version) {
  const folder = cachedFolder(`node-${version}`, (target) => {
    if (!ask("micromamba", ["--version"])) {
      throw new Error(`The runtimes tests need micromamba, to install Node ${version}.`);
    }
    run("micromamba", [
      "create",
      "-y",
      "-q",
      "-p",
      target,
      "-c",
      "conda-forge",
      `nodejs=${version}`,
    ]);
  });
  return join(folder, "bin", "node");
}

function findBrowsers() {
  const webkitFiles = ask("dpkg", ["--listfiles", "libwebkit2gtk-4.1-0"])?.split("\n");
  return {
    firefox: process.env.FIREFOX ?? ask("which", ["firefox-esr"]) ?? ask("which", ["firefox"]),
    webkit: process.env.MINIBROWSER ?? webkitFiles?.find((file) => file.endsWith("/MiniBrowser")),
    xvfb: ask("which", ["Xvfb"]),
  };
}

const DEBIAN_PACKAGES = ["firefox-esr", "libwebkit2gtk-4.1-0", "xvfb", "fonts-dejavu-core"];

/** The paths of Firefox, of WebKitGTK's MiniBrowser, and of the X server that the latter needs. */
export function browserPaths() {
  if (!Object.values(findBrowsers()).every(Boolean) && canInstallWithApt()) {
    installWithApt(["--no-install-recommends", ...DEBIAN_PACKAGES]);
  }
  const { firefox, webkit, xvfb } = findBrowsers();
  if (!firefox || !webkit || !xvfb) {
    throw new Error(
      `The runtimes tests need ${DEBIAN_PACKAGES.join(", ")}. Install them, or set FIREFOX and ` +
        "MINIBROWSER to the browsers' paths.",
    );
  }
  return { firefox, webkit, xvfb };
}

/** Installs whatever is missing. */
export function requireRuntimes() {
  toolPackages();
  nodePath(OLDEST_NODE);
  nodePath(NEWEST_NODE);
  browserPaths();
}
