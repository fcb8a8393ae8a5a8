import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { Profile } from "../analysis/profile.js";
import { numericFields } from "../data/fields.js";
import { openOverlay } from "../data/labels.js";
import type { Slab } from "../data/slab.js";
import type { Reduction } from "../data/values.js";
import { type ViewedArray, withUnit } from "../data/viewed-array.js";
import { useAsync } from "../hooks.js";
import { Image, type ImageHandle } from "../image/image.js";
import { Plot } from "../plot/plot.js";
import { Problem } from "../problems/problem.js";
import { Table } from "../table/table.js";
import type { Theme } from "../theme.js";
import type { UpdateView, View } from "../view.js";
import { ArrayToolbar } from "./array-toolbar.js";
import { choosePresentation, isReducible } from "./presentation.js";
import { SaveDialog } from "./save.js";
import { saveChoices } from "./save-choices.js";
import { Slider } from "./slider.js";

/** The least time between frames while an axis plays. */
const FRAME_MS = 120;

/** The one value of an array that has no axes. */
function Scalar({ viewed }: { viewed: ViewedArray }): JSX.Element {
  const reading = useAsync((signal) => viewed.levels[0].values.read({ signal }), [viewed]);
  if (reading.error !== undefined) return <Problem error={reading.error} onRetry={reading.retry} />;
  return (
    <p class="scalar value" aria-busy={reading.isPending}>
      {reading.value && [reading.value.textAt(0), viewed.unit].filter(Boolean).join(" ")}
    </p>
  );
}

/** The label image that the view asks for, which by default is the first. */
function useLabels({ origin }: ViewedArray, view: View) {
  const image = origin.kind === "microscopy" ? origin.image : undefined;
  const names = image?.labels ?? [];
  const name = view.labels === undefined ? names.at(0) : names.find((own) => own === view.labels);
  const opening = useAsync(
    async (signal) => (image && name ? openOverlay(image, name, signal) : undefined),
    [image, name],
  );
  return { names, name, opening };
}

export interface ArrayBodyProps {
  viewed: ViewedArray;
  view: View;
  updateView: UpdateView;
  theme: Theme;
}

/** The array as an image, a plot or a table, with the controls that choose which and where. */
export function ArrayBody({ viewed, view, updateView, theme }: ArrayBodyProps): JSX.Element {
  const { axes } = viewed;
  const fields = useMemo(() => numericFields(viewed.levels[0].values.dtype), [viewed]);
  const [wantedPlayingAxis, setPlayingAxis] = useState<number>();
  const [isSaveOpen, setSaveOpen] = useState(false);
  const image = useRef<ImageHandle | undefined>(undefined);
  const labels = useLabels(viewed, view);
  const presentation = choosePresentation(viewed, fields, view);
  const { kind, field, imageAxes, position, reductions, sliderAxes, composite } = presentation;
  const { plotAxis, pickedPosition, box } = presentation;

  const levels = useMemo(
    () =>
      viewed.levels.map((level) => ({ ...level, values: field?.of(level.values) ?? level.values })),
    [viewed, field],
  );
  const channels = composite?.shown ?? [0];
  const slab: Slab = { levels, position, reductions, channelAxis: composite?.axis, channels };
  const title = withUnit({ name: field?.name || viewed.name, unit: viewed.unit });
  const plotProps = { fileName: viewed.name, theme };

  const playingAxis = sliderAxes.find((axis) => axis === wantedPlayingAxis && !reductions[axis]);
  useEffect(() => {
    if (playingAxis === undefined) return;
    const controller = new AbortController();
    const { signal } = controller;
    const at = position.with(playingAxis, (position[playingAxis] + 1) % axes[playingAxis].length);
    // The next frame shows once it has been loaded, so a slow store plays slowly and never dims.
    const pause = new Promise((resolve) => setTimeout(resolve, FRAME_MS));
    const loading = kind === "image" ? image.current?.preload(at, signal) : undefined;
    void Promise.all([pause, loading]).then(() => signal.aborted || updateView({ at }));
    return () => controller.abort();
  }, [playingAxis, position.join()]);

  const reduce = (axis: number, reduction: Reduction | undefined): void => {
    const chosen = reductions.with(axis, reduction);
    updateView({ reduce: chosen.some(Boolean) ? chosen.map((own) => own ?? "") : undefined });
  };
  const canReduce = kind === "image" && isReducible(viewed, field);

  return (
    <>
      <ArrayToolbar
        viewed={viewed}
        fields={fields}
        presentation={presentation}
        labelNames={labels.names}
        labelName={labels.name}
        updateView={updateView}
        onSave={() => setSaveOpen(true)}
      />
      {labels.opening.error !== undefined && (
        <Problem
          title="The labels cannot be shown"
          error={labels.opening.error}
          onRetry={labels.opening.retry}
        />
      )}
      <span hidden aria-busy={labels.opening.isPending} />
      {kind === "empty" && <p class="scalar">This array has no elements.</p>}
      {kind === "scalar" && <Scalar viewed={viewed} />}
      {kind === "table" && (
        <Table
          viewed={viewed}
          reductions={reductions}
          row={view.row ?? 0}
          updateView={updateView}
        />
      )}
      {kind === "plot" && plotAxis !== undefined && (
        <Plot request={{ slab, axes, along: plotAxis, title }} {...plotProps} />
      )}
      {kind === "image" && (
        <Image
          key={`${imageAxes} ${presentation.mode}`}
          viewed={viewed}
          plane={{ ...slab, axes: imageAxes }}
          channels={composite?.channels}
          overlay={labels.opening.value}
          box={box}
          view={view}
          updateView={updateView}
          theme={theme}
          handle={image}
          isPlaying={playingAxis !== undefined}
        />
      )}
      {sliderAxes.map((axis) => (
        <Slider
          key={axis}
          axis={axes[axis]}
          position={position[axis]}
          reduction={reductions[axis]}
          isPlaying={playingAxis === axis}
          onMove={(index) => updateView({ at: position.with(axis, index) })}
          onTogglePlay={() => setPlayingAxis(playingAxis === axis ? undefined : axis)}
          onReduce={canReduce ? (reduction) => reduce(axis, reduction) : undefined}
        />
      ))}
      {(pickedPosition ?? box) && (
        <Profile
          axes={axes}
          slab={slab}
          presentation={presentation}
          title={title}
          updateView={updateView}
          {...plotProps}
        />
      )}
      {isSaveOpen && (
        <SaveDialog
          viewed={viewed}
          choices={saveChoices(axes, presentation, image.current?.visible)}
          onOpen={(src) => updateView({ src }, { addToHistory: true })}
          onClose={() => setSaveOpen(false)}
        />
      )}
    </>
  );
}
