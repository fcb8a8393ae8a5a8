import type { JSX } from "preact";
import { formatNumber } from "../format.js";
import type { UpdateView } from "../view.js";
import { COLOUR_MAPS, type ColourScale } from "./colours.js";

const GRADIENT_STOPS = 33;

function cssGradient(mapName: string): string {
  const colourAt = COLOUR_MAPS.get(mapName);
  const stops = Array.from({ length: GRADIENT_STOPS }, (_, index) =>
    colourAt?.(index / (GRADIENT_STOPS - 1)),
  );
  return `linear-gradient(to right, ${stops.join(",")})`;
}

interface LimitInputProps {
  label: string;
  value: number;
  onChange(value: number): void;
}

/** The value at one end of the colour bar. */
function LimitInput({ label, value, onChange }: LimitInputProps): JSX.Element {
  return (
    <input
      // The field is replaced only when its value changes, so that typing is not overwritten while
      // tiles arrive.
      key={value}
      type="number"
      step="any"
      aria-label={label}
      defaultValue={formatNumber(value, 5)}
      onChange={({ currentTarget: { valueAsNumber } }) => {
        if (Number.isFinite(valueAsNumber)) onChange(valueAsNumber);
      }}
    />
  );
}

interface ColourBarProps {
  colourScale: ColourScale;
  unit: string | undefined;
  /** Whether the range follows the values that show. */
  isAutomatic: boolean;
  updateView: UpdateView;
}

/** Shows the colour map and its range, and lets the user change both. */
export function ColourBar(props: ColourBarProps): JSX.Element {
  const { colourScale, unit, isAutomatic, updateView } = props;
  const { low, high } = colourScale.range;
  return (
    <div class="colour-bar">
      <select
        aria-label="Colour map"
        value={colourScale.mapName}
        onChange={(event) => updateView({ colours: event.currentTarget.value })}
      >
        {Array.from(COLOUR_MAPS.keys(), (name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      <div class="scale">
        <LimitInput
          label="Lowest value"
          value={low}
          onChange={(newLow) => updateView({ range: [newLow, high] })}
        />
        <div
          class="ramp"
          role="img"
          aria-label="Colour bar"
          style={{ backgroundImage: cssGradient(colourScale.mapName) }}
        />
        <LimitInput
          label="Highest value"
          value={high}
          onChange={(newHigh) => updateView({ range: [low, newHigh] })}
        />
        {unit && <span class="unit">{unit}</span>}
      </div>
      <label>
        <input
          type="checkbox"
          checked={isAutomatic}
          onChange={() => updateView({ range: isAutomatic ? [low, high] : undefined })}
        />{" "}
        Automatic range
      </label>
    </div>
  );
}
