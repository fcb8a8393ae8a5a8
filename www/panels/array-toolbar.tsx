import type { JSX } from "preact";
import type { NumericField } from "../data/fields.js";
import type { ViewedArray } from "../data/viewed-array.js";
import { type Direction, type Pair, X, Y } from "../image/pair.js";
import type { UpdateView } from "../view.js";
import { Dropdown } from "./dropdown.js";
import type { Mode, Presentation } from "./presentation.js";

/** Puts an axis on one side of the image. If it is on the other side now, the two swap. */
function withAxis(imageAxes: Pair, direction: Direction, axis: number): Pair {
  const [x, y] = imageAxes;
  if (direction === X) return [axis, axis === y ? x : y];
  return [axis === x ? y : x, axis];
}

function nameOfMode(mode: Mode, { axes }: ViewedArray): string {
  if (mode === "single") return "colour map";
  if (mode === "table") return "table";
  return axes.filter(({ length }) => length > 1).length > 1 ? "image" : "plot";
}

interface ArrayToolbarProps {
  viewed: ViewedArray;
  fields: NumericField[];
  presentation: Presentation;
  /** The label images that could lie over the image, and the one that does. */
  labelNames: string[];
  labelName: string | undefined;
  updateView: UpdateView;
  onSave(): void;
}

/** The controls that choose how the array is shown. */
export function ArrayToolbar(props: ArrayToolbarProps): JSX.Element {
  const { viewed, fields, presentation, labelNames, labelName, updateView, onSave } = props;
  const { kind, modes, mode, field, imageAxes } = presentation;
  const offeredAxes = [...viewed.axes.keys()].filter(
    (axis) => viewed.axes[axis].length > 1 || imageAxes.includes(axis),
  );

  const changeAxis = (direction: Direction, axis: number): void => {
    const [x, y] = withAxis(imageAxes, direction, axis);
    const forgotten = { camera: undefined, flip: undefined, pick: undefined, box: undefined };
    updateView({ x, y, along: undefined, ...forgotten });
  };
  const axisDropdown = (label: string, direction: Direction): JSX.Element => (
    <Dropdown
      label={label}
      options={offeredAxes.map((axis) => viewed.axes[axis].name)}
      selectedIndex={offeredAxes.indexOf(imageAxes[direction])}
      onSelect={(index) => changeAxis(direction, offeredAxes[index])}
    />
  );

  return (
    <div class="toolbar controls">
      {modes.length > 1 && (
        <Dropdown
          label="Show"
          options={modes.map((own) => nameOfMode(own, viewed))}
          selectedIndex={modes.indexOf(mode)}
          onSelect={(index) => updateView({ mode: index === 0 ? undefined : modes[index] })}
        />
      )}
      {(kind === "image" || kind === "plot") && field?.name && (
        <Dropdown
          label="Field"
          options={fields.map(({ name }) => name)}
          selectedIndex={fields.indexOf(field)}
          onSelect={(index) => updateView({ field: fields[index].name, range: undefined })}
        />
      )}
      {kind === "image" && axisDropdown("Across", X)}
      {kind === "image" && axisDropdown("Down", Y)}
      {kind === "image" && labelNames.length > 0 && (
        <Dropdown
          label="Labels"
          options={["none", ...labelNames]}
          selectedIndex={labelNames.indexOf(labelName ?? "") + 1}
          onSelect={(index) => updateView({ labels: labelNames[index - 1] ?? "" })}
        />
      )}
      <button type="button" class="last" onClick={onSave}>
        Save…
      </button>
    </div>
  );
}
