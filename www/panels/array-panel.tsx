import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { numericFields } from "../data/fields.js";
import type { ViewedArray } from "../data/viewed-array.js";
import { formatValue } from "../format.js";
import { useAsync } from "../hooks.js";
import { Image, type ImageStatus } from "../image/image.js";
import type { Pair } from "../image/pair.js";
import type { Theme } from "../theme.js";
import type { UpdateView, View } from "../view.js";
import { ArrayToolbar } from "./array-toolbar.js";
import { Plot } from "./plot.js";
import { choosePresentation, type Presentation } from "./presentation.js";
import { Problem } from "./problem.js";
import { Profile } from "./profile.js";
import { type SaveChoice, SaveDialog } from "./save.js";
import { Slider } from "./slider.js";
import { Table } from "./table.js";

/** The time between frames while an axis plays. */
const FRAME_MS = 120;

/** The one value of an array that has no axes. */
function Scalar({ viewed }: { viewed: ViewedArray }): JSX.Element {
  const { reader } = viewed.levels[0];
  const { value, error, isPending } = useAsync((signal) => reader.get([], { signal }), [viewed]);
  if (error !== undefined) return <Problem error={error} />;
  return <p class="scalar">{!isPending && formatValue(value, 15)}</p>;
}

/** The parts of the array that the user is offered to save. */
function saveChoices(
  { axes }: ViewedArray,
  { kind, imageAxes, position, sliderAxes }: Presentation,
  { visible }: ImageStatus,
): SaveChoice[] {
  const whole = axes.map(({ length }) => ({ start: 0, end: length }));
  const wholeArray = { label: "The whole array", region: whole };
  if (kind !== "image") return [wholeArray];

  const allFrames = whole.map((interval, axis) => visible?.[imageAxes.indexOf(axis)] ?? interval);
  const thisFrame = [...allFrames];
  for (const axis of sliderAxes) {
    thisFrame[axis] = { start: position[axis], end: position[axis] + 1 };
  }
  const choices = [{ label: "What shows now", region: thisFrame }];
  if (sliderAxes.length > 0) {
    const names = sliderAxes.map((axis) => axes[axis].name).join(" and ");
    choices.push({ label: `That region, through all of ${names}`, region: allFrames });
  }
  return [...choices, wholeArray];
}

interface ArrayPanelProps {
  viewed: ViewedArray;
  view: View;
  updateView: UpdateView;
  theme: Theme;
  onSaved(): void;
}

/** The array as an image, a plot or a table, with the controls that choose which and where. */
export function ArrayPanel(props: ArrayPanelProps): JSX.Element {
  const { viewed, view, updateView, theme, onSaved } = props;
  const { axes } = viewed;
  const fields = useMemo(() => numericFields(viewed.levels[0].reader.dtype), [viewed]);
  const [playingAxis, setPlayingAxis] = useState<number>();
  const [isSaveOpen, setSaveOpen] = useState(false);
  const imageStatus = useRef<ImageStatus>({ isLoading: false }).current;
  const presentation = choosePresentation(viewed, fields, view);
  const { kind, field, imageAxes, position, pickedPosition } = presentation;

  const moveTo = (axis: number, index: number): void => {
    updateView({ at: position.with(axis, index) });
  };
  const changeImageAxes = ([x, y]: Pair): void => {
    setPlayingAxis(undefined);
    updateView({ x, y, camera: undefined, pick: undefined, along: undefined });
  };

  useEffect(() => {
    if (playingAxis === undefined) return;
    const nextIndex = (position[playingAxis] + 1) % axes[playingAxis].length;
    const timer = setInterval(() => {
      // The next frame waits for this one, so a slow store plays slowly and does not go blank.
      if (!imageStatus.isLoading) moveTo(playingAxis, nextIndex);
    }, FRAME_MS);
    return () => clearInterval(timer);
  }, [playingAxis, position.join()]);

  return (
    <>
      <ArrayToolbar
        viewed={viewed}
        fields={fields}
        presentation={presentation}
        updateView={updateView}
        onImageAxesChange={changeImageAxes}
        onSave={() => setSaveOpen(true)}
      />
      {kind === "empty" && <p class="scalar">This array has no elements.</p>}
      {kind === "table" && <Table viewed={viewed} />}
      {kind === "scalar" && <Scalar viewed={viewed} />}
      {kind === "plot" && (
        <Plot viewed={viewed} field={field} along={0} position={position} theme={theme} />
      )}
      {kind === "image" && (
        <Image
          key={imageAxes.join()}
          plane={{ viewed, axes: imageAxes, position }}
          field={field}
          view={view}
          updateView={updateView}
          status={imageStatus}
          isPlaying={playingAxis !== undefined}
        />
      )}
      {presentation.sliderAxes.map((axis) => (
        <Slider
          key={axis}
          axis={axes[axis]}
          position={position[axis]}
          isPlaying={playingAxis === axis}
          onMove={(index) => moveTo(axis, index)}
          onTogglePlay={() => setPlayingAxis(playingAxis === axis ? undefined : axis)}
        />
      ))}
      {pickedPosition && (
        <Profile
          viewed={viewed}
          field={field}
          along={presentation.profileAxis}
          position={pickedPosition}
          theme={theme}
          updateView={updateView}
        />
      )}
      {isSaveOpen && (
        <SaveDialog
          viewed={viewed}
          choices={saveChoices(viewed, presentation, imageStatus)}
          onSaved={onSaved}
          onOpen={(src) => updateView({ src }, { addToHistory: true })}
          onClose={() => setSaveOpen(false)}
        />
      )}
    </>
  );
}
