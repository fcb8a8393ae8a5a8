import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { useRenderOnChange } from "../hooks.js";
import type { RequestMeter } from "../stores/request-meter.js";
import { formatBytes, formatCount } from "../text/format.js";

/** A request that takes longer than this is named. */
const PATIENCE_MS = 2000;
const TICK_MS = 500;

function formatDuration(milliseconds: number): string {
  if (milliseconds < 1000) return `${milliseconds.toFixed(0)} ms`;
  return `${(milliseconds / 1000).toFixed(1)} s`;
}

/** Names the oldest request, once it has taken long. */
function Waiting({ meter }: { meter: RequestMeter }): JSX.Element | null {
  const [, setNow] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setNow(performance.now()), TICK_MS);
    return () => clearInterval(timer);
  }, []);
  const [oldest] = meter.pending;
  const waitedMs = oldest ? performance.now() - oldest.startedAt : 0;
  if (waitedMs < PATIENCE_MS) return null;
  return (
    <span class="waiting">
      Waiting for {oldest.subject} ({Math.floor(waitedMs / 1000)} s)
    </span>
  );
}

/** The line at the foot of the page, which says what has been asked of the store. */
export function Status({ meter }: { meter: RequestMeter }): JSX.Element {
  useRenderOnChange(meter);
  const { requests, bytes, busyMs, pending, cancelled } = meter;
  const parts = [formatCount(requests, "request"), formatBytes(bytes), formatDuration(busyMs)];
  if (cancelled > 0) parts.push(`${cancelled} cancelled`);
  if (pending.size > 0) parts.push(`${pending.size} in flight`);
  return (
    <footer class={pending.size > 0 ? "busy" : undefined}>
      <span>{parts.join(" · ")}</span>
      {pending.size > 0 && <Waiting meter={meter} />}
    </footer>
  );
}
