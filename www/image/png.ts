// Exports the image as it shows.
import type { Camera } from "./camera.js";
import { toDevicePixels } from "./draw.js";
import type { ScaleBar } from "./scale-bar.js";

// These are in CSS pixels.
const BAR_MARGIN = 12;
const BAR_HEIGHT = 4;
const LABEL_GAP = 5;

function drawScaleBar(
  context: OffscreenCanvasRenderingContext2D,
  { label, pixels }: ScaleBar,
): void {
  const { width, height } = context.canvas;
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, width, height);
  context.fillStyle = "#fff";
  context.shadowColor = "#000";
  context.shadowBlur = 3;
  context.font = "600 12px system-ui, sans-serif";
  context.textAlign = "center";
  const top = -BAR_MARGIN - BAR_HEIGHT;
  context.fillRect(-BAR_MARGIN - pixels, top, pixels, BAR_HEIGHT);
  context.fillText(label, -BAR_MARGIN - pixels / 2, top - LABEL_GAP);
}

/** The part of the canvas that the plane covers, with the scale bar if there is one. */
export function imageAsPng(
  canvas: HTMLCanvasElement,
  camera: Camera,
  scaleBar: ScaleBar | undefined,
): Promise<Blob> {
  const [left, top] = toDevicePixels(camera.planeOnScreen.start);
  const [right, bottom] = toDevicePixels(camera.planeOnScreen.end);
  const picture = new OffscreenCanvas(Math.max(right - left, 1), Math.max(bottom - top, 1));
  const context = picture.getContext("2d") as OffscreenCanvasRenderingContext2D;
  context.drawImage(canvas, -left, -top);
  if (scaleBar) drawScaleBar(context, scaleBar);
  return picture.convertToBlob({ type: "image/png" });
}
