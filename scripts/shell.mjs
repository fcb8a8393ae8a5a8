// What the other scripts share: where things are, and running programs.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, lstatSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

const userCache = process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache");

/** Tools are kept outside the checkout, so that fresh clones and git installs reuse them. */
export const toolCache = process.env.ZARR_WASM_CACHE ?? join(userCache, "zarr-wasm");

/**
 * All output goes to stderr, so that `npm pack --json` stays parseable while it builds.
 * @type {import("node:child_process").StdioOptions}
 */
const TO_STDERR = ["ignore", 2, 2];

/**
 * Runs a program in the project's root, and throws if it fails.
 * @param {string} program
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [env]
 */
export function run(program, args, env = process.env) {
  const { status, error } = spawnSync(program, args, { cwd: root, env, stdio: TO_STDERR });
  if (status !== 0) throw new Error(`${program} ${args.join(" ")} failed`, { cause: error });
}

/**
 * Like `run`, but other programs can run meanwhile.
 * @param {string} program
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [env]
 */
export async function runAsync(program, args, env = process.env) {
  const [status] = await once(spawn(program, args, { cwd: root, env, stdio: TO_STDERR }), "exit");
  if (status !== 0) throw new Error(`${program} ${args.join(" ")} failed`);
}

/**
 * A program's output, or undefined if it is missing or fails.
 * @param {string} program
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [env]
 */
export function ask(program, args, env = process.env) {
  const { status, stdout } = spawnSync(program, args, {
    cwd: root,
    env,
    encoding: "utf8",
    maxBuffer: 1 << 28,
  });
  return status === 0 ? stdout.trim() : undefined;
}

/**
 * The environment with a folder at the front of its PATH.
 * @param {string} folder
 * @param {NodeJS.ProcessEnv} [env]
 * @returns {NodeJS.ProcessEnv}
 */
export function withPath(folder, env = process.env) {
  return { ...env, PATH: folder + delimiter + env.PATH };
}

/** @param {string} name A program from a development dependency. */
export function localTool(name) {
  return join(root, "node_modules", ".bin", name);
}

/** npm writes the lock file a moment after it has installed what is in it. */
const LOCK_FILE_LAG_MS = 5000;

function arePackagesCurrent() {
  const installed = join(root, "node_modules", ".package-lock.json");
  const lock = join(root, "package-lock.json");
  // Worktrees may link to one folder of packages, which `npm ci` would empty under the others.
  const folder = lstatSync(join(root, "node_modules"), { throwIfNoEntry: false });
  if (folder?.isSymbolicLink()) return true;
  if (!existsSync(installed)) return false;
  if (!existsSync(lock)) return true;
  return statSync(installed).mtimeMs >= statSync(lock).mtimeMs - LOCK_FILE_LAG_MS;
}

/** Installs the development dependencies, unless they are as new as the lock file. */
export function installPackages() {
  // During `prepare`, npm has just installed them itself.
  if (process.env.npm_lifecycle_event === "prepare" && existsSync(localTool("esbuild"))) return;
  if (arePackagesCurrent()) return;
  run("npm", ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"]);
}
