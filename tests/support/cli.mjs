// Runs the built command line in child processes.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { root } from "../../scripts/shell.mjs";

/** Starts it. Of the `AWS_*` variables it has only those in `env`. */
export function startCli(args, { env = {}, ...options } = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith("AWS_"));
  const environment = { ...Object.fromEntries(inherited), ...env };
  return spawn(join(root, "dist/cli.js"), args, { env: environment, ...options });
}

/** Waits for a process to end, and gives its exit code and what it has printed. */
export async function outcomeOf(child) {
  const textOf = async (stream) => Buffer.concat(await stream.toArray()).toString();
  const [[code], out, err] = await Promise.all([
    once(child, "exit"),
    child.stdout.destroyed ? "" : textOf(child.stdout),
    textOf(child.stderr),
  ]);
  return { code, out, err };
}

/** Runs it to its end. */
export const runCli = (args, options) => outcomeOf(startCli(args, options));

/** Asserts that it succeeds, and gives what it prints. */
export async function succeeds(args, options) {
  const { code, out, err } = await runCli(args, options);
  assert.equal(code, 0, `${args.join(" ")}\n${out}${err}`);
  return out;
}

/** Asserts that it exits with this code and one line on stderr, and gives that line. */
export async function fails(expectedCode, message, args, options) {
  const { code, out, err } = await runCli(args, options);
  const context = `${args.join(" ")}\n${out}${err}`;
  assert.equal(code, expectedCode, context);
  assert.match(err, /^zarr-wasm: .*\n$/, context);
  assert.match(err, message, context);
  return err;
}
