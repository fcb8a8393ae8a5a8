// The image's frame with the axes around it. They keep to the plane's edges where those show.
import type { ComponentChildren, JSX, RefObject } from "preact";
import { useRef } from "preact/hooks";
import { type Axis, withUnit } from "../data/viewed-array.js";
import type { Camera } from "./camera.js";
import { placedAt } from "./markers.js";
import { type Pair, X, Y } from "./pair.js";
import { LABEL_CHARACTER_WIDTH, Ticks, ticksAlong } from "./ticks.js";

/** The ticks down the side have room for at least this many characters, and a gap. */
const MIN_LABEL_CHARACTERS = 5;
const LABEL_GAP_WIDTH = 8;

interface FrameProps {
  axes: Pair<Axis>;
  camera: Camera;
  frame: RefObject<HTMLDivElement | null>;
  isBusy: boolean;
  /** It lies in a corner of the frame, or in a narrow window below it. */
  inset: ComponentChildren;
  children: ComponentChildren;
}

export function Frame({ axes, camera, frame, isBusy, inset, children }: FrameProps): JSX.Element {
  const ticksDown = ticksAlong(axes[Y], camera, Y);
  // The room only grows, or the frame would change its size as the image is panned.
  const labelCharacters = useRef(MIN_LABEL_CHARACTERS);
  const lengths = ticksDown.map(({ label }) => label.length);
  labelCharacters.current = Math.max(labelCharacters.current, ...lengths);
  const { start, end } = camera.planeOnScreen;
  const { screenSize } = camera.viewport;
  const style = {
    "--gap-left": `${start[X]}px`,
    "--gap-right": `${screenSize[X] - end[X]}px`,
    "--gap-bottom": `${screenSize[Y] - end[Y]}px`,
    "--label-width": `${labelCharacters.current * LABEL_CHARACTER_WIDTH + LABEL_GAP_WIDTH}px`,
  };
  return (
    <div class="image" style={style}>
      <span class="title down">{withUnit(axes[Y])}</span>
      <Ticks ticks={ticksDown} direction={Y} />
      <div class="frame" ref={frame} aria-busy={isBusy}>
        <div class="plane" style={placedAt({ start, end })} />
        {children}
      </div>
      <Ticks ticks={ticksAlong(axes[X], camera, X)} direction={X} />
      <span class="title across">{withUnit(axes[X])}</span>
      {inset}
    </div>
  );
}
