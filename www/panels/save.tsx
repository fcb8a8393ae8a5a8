// The dialog that saves part of the array.
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Progress } from "zarr-wasm";
import { type SaveRequest, saveAsZip, saveInBrowser } from "../data/saving.js";
import { SAVED_PREFIX } from "../data/sources.js";
import type { Axis, ViewedArray } from "../data/viewed-array.js";
import { formatBytes, formatShape, lastSegment } from "../format.js";
import { type Interval, product } from "../numbers.js";
import { Problem } from "./problem.js";

/** A part of the array that the user may choose to save. */
export interface SaveChoice {
  label: string;
  region: Interval[];
}

/** How a save is going, or how it ended. */
interface SaveState {
  /** Set while it runs. */
  progress?: Progress;
  error?: unknown;
  message?: string;
  /** Set once a copy is in this browser. */
  savedName?: string;
}

const WHOLE_AXIS = -1;

/** Parses lengths such as `10, 20` or `10 × 20`. Returns undefined if nothing was typed. */
function parseChunks(text: string, axes: Axis[]): number[] | undefined {
  if (!text) return undefined;
  const chunks = text.split(/[\s,×x]+/).map(Number);
  const isValid = (length: number): boolean =>
    length === WHOLE_AXIS || (Number.isInteger(length) && length > 0);
  if (chunks.length === axes.length && chunks.every(isValid)) return chunks;
  const names = axes.map((axis) => axis.name).join(", ");
  throw new Error(`Chunks need a whole number for each of ${names}. Use -1 for a whole axis.`);
}

interface SaveFieldsProps {
  viewed: ViewedArray;
  /** The first is chosen at first. */
  choices: SaveChoice[];
}

/** Saves what the fields of the form ask for, and returns what to tell the user. */
async function saveFromForm(
  form: FormData,
  { viewed, choices }: SaveFieldsProps,
  { signal, onProgress }: Pick<SaveRequest, "signal" | "onProgress">,
): Promise<SaveState> {
  const name = String(form.get("name")).trim();
  const request: SaveRequest = {
    region: choices[Number(form.get("part"))].region,
    chunks: parseChunks(String(form.get("chunks")).trim(), viewed.axes),
    name,
    replace: form.has("replace"),
    signal,
    onProgress,
  };
  if (form.get("to") === "zip") {
    await saveAsZip(viewed, request);
    return { message: `Downloaded ${name}.zarr.zip.` };
  }
  await saveInBrowser(viewed, request);
  return { message: "Saved in this browser.", savedName: name };
}

/** A region's shape, with its decoded size if the elements have a fixed one. */
function formatRegionSize(region: Interval[], { array }: ViewedArray): string {
  const shape = region.map(({ start, end }) => end - start);
  if (!array.dtype.size) return formatShape(shape);
  return `${formatShape(shape)}, ${formatBytes(product(shape) * array.dtype.size)}`;
}

function SaveFields({ viewed, choices }: SaveFieldsProps): JSX.Element {
  const chunksPlaceholder = `Unchanged: ${viewed.array.chunks.join(", ")}`;
  const defaultName = `${lastSegment(viewed.path) || "array"}-part`;
  return (
    <>
      {choices.map(({ label, region }, index) => (
        <label key={label} class="choice">
          <input type="radio" name="part" value={index} defaultChecked={index === 0} /> {label}{" "}
          <small>{formatRegionSize(region, viewed)}</small>
        </label>
      ))}
      <label class="field">
        Chunks <input name="chunks" placeholder={chunksPlaceholder} />
      </label>
      <label class="field">
        To
        <select name="to">
          <option value="browser">This browser (IndexedDB)</option>
          <option value="zip">A zip file</option>
        </select>
      </label>
      <label class="field">
        Name <input name="name" required defaultValue={defaultName} />
      </label>
      <label class="choice">
        <input type="checkbox" name="replace" /> Replace what is saved under that name
      </label>
    </>
  );
}

interface SaveDialogProps extends SaveFieldsProps {
  /** Called when a save has ended, however it ended. */
  onSaved(): void;
  onOpen(src: string): void;
  onClose(): void;
}

/** A modal dialog. Closing it cancels a save that is running. */
export function SaveDialog(props: SaveDialogProps): JSX.Element {
  const { viewed, choices, onSaved, onOpen, onClose } = props;
  const dialog = useRef<HTMLDialogElement>(null);
  const saveController = useRef<AbortController | undefined>(undefined);
  const [state, setState] = useState<SaveState>({});
  const isRunning = state.progress !== undefined;

  useEffect(() => {
    dialog.current?.showModal();
    return () => saveController.current?.abort();
  }, []);

  const save = async (event: Event): Promise<void> => {
    event.preventDefault();
    const form = new FormData(event.target as HTMLFormElement);
    saveController.current = new AbortController();
    const { signal } = saveController.current;
    const onProgress = (progress: Progress): void => {
      if (!signal.aborted) setState({ progress });
    };
    onProgress({ done: 0, total: 1 });
    try {
      setState(await saveFromForm(form, { viewed, choices }, { signal, onProgress }));
    } catch (error) {
      setState(signal.aborted ? { message: "Cancelled. Nothing was kept." } : { error });
    }
    onSaved();
  };
  const cancelOrClose = (): void => {
    if (isRunning) saveController.current?.abort();
    else dialog.current?.close();
  };

  return (
    <dialog ref={dialog} onClose={onClose} aria-label="Save">
      <form onSubmit={save}>
        <h2>Save</h2>
        <fieldset disabled={isRunning}>
          <SaveFields viewed={viewed} choices={choices} />
        </fieldset>
        {state.progress && (
          <progress aria-label="Saving" value={state.progress.done} max={state.progress.total} />
        )}
        {state.error !== undefined && <Problem error={state.error} />}
        <p role="status">{state.message}</p>
        <div class="buttons">
          {state.savedName !== undefined && (
            <button type="button" onClick={() => onOpen(SAVED_PREFIX + state.savedName)}>
              Open the copy
            </button>
          )}
          <button type="button" onClick={cancelOrClose}>
            {isRunning ? "Cancel" : "Close"}
          </button>
          <button type="submit" class="primary" disabled={isRunning}>
            Save
          </button>
        </div>
      </form>
    </dialog>
  );
}
