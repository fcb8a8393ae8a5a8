import type { JSX } from "preact";
import type { RequestMeter } from "../data/request-meter.js";
import { formatBytes, formatCount } from "../format.js";
import { useRenderOnChange } from "../hooks.js";

function formatDuration(milliseconds: number): string {
  if (milliseconds < 1000) return `${milliseconds.toFixed(0)} ms`;
  return `${(milliseconds / 1000).toFixed(1)} s`;
}

/** The line at the foot of the page, which says what has been asked of the store. */
export function Status({ meter }: { meter: RequestMeter }): JSX.Element {
  useRenderOnChange(meter);
  const { requests, bytes, busyMs, inFlight, cancelled } = meter;
  const parts = [formatCount(requests, "request"), formatBytes(bytes), formatDuration(busyMs)];
  if (cancelled > 0) parts.push(`${cancelled} cancelled`);
  if (inFlight > 0) parts.push(`${inFlight} in flight`);
  return <footer class={inFlight > 0 ? "busy" : undefined}>{parts.join(" · ")}</footer>;
}
