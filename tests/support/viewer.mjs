// Starts `zarr-wasm view`, and looks at its page.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { root } from "../../scripts/shell.mjs";

/** Gives the address that it prints. It stops when the test ends. */
export async function startViewer(test, args, bin = join(root, "dist/cli.js")) {
  const child = spawn(bin, ["view", ...args, "--port", "0"], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  test.after(() => child.kill());
  const [printed] = await Promise.race([once(child.stdout, "data"), once(child, "exit")]);
  return /http\S+/.exec(printed)[0];
}

/** Waits until nothing has been loading for a few frames. */
export function settled(page) {
  return page.evaluate(async () => {
    for (let calm = 0; calm < 5; ) {
      await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, 10)));
      calm =
        document.querySelector("main") && !document.querySelector('[aria-busy="true"]')
          ? calm + 1
          : 0;
    }
  });
}

/** The place in the window that is these shares of the way across and down the part of the image that shows. */
export async function placeOf(page, across, down) {
  const { x, y, width, height } = await page.locator(".plane").boundingBox();
  return [x + across * width, y + down * height];
}

/** Red, green, blue and alpha. */
export async function pixelAt(page, across, down) {
  return page.locator(".frame canvas").evaluate(
    (canvas, [x, y]) => {
      const { left, top } = canvas.getBoundingClientRect();
      return [...canvas.getContext("2d").getImageData(x - left, y - top, 1, 1).data];
    },
    await placeOf(page, across, down),
  );
}

export async function readoutAt(page, across, down) {
  await page.mouse.move(...(await placeOf(page, across, down)));
  await settled(page);
  return page.locator(".readout").innerText();
}
