// What the other scripts share: where things are, and running programs.
import { spawnSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

/** Tools are kept outside the checkout, so that fresh clones and git installs reuse them. */
export const toolCache =
  process.env.ZARR_WASM_CACHE ??
  join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "zarr-wasm");

/**
 * Runs a program in the project's root, and throws if it fails.
 * @param {string} program
 * @param {string[]} args
 * @param {NodeJS.ProcessEnv} [env]
 */
export function run(program, args, env = process.env) {
  // Output goes to stderr, so that `npm pack --json` stays parseable while it builds.
  const { status, error } = spawnSync(program, args, { cwd: root, env, stdio: ["ignore", 2, 2] });
  if (status !== 0) throw new Error(`${program} ${args.join(" ")} failed`, { cause: error });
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
 * @param {string} folder
 * @param {NodeJS.ProcessEnv} [env]
 * @returns {NodeJS.ProcessEnv}
 */
export function withPath(folder, env = process.env) {
  return { ...env, PATH: folder + delimiter + env.PATH };
}

/** @param {string} name A program from a development dependency. */
export const localTool = (name) => join(root, "node_modules", ".bin", name);

/** Installs the development dependencies, unless they are as new as the lock file. */
export function installPackages() {
  const installed = join(root, "node_modules", ".package-lock.json");
  const lock = join(root, "package-lock.json");
  const outdated = () =>
    existsSync(lock) && statSync(installed).mtimeMs < statSync(lock).mtimeMs - 5000;
  // During `prepare`, npm has just installed them itself.
  if (process.env.npm_lifecycle_event === "prepare" && existsSync(localTool("esbuild"))) return;
  if (!existsSync(installed) || outdated())
    run("npm", ["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"]);
}
