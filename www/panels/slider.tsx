import type { JSX } from "preact";
import type { Axis } from "../data/subject.js";

interface Props {
  axis: Axis;
  position: number;
  isPlaying: boolean;
  move(position: number): void;
  togglePlay(): void;
}

export function Slider({ axis, position, isPlaying, move, togglePlay }: Props): JSX.Element {
  const text = `${axis.text(position)}${axis.unit ? ` ${axis.unit}` : ""}`;
  return (
    <div class="slider">
      <button
        type="button"
        class={isPlaying ? "play playing" : "play"}
        aria-label={`${isPlaying ? "Pause" : "Play"} ${axis.name}`}
        disabled={axis.length < 2}
        onClick={togglePlay}
      />
      <span class="name">{axis.name}</span>
      <input
        type="range"
        aria-label={axis.name}
        aria-valuetext={text}
        min={0}
        max={axis.length - 1}
        value={position}
        onInput={(event) => move(event.currentTarget.valueAsNumber)}
      />
      <span class="label">
        <b>{text}</b>{" "}
        <small>
          {position + 1}/{axis.length}
        </small>
      </span>
    </div>
  );
}
