// Starts `zarr-wasm view`, and looks at its page.
//
// A place in the image is given by `across` and `down`: shares, from 0 to 1, of the width and the
// height of the part of the image that shows.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { root } from "../../scripts/shell.mjs";

/** Starts the viewer and returns the address that it prints. It stops when the test ends. */
export async function startViewer(test, args, program = join(root, "dist/cli.js")) {
  const child = spawn(program, ["view", "--port", "0", ...args], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  test.after(() => child.kill());
  const [printed] = await Promise.race([once(child.stdout, "data"), once(child, "exit")]);
  return /http\S+/.exec(printed)[0];
}

/** Waits until nothing has been loading for a few frames. */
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

/** The `[x, y]` in the window of a place in the image. */
export async function placeOf(page, across, down) {
  const { x, y, width, height } = await page.locator(".plane").boundingBox();
  return [x + across * width, y + down * height];
}

/** The red, green, blue and alpha that are drawn at a place in the image. */
export async function pixelAt(page, across, down) {
  const place = await placeOf(page, across, down);
  return page.locator(".frame canvas").evaluate((canvas, [x, y]) => {
    const { left, top } = canvas.getBoundingClientRect();
    return [...canvas.getContext("2d").getImageData(x - left, y - top, 1, 1).data];
  }, place);
}

/** Moves the pointer to a place in the image, and returns what the viewer says is there. */
export async function readoutAt(page, across, down) {
  const [x, y] = await placeOf(page, across, down);
  await page.mouse.move(x, y);
  await settled(page);
  return page.locator(".readout").innerText();
}
