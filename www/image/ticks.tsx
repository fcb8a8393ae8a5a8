import type { JSX } from "preact";
import type { Axis } from "../data/subject.js";
import type { Camera } from "./camera.js";

/** Labels beside the image, at round positions. `side` is 0 for x and 1 for y. */
export function Ticks({
  axis,
  camera,
  side,
}: {
  axis: Axis;
  camera: Camera;
  side: 0 | 1;
}): JSX.Element {
  const [start, end] = camera.visible[side];
  const room = side ? 44 : 30 + 7 * axis.text(Math.min(start, axis.length - 1)).length + 20;
  const least = Math.max(room * Math.abs(camera.steps[side]), 1);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const ticks: JSX.Element[] = [];
  for (let index = Math.ceil(start / step) * step; index < end; index += step) {
    const offset = camera.toScreen([index + 0.5, index + 0.5])[side];
    if (offset < 0 || offset > camera.size[side]) continue;
    ticks.push(
      <span key={index} style={{ [side ? "top" : "left"]: `${offset}px` }}>
        {axis.text(index)}
      </span>,
    );
  }
  return (
    <div class={side ? "ticks down" : "ticks across"} aria-hidden="true">
      {ticks}
    </div>
  );
}
