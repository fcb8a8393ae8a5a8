// The subject as an image, a plot or a table, with the controls that choose which and where.
import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Change, View } from "../address.js";
import { numericFields } from "../data/fields.js";
import type { Subject } from "../data/subject.js";
import { clamp, formatValue, product } from "../format.js";
import { useAsync } from "../hooks.js";
import type { Pair } from "../image/camera.js";
import { Image, type Shown } from "../image/image.js";
import { Plot, stretchOf } from "./plot.js";
import { Problem } from "./problem.js";
import { SaveDialog } from "./save.js";
import { Slider } from "./slider.js";
import { Table } from "./table.js";

interface Props {
  subject: Subject;
  view: View;
  change: Change;
  theme: string;
  onSaved(): void;
}

const FRAME_MS = 120;

function Choice({
  label,
  options,
  value,
  choose,
}: {
  label: string;
  options: string[];
  value: number;
  choose(index: number): void;
}): JSX.Element {
  return (
    <label>
      {label}{" "}
      <select value={value} onChange={(event) => choose(Number(event.currentTarget.value))}>
        {options.map((name, index) => (
          <option key={index} value={index}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}

function Scalar({ subject }: { subject: Subject }): JSX.Element {
  const { value, error, isPending } = useAsync(
    (signal) => subject.levels[0].reader.get([], { signal }),
    [subject],
  );
  return error === undefined ? (
    <p class="scalar">{!isPending && formatValue(value, 15)}</p>
  ) : (
    <Problem error={error} />
  );
}

/** The last two axes, passing over those too short to be a side, such as an image's colours. */
function usualAxes({ axes }: Subject): Pair {
  const long = [...axes.keys()].filter((axis) => axes[axis].length > 4);
  const [y, x] = (long.length >= 2 ? long : [...axes.keys()]).slice(-2);
  return [x, y];
}

export function Stage({ subject, view, change, theme, onSaved }: Props): JSX.Element {
  const { axes, array } = subject;
  const { reader } = subject.levels[0];
  const fields = useMemo(() => numericFields(reader.dtype), [subject]);
  const [[playing, setPlaying], [isSaving, setSaving]] = [useState<number>(), useState(false)];
  const { current: shown } = useRef<Shown>({ isLoading: false });

  const hasTable = ["struct", "string", "bytes"].includes(array.dtype.kind);
  const [isEmpty, isTable] = [
    product(array.shape) === 0,
    hasTable && (fields.length === 0 || view.mode !== "chart"),
  ];
  const isImage = !isEmpty && !isTable && axes.length >= 2;
  const field = fields.find(({ name }) => name === view.field) ?? fields[0];
  const isAxis = (axis = Infinity): boolean => axis < axes.length;
  const plane =
    isAxis(view.x) && isAxis(view.y) && view.x !== view.y
      ? ([view.x, view.y] as Pair)
      : usualAxes(subject);
  const inside = (position: number, axis: number): number =>
    clamp(Math.floor(position), 0, axes[axis].length - 1);
  const at = axes.map(({ name, length }, axis) =>
    inside(view.at?.[axis] ?? (name === "z" ? length / 2 : 0), axis),
  );
  const others = [...axes.keys()].filter((axis) =>
    isImage ? !plane.includes(axis) : !isTable && stretchOf(subject, axis) < axes[axis].length,
  );
  const along = isAxis(view.along)
    ? (view.along as number)
    : (others.find((axis) => axes[axis].length > 1) ?? plane[0]);
  const picked =
    isImage &&
    view.pick &&
    at.map((position, axis) => inside(view.pick?.[plane.indexOf(axis)] ?? position, axis));

  // The next frame waits for this one, so a slow store plays slowly rather than showing nothing.
  useEffect(() => {
    if (playing === undefined) return;
    const timer = setInterval(
      () =>
        shown.isLoading ||
        change({ at: at.with(playing, (at[playing] + 1) % axes[playing].length) }),
      FRAME_MS,
    );
    return () => clearInterval(timer);
  }, [playing, `${at}`]);

  const chooseAxis = (side: number) => (axis: number) => {
    const [x, y] =
      plane.includes(axis) && plane[side] !== axis ? plane.toReversed() : plane.with(side, axis);
    setPlaying(undefined);
    change({ x, y, camera: undefined, pick: undefined, along: undefined });
  };
  const partsToSave = (): [string, number[][]][] => {
    const whole = axes.map(({ length }) => [0, length]);
    const region = whole.map((bounds, axis) => shown.visible?.[plane.indexOf(axis)] ?? bounds);
    const frame = region.map((bounds, axis) =>
      others.includes(axis) ? [at[axis], at[axis] + 1] : bounds,
    );
    const through: [string, number[][]][] =
      others.length > 0
        ? [
            [
              `That region, through all of ${others.map((axis) => axes[axis].name).join(" and ")}`,
              region,
            ],
          ]
        : [];
    return isImage
      ? [["What shows now", frame], ...through, ["The whole array", whole]]
      : [["The whole array", whole]];
  };
  const names = axes.map(({ name }) => name);
  const title = reader.attrs.long_name ?? reader.attrs.standard_name;

  return (
    <>
      <div class="toolbar">
        <h1>
          {subject.path.split("/").at(-1) || "Array"}{" "}
          {typeof title === "string" && <small>{title}</small>}
        </h1>
        {hasTable && fields.length > 0 && axes.length > 0 && (
          <Choice
            label="Show"
            options={["table", axes.length > 1 ? "image" : "plot"]}
            value={Number(!isTable)}
            choose={(chart) => change({ mode: chart ? "chart" : undefined })}
          />
        )}
        {!isTable && field?.name && (
          <Choice
            label="Field"
            options={fields.map(({ name }) => name)}
            value={fields.indexOf(field)}
            choose={(index) => change({ field: fields[index].name, range: undefined })}
          />
        )}
        {isImage &&
          ["Across", "Down"].map((label, side) => (
            <Choice
              key={label}
              label={label}
              options={names}
              value={plane[side]}
              choose={chooseAxis(side)}
            />
          ))}
        <button type="button" onClick={() => setSaving(true)}>
          Save…
        </button>
      </div>
      {isEmpty && <p class="scalar">This array has no elements.</p>}
      {!isEmpty && isTable && <Table subject={subject} />}
      {!isTable && axes.length === 0 && <Scalar subject={subject} />}
      {!isEmpty && !isTable && axes.length === 1 && (
        <Plot subject={subject} field={field} along={0} point={at} theme={theme} />
      )}
      {isImage && (
        <Image
          key={`${plane}`}
          cut={{ subject, axes: plane, at }}
          field={field}
          view={view}
          change={change}
          shown={shown}
          isPlaying={playing !== undefined}
        />
      )}
      {!isEmpty &&
        others.map((axis) => (
          <Slider
            key={axis}
            axis={axes[axis]}
            position={at[axis]}
            isPlaying={playing === axis}
            move={(position) => change({ at: at.with(axis, position) })}
            togglePlay={() => setPlaying(playing === axis ? undefined : axis)}
          />
        ))}
      {picked && (
        <section class="profile" aria-label="Plot of the picked pixel">
          <div class="toolbar">
            <h2>
              At{" "}
              {axes
                .flatMap((axis, own) =>
                  own === along ? [] : `${axis.name} ${axis.text(picked[own])}`,
                )
                .join(", ")}
            </h2>
            <Choice
              label="Along"
              options={names}
              value={along}
              choose={(axis) => change({ along: axis })}
            />
            <button type="button" onClick={() => change({ pick: undefined, along: undefined })}>
              Close plot
            </button>
          </div>
          <Plot subject={subject} field={field} along={along} point={picked} theme={theme} />
        </section>
      )}
      {isSaving && (
        <SaveDialog
          subject={subject}
          parts={partsToSave()}
          onSaved={onSaved}
          onOpen={(src) => change({ src }, "step")}
          onClose={() => setSaving(false)}
        />
      )}
    </>
  );
}
