import type { JSX } from "preact";
import type { UpdateView } from "../view.js";
import { Dropdown } from "./dropdown.js";
import { Plot, type PlotProps } from "./plot.js";

interface ProfileProps extends PlotProps {
  updateView: UpdateView;
}

/** The plot through the image's picked pixel, with the choice of the axis that it runs along. */
export function Profile({ updateView, ...plotProps }: ProfileProps): JSX.Element {
  const { viewed, along, position } = plotProps;
  const fixedPositions = viewed.axes
    .map((axis, index) => `${axis.name} ${axis.labelAt(position[index])}`)
    .filter((_, index) => index !== along);
  return (
    <section class="profile" aria-label="Plot of the picked pixel">
      <div class="toolbar">
        <h2>At {fixedPositions.join(", ")}</h2>
        <Dropdown
          label="Along"
          options={viewed.axes.map(({ name }) => name)}
          selectedIndex={along}
          onSelect={(axis) => updateView({ along: axis })}
        />
        <button type="button" onClick={() => updateView({ pick: undefined, along: undefined })}>
          Close plot
        </button>
      </div>
      <Plot {...plotProps} />
    </section>
  );
}
