import type { JSX } from "preact";
import type { Meter } from "../data/meter.js";
import { counted, formatBytes } from "../format.js";
import { useChanges } from "../hooks.js";

export function Status({ meter }: { meter: Meter }): JSX.Element {
  useChanges(meter);
  const { requests, bytes, milliseconds, pending, cancelled } = meter;
  const time =
    milliseconds < 1000 ? `${milliseconds.toFixed(0)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
  const parts = [
    counted(requests, "request"),
    formatBytes(bytes),
    time,
    cancelled > 0 && `${cancelled} cancelled`,
    pending > 0 && `${pending} in flight`,
  ];
  return (
    <footer class={pending > 0 ? "busy" : undefined}>{parts.filter(Boolean).join(" · ")}</footer>
  );
}
