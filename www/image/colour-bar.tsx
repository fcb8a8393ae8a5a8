import type { JSX } from "preact";
import type { Change } from "../address.js";
import { formatNumber } from "../format.js";
import { COLOUR_MAPS } from "./colours.js";
import type { Look } from "./draw.js";

interface Props {
  look: Look;
  unit: string;
  isAutomatic: boolean;
  change: Change;
}

export function ColourBar({
  look: { colours, range },
  unit,
  isAutomatic,
  change,
}: Props): JSX.Element {
  const stops = Array.from({ length: 33 }, (_, at) => COLOUR_MAPS.get(colours)?.(at / 32));
  const end = (side: number, label: string): JSX.Element => (
    <input
      // Typing must not be overwritten while tiles arrive.
      key={range[side]}
      type="number"
      step="any"
      aria-label={label}
      defaultValue={formatNumber(range[side], 5)}
      onChange={({ currentTarget: { valueAsNumber } }) =>
        Number.isFinite(valueAsNumber) && change({ range: range.with(side, valueAsNumber) })
      }
    />
  );
  return (
    <div class="colour-bar">
      <select
        aria-label="Colour map"
        value={colours}
        onChange={(event) => change({ colours: event.currentTarget.value })}
      >
        {Array.from(COLOUR_MAPS.keys(), (name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
      <div class="scale">
        {end(0, "Lowest value")}
        <div
          class="ramp"
          role="img"
          aria-label="Colour bar"
          style={{ backgroundImage: `linear-gradient(to right, ${stops})` }}
        />
        {end(1, "Highest value")}
        {unit && <span class="unit">{unit}</span>}
      </div>
      <label>
        <input
          type="checkbox"
          checked={isAutomatic}
          onChange={() => change({ range: isAutomatic ? range : undefined })}
        />{" "}
        Automatic range
      </label>
    </div>
  );
}
