// The panel below the image: the plot through a picked pixel, or a box's statistics and mean.
import type { JSX } from "preact";
import type { Slab } from "../data/slab.js";
import type { Axis } from "../data/viewed-array.js";
import type { Interval } from "../numbers.js";
import { Dropdown } from "../panels/dropdown.js";
import type { Presentation } from "../panels/presentation.js";
import { Plot } from "../plot/plot.js";
import type { Theme } from "../theme.js";
import type { UpdateView } from "../view.js";
import { Statistics } from "./statistics.js";

interface ProfileProps {
  axes: Axis[];
  slab: Slab;
  presentation: Presentation;
  /** What to call the values, and a file of them. */
  title: string;
  fileName: string;
  theme: Theme;
  updateView: UpdateView;
}

function describeStretch({ name, labelAt }: Axis, { start, end }: Interval): string {
  if (end - start === 1) return `${name} ${labelAt(start)}`;
  return `${name} ${labelAt(start)} to ${labelAt(end - 1)}`;
}

/** Where a slab lies on each axis that has a choice, but for the `free` ones. */
function describePlace(axes: Axis[], slab: Slab, free: (number | undefined)[]): string[] {
  return axes.flatMap(({ name, length, labelAt }, axis) => {
    if (length === 1 || axis === slab.channelAxis || free.includes(axis)) return [];
    const reduction = slab.reductions[axis];
    return reduction ? `${reduction} over ${name}` : `${name} ${labelAt(slab.position[axis])}`;
  });
}

export function Profile(props: ProfileProps): JSX.Element {
  const { axes, presentation, title, fileName, theme, updateView } = props;
  const { imageAxes, pickedPosition, sliderAxes, composite, field } = presentation;
  const isRefused = presentation.box !== undefined && !field?.isReducible;
  const along = isRefused ? undefined : presentation.plotAxis;
  const slab = { ...props.slab, position: pickedPosition ?? props.slab.position };
  const stretches = presentation.box?.map((stretch, at) => [imageAxes[at], stretch] as const);
  const box = stretches && new Map(stretches);
  const channels = composite?.channels;
  const close = (): void => updateView({ pick: undefined, box: undefined, along: undefined });

  const place = box
    ? [
        ...Array.from(box, ([axis, stretch]) => describeStretch(axes[axis], stretch)),
        ...describePlace(axes, slab, imageAxes),
      ]
    : describePlace(axes, slab, [along]);
  const offered = box ? sliderAxes : [...axes.keys()].filter((axis) => axes[axis].length > 1);
  const plotTitle = box ? `mean of ${title}` : title;
  return (
    <section class="profile" aria-label={box ? "The box" : "Plot of the picked pixel"}>
      <div class="toolbar">
        <h2>
          {box ? "In" : "At"} {place.join(", ")}
        </h2>
        {along !== undefined && (
          <Dropdown
            label={box ? "Mean along" : "Along"}
            options={offered.map((axis) => axes[axis].name)}
            selectedIndex={offered.indexOf(along)}
            onSelect={(index) => updateView({ along: offered[index] })}
          />
        )}
        <button type="button" onClick={close}>
          {box ? "Close box" : "Close plot"}
        </button>
      </div>
      {isRefused && (
        <p class="note">A box of complex numbers has no statistics, but can be saved.</p>
      )}
      {box && !isRefused && (
        <Statistics slab={slab} box={box} title={title} channels={channels} onCancel={close} />
      )}
      {along !== undefined && (
        <Plot
          request={{ slab, axes, along, title: plotTitle, channels, box }}
          fileName={fileName}
          theme={theme}
          onCancel={close}
        />
      )}
    </section>
  );
}
