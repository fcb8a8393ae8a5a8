// Finds or installs the servers that the tests run on loopback.

import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { canInstallWithApt, installWithApt } from "./apt.mjs";
import { cachedFolder } from "./cached-folder.mjs";
import { ask, run } from "./shell.mjs";

const AZURITE_VERSION = "3.35.0";
const AZURE_CLIENT_VERSION = "12.28.0";
const APACHE = "/usr/sbin/apache2";

/**
 * The script of Azurite's Blob service, from which Microsoft's client can also be required. They
 * bring hundreds of packages, so they are not among the development dependencies.
 */
export function azuriteScript() {
  const folder = cachedFolder(`azurite-${AZURITE_VERSION}-${AZURE_CLIENT_VERSION}`, (prefix) => {
    const packages = [`azurite@${AZURITE_VERSION}`, `@azure/storage-blob@${AZURE_CLIENT_VERSION}`];
    const options = ["--prefix", prefix, "--ignore-scripts", "--no-audit", "--no-fund"];
    run("npm", ["install", ...options, ...packages]);
  });
  return join(folder, "node_modules/azurite/dist/src/blob/main.js");
}

/** Debian's package is only unpacked, since installing it would start a server on port 80. */
export function nginxPath() {
  const found = ask("which", ["nginx"]);
  if (found) return found;
  const folder = cachedFolder("nginx", (prefix) => {
    if (!ask("which", ["apt-get"])) throw new Error("The tests need nginx. Install it.");
    if (canInstallWithApt()) run("apt-get", ["update", "-q"]);
    mkdirSync(prefix, { recursive: true });
    run("env", ["--chdir", prefix, "apt-get", "download", "-q", "nginx"]);
    run("dpkg", ["--extract", join(prefix, readdirSync(prefix)[0]), prefix]);
  });
  return join(folder, "usr/sbin/nginx");
}

/** Apache as Debian packages it. The package has only programs, and starts nothing. */
export function apachePaths() {
  if (!existsSync(APACHE) && canInstallWithApt()) {
    installWithApt(["--no-install-recommends", "apache2-bin"]);
  }
  if (!existsSync(APACHE)) throw new Error("The tests need Debian's apache2-bin. Install it.");
  return { program: APACHE, modules: "/usr/lib/apache2/modules" };
}

/** conda-forge's build, since installing Debian's package would start a server. */
export function redisPath() {
  const found = ask("which", ["redis-server"]);
  if (found) return found;
  const folder = cachedFolder("redis", (prefix) => {
    if (!ask("micromamba", ["--version"])) {
      throw new Error("The tests need redis-server. Install it, or micromamba.");
    }
    run("micromamba", ["create", "-y", "-q", "-p", prefix, "-c", "conda-forge", "redis-server"]);
  });
  return join(folder, "bin/redis-server");
}

/** A port of loopback on which nothing listens. */
export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  await once(server.close(), "close");
  return port;
}
