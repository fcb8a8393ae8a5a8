import type { JSX } from "preact";
import type { Axis } from "../data/viewed-array.js";

interface SliderProps {
  axis: Axis;
  position: number;
  isPlaying: boolean;
  onMove(position: number): void;
  onTogglePlay(): void;
}

/** Chooses the position on one axis, with a button that plays through its positions. */
export function Slider(props: SliderProps): JSX.Element {
  const { axis, position, isPlaying, onMove, onTogglePlay } = props;
  const label = axis.labelAt(position);
  const labelWithUnit = axis.unit ? `${label} ${axis.unit}` : label;
  return (
    <div class="slider">
      <button
        type="button"
        class={isPlaying ? "play playing" : "play"}
        aria-label={`${isPlaying ? "Pause" : "Play"} ${axis.name}`}
        disabled={axis.length < 2}
        onClick={onTogglePlay}
      />
      <span class="name">{axis.name}</span>
      <input
        type="range"
        aria-label={axis.name}
        aria-valuetext={labelWithUnit}
        min={0}
        max={axis.length - 1}
        value={position}
        onInput={(event) => onMove(event.currentTarget.valueAsNumber)}
      />
      <span class="label">
        <b>{labelWithUnit}</b>{" "}
        <small>
          {position + 1}/{axis.length}
        </small>
      </span>
    </div>
  );
}
