import type { JSX } from "preact";
import type { ValueRange } from "../numbers.js";
import type { ScaleText } from "../text/scales.js";
import type { UpdateView } from "../view.js";
import { COLOUR_MAPS } from "./colours.js";
import { LimitField } from "./limit-field.js";
import type { MapLook } from "./look.js";

const GRADIENT_STOPS = 33;

function cssGradient(mapName: string): string {
  const colourAt = COLOUR_MAPS.get(mapName);
  const stops = Array.from({ length: GRADIENT_STOPS }, (_, index) =>
    colourAt?.(index / (GRADIENT_STOPS - 1)),
  );
  return `linear-gradient(to right, ${stops.join(",")})`;
}

/** An end of the bar is pointed if values beyond it have its colour too. */
function rampClass({ range, distribution }: MapLook): string {
  const { sample = [] } = distribution ?? {};
  const hasLower = sample[0] < Math.min(range.low, range.high);
  const hasHigher = sample[sample.length - 1] > Math.max(range.low, range.high);
  return ["ramp", hasLower && "lower", hasHigher && "higher"].filter(Boolean).join(" ");
}

interface ColourBarProps {
  look: MapLook;
  unit: string | undefined;
  scaleText: ScaleText;
  updateView: UpdateView;
}

/** Shows the colour map and its range, and lets the user change both. */
export function ColourBar(props: ColourBarProps): JSX.Element {
  const { look, scaleText, updateView } = props;
  const unit = props.unit ?? scaleText.unit;
  const { mapName, range, isAutomatic } = look;
  const onChange = ({ low, high }: ValueRange): void => updateView({ range: [low, high] });
  const limit = { range, scaleText, onChange };
  return (
    <div class="colour-bar">
      <select
        aria-label="Colour map"
        value={mapName}
        onChange={(event) => updateView({ colours: event.currentTarget.value })}
      >
        {Array.from(COLOUR_MAPS.keys(), (name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      <div class="scale">
        <LimitField label="Lowest value" end="low" {...limit} />
        <div
          class={rampClass(look)}
          role="img"
          aria-label="Colour bar"
          style={{ backgroundImage: cssGradient(mapName) }}
        />
        <LimitField label="Highest value" end="high" {...limit} />
        {unit && <span class="unit">{unit}</span>}
      </div>
      <label>
        <input
          type="checkbox"
          checked={isAutomatic}
          onChange={() => (isAutomatic ? onChange(range) : updateView({ range: undefined }))}
        />{" "}
        Automatic range
      </label>
    </div>
  );
}
