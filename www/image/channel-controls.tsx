// A row for each channel, with its switch, its histogram and the handles of its window.
import type { JSX } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { formatTick } from "../../js/format/numbers.js";
import type { ValueRange } from "../numbers.js";
import { NUMBER_SCALE } from "../text/scales.js";
import type { UpdateView, View } from "../view.js";
import { histogramOf } from "./distribution.js";
import { LimitField } from "./limit-field.js";
import { AUTOMATIC_WINDOW, type ChannelState } from "./look.js";

const BIN_COUNT = 64;
const HANDLE_STEPS = 200;
/** The histogram reaches this share of the automatic window beyond its top. */
const HEADROOM = 0.25;

/** The values that the histogram and the handles span. */
function spanOf({ channel, window, distribution }: ChannelState): ValueRange {
  const ranges = [window, channel.window ?? window];
  if (distribution) {
    const { low, high } = distribution.automatic;
    const greatest = distribution.sample[distribution.sample.length - 1];
    ranges.push({ low, high: Math.min(high + HEADROOM * (high - low), greatest) });
  }
  const ends = ranges.flatMap(({ low, high }) => [low, high]);
  return { low: Math.min(...ends), high: Math.max(...ends) };
}

/** The outline of a histogram in a unit square. Counts are logarithmic, so that tails show. */
function histogramPath(bins: number[]): string {
  const tallest = Math.log1p(Math.max(...bins));
  const steps = bins.map(
    (count, bin) => `V${1 - Math.log1p(count) / tallest}H${(bin + 1) / bins.length}`,
  );
  return `M0,1${steps.join("")}V1z`;
}

interface ContrastProps {
  state: ChannelState;
  onChange(window: ValueRange): void;
}

function Contrast({ state, onChange }: ContrastProps): JSX.Element {
  const { channel, window, distribution, isShown } = state;
  // The span holds still while a handle is dragged.
  const heldSpan = useRef<ValueRange | undefined>(undefined);
  const span = heldSpan.current ?? spanOf(state);
  const width = span.high - span.low || 1;
  const path = useMemo(
    () => distribution && histogramPath(histogramOf(distribution.sample, span, BIN_COUNT)),
    [distribution, span.low, span.high],
  );
  const shareOf = (value: number): number => (value - span.low) / width;
  const isWide = width >= HANDLE_STEPS;

  const handle = (end: keyof ValueRange, label: string): JSX.Element => (
    <input
      type="range"
      aria-label={`${channel.label} ${label}`}
      aria-valuetext={formatTick(window[end], width)}
      max={HANDLE_STEPS}
      value={Math.round(shareOf(window[end]) * HANDLE_STEPS)}
      disabled={!isShown}
      onFocus={() => {
        heldSpan.current = span;
      }}
      onBlur={() => {
        heldSpan.current = undefined;
      }}
      onInput={({ currentTarget }) => {
        const exact = span.low + (currentTarget.valueAsNumber / HANDLE_STEPS) * width;
        const value = isWide ? Math.round(exact) : Number(formatTick(exact, width));
        onChange({ ...window, [end]: value });
      }}
    />
  );
  const left = Math.min(shareOf(window.low), shareOf(window.high));
  return (
    <div class="contrast">
      <svg
        viewBox="0 0 1 1"
        preserveAspectRatio="none"
        role="img"
        aria-label={`${channel.label} histogram`}
      >
        {isShown && <path d={path} fill={channel.colour} />}
        <rect width={Math.max(left, 0)} height={1} />
        <rect x={Math.max(shareOf(window.low), shareOf(window.high))} width={1} height={1} />
      </svg>
      {handle("low", "black point")}
      {handle("high", "white point")}
    </div>
  );
}

interface ChannelControlsProps {
  channels: ChannelState[];
  view: View;
  updateView: UpdateView;
}

export function ChannelControls({ channels, view, updateView }: ChannelControlsProps): JSX.Element {
  const toggle = (toggled: number): void => {
    const show = [...channels.keys()].filter(
      (index) => channels[index].isShown !== (index === toggled),
    );
    updateView({ show });
  };
  const rowFor = (state: ChannelState, index: number): JSX.Element => {
    const { channel, isShown, isAutomatic, window } = state;
    const setWindow = (text: string): void => {
      const windows = channels.map((_, own) =>
        own === index ? text : (view.windows?.[own] ?? ""),
      );
      updateView({ windows });
    };
    const onChange = ({ low, high }: ValueRange): void => setWindow(`${low}:${high}`);
    const limit = { range: window, scaleText: NUMBER_SCALE, onChange };
    return (
      <li key={index} class={isShown ? undefined : "hidden"}>
        <label title={channel.label}>
          <input type="checkbox" checked={isShown} onChange={() => toggle(index)} />
          <i style={{ background: channel.colour }} />
          <span>{channel.label}</span>
        </label>
        <LimitField label={`${channel.label} lowest value`} end="low" {...limit} />
        <Contrast state={state} onChange={onChange} />
        <LimitField label={`${channel.label} highest value`} end="high" {...limit} />
        <button
          type="button"
          aria-label={`Automatic window for ${channel.label}`}
          aria-pressed={isAutomatic}
          onClick={() => {
            if (!isAutomatic) setWindow(AUTOMATIC_WINDOW);
            else if (channel.window) setWindow("");
            else onChange(window);
          }}
        >
          Auto
        </button>
      </li>
    );
  };
  return (
    <ul class="channels" aria-label="Channels">
      {channels.map(rowFor)}
    </ul>
  );
}
