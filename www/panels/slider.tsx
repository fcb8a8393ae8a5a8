import type { JSX } from "preact";
import { REDUCTIONS, type Reduction } from "../data/values.js";
import type { Axis } from "../data/viewed-array.js";

interface SliderProps {
  axis: Axis;
  position: number;
  /** What takes the slider's place, if anything does. */
  reduction: Reduction | undefined;
  isPlaying: boolean;
  onMove(position: number): void;
  onTogglePlay(): void;
  /** Set if the axis can be reduced. */
  onReduce?(reduction: Reduction | undefined): void;
}

const REDUCTION_NAMES: Record<Reduction, string> = {
  mean: "Mean",
  max: "Maximum",
  min: "Minimum",
};

function labelWithUnit({ labelAt, unit }: Axis, position: number): string {
  return unit ? `${labelAt(position)} ${unit}` : labelAt(position);
}

function Position({ axis, position, onMove }: SliderProps): JSX.Element {
  const label = labelWithUnit(axis, position);
  const count = `${position + 1}/${axis.length}`;
  // It keeps room for a long label, so that the slider does not change its length as it moves.
  const characters = Math.max(
    ...[0, axis.length - 1].map((end) => labelWithUnit(axis, end).length),
  );
  return (
    <>
      <input
        type="range"
        aria-label={axis.name}
        aria-valuetext={label}
        min={0}
        max={axis.length - 1}
        value={position}
        onInput={(event) => onMove(event.currentTarget.valueAsNumber)}
      />
      <span
        class="label"
        style={{ "--characters": characters + 2 * String(axis.length).length + 3 }}
      >
        <b>{label}</b> <small>{count}</small>
      </span>
    </>
  );
}

/** Chooses the position on one axis, plays through its positions, or reduces over them all. */
export function Slider(props: SliderProps): JSX.Element {
  const { axis, reduction, isPlaying, onTogglePlay, onReduce } = props;
  return (
    <div class="slider">
      <button
        type="button"
        class={isPlaying ? "play playing" : "play"}
        aria-label={`${isPlaying ? "Pause" : "Play"} ${axis.name}`}
        disabled={reduction !== undefined}
        onClick={onTogglePlay}
      />
      <span class="name" title={axis.name}>
        {axis.name}
      </span>
      {reduction ? (
        <span class="reduced">
          <b>{REDUCTION_NAMES[reduction]}</b> from {axis.labelAt(0)} to{" "}
          {labelWithUnit(axis, axis.length - 1)}
        </span>
      ) : (
        <Position {...props} />
      )}
      {onReduce && (
        <select
          aria-label={`Reduce ${axis.name}`}
          value={reduction ?? ""}
          onChange={({ currentTarget }) =>
            onReduce(REDUCTIONS.find((own) => own === currentTarget.value))
          }
        >
          <option value="">Slice</option>
          {REDUCTIONS.map((own) => (
            <option key={own} value={own}>
              {REDUCTION_NAMES[own]}
            </option>
          ))}
        </select>
      )}
    </div>
  );
}
