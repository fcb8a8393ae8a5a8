// Installs Debian's packages.
import { ask, run } from "./shell.mjs";

export function canInstallWithApt() {
  const isRoot = process.getuid?.() === 0;
  return isRoot && ask("which", ["apt-get"]) !== undefined;
}

/** @param {string[]} args The packages, after any options of `apt-get install`. */
export function installWithApt(args) {
  const env = { ...process.env, DEBIAN_FRONTEND: "noninteractive" };
  run("apt-get", ["update", "-q"], env);
  run("apt-get", ["install", "-y", "-q", ...args], env);
}
