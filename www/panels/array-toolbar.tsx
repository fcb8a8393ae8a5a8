import type { JSX } from "preact";
import type { NumericField } from "../data/fields.js";
import type { ViewedArray } from "../data/viewed-array.js";
import { lastSegment } from "../format.js";
import { type Direction, type Pair, X, Y } from "../image/pair.js";
import type { UpdateView } from "../view.js";
import { Dropdown } from "./dropdown.js";
import { hasTabularType, type Presentation } from "./presentation.js";

/** The places of the options in the "Show" list. */
const TABLE_OPTION = 0;
const CHART_OPTION = 1;

/** Puts an axis on one side of the image. If it is on the other side now, the two swap. */
function withAxis(imageAxes: Pair, direction: Direction, axis: number): Pair {
  const [x, y] = imageAxes;
  if (direction === X) return [axis, axis === y ? x : y];
  return [axis === x ? y : x, axis];
}

interface ArrayToolbarProps {
  viewed: ViewedArray;
  fields: NumericField[];
  presentation: Presentation;
  updateView: UpdateView;
  onImageAxesChange(imageAxes: Pair): void;
  onSave(): void;
}

/** The array's name, and the controls that choose how it is shown. */
export function ArrayToolbar(props: ArrayToolbarProps): JSX.Element {
  const { viewed, fields, presentation, updateView, onImageAxesChange, onSave } = props;
  const { kind, isTabular, field, imageAxes } = presentation;
  const { attrs } = viewed.levels[0].reader;
  const description = attrs.long_name ?? attrs.standard_name;
  const axisNames = viewed.axes.map(({ name }) => name);
  const offersTableAndChart = hasTabularType(viewed) && fields.length > 0 && axisNames.length > 0;

  const axisDropdown = (label: string, direction: Direction): JSX.Element => (
    <Dropdown
      label={label}
      options={axisNames}
      selectedIndex={imageAxes[direction]}
      onSelect={(axis) => onImageAxesChange(withAxis(imageAxes, direction, axis))}
    />
  );

  return (
    <div class="toolbar">
      <h1>
        {lastSegment(viewed.path) || "Array"}{" "}
        {typeof description === "string" && <small>{description}</small>}
      </h1>
      {offersTableAndChart && (
        <Dropdown
          label="Show"
          options={["table", axisNames.length > 1 ? "image" : "plot"]}
          selectedIndex={isTabular ? TABLE_OPTION : CHART_OPTION}
          onSelect={(option) => updateView({ mode: option === CHART_OPTION ? "chart" : undefined })}
        />
      )}
      {!isTabular && field?.name && (
        <Dropdown
          label="Field"
          options={fields.map(({ name }) => name)}
          selectedIndex={fields.indexOf(field)}
          onSelect={(index) => updateView({ field: fields[index].name, range: undefined })}
        />
      )}
      {kind === "image" && axisDropdown("Across", X)}
      {kind === "image" && axisDropdown("Down", Y)}
      <button type="button" onClick={onSave}>
        Save…
      </button>
    </div>
  );
}
