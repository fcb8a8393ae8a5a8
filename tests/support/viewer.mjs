// Starts `zarr-wasm view`, and waits for its page.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { root } from "../../scripts/shell.mjs";

/** @typedef {import("playwright-core").Page} Page */

/**
 * Starts the viewer and returns the address that it prints. It stops when the test ends.
 * @param {{ after(stop: () => void): void }} test
 * @param {string[]} args
 */
export async function startViewer(test, args, program = join(root, "dist/cli.js")) {
  const child = spawn(program, ["view", "--port", "0", ...args], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  test.after(() => child.kill());
  const [printed] = await Promise.race([once(child.stdout, "data"), once(child, "exit")]);
  return String(/http\S+/.exec(printed));
}

/**
 * Waits until nothing has been loading for a few frames.
 * @param {Page} page
 */
export function settled(page) {
  return page.evaluate(async () => {
    const requiredIdleFrames = 5;
    let idleFrames = 0;
    while (idleFrames < requiredIdleFrames) {
      await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, 10)));
      const hasRendered = document.querySelector("main");
      const isLoading = document.querySelector('[aria-busy="true"]');
      idleFrames = hasRendered && !isLoading ? idleFrames + 1 : 0;
    }
  });
}
