// The dialog that saves part of the array.
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Axis, ViewedArray } from "../data/viewed-array.js";
import type { OnProgress } from "../hooks.js";
import { type Interval, product } from "../numbers.js";
import { hasCode } from "../problems/codes.js";
import { Problem } from "../problems/problem.js";
import { type SaveRequest, saveAsZip, saveInBrowser } from "../stores/saving.js";
import { SAVED_PREFIX } from "../stores/sources.js";
import { formatBytes, formatShape } from "../text/format.js";
import type { SaveChoice } from "./save-choices.js";

/** How a save is going, or how it ended. */
interface SaveState {
  /** While it runs, the share that is done. */
  progress?: number;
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

/** Says which coordinates a saved copy lacks. */
function omissionNote({ origin }: ViewedArray): string {
  const names = origin.kind === "variable" ? Object.keys(origin.dataset.omitted) : [];
  return names.length > 0 ? ` It lacks what could not be read: ${names.join(", ")}.` : "";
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
  if (!name) throw new Error("Give the copy a name.");
  if (form.get("to") === "zip") {
    await saveAsZip(viewed, request);
    return { message: `Downloaded ${name}.zarr.zip.${omissionNote(viewed)}` };
  }
  await saveInBrowser(viewed, request);
  return { message: `Saved in this browser.${omissionNote(viewed)}`, savedName: name };
}

/** A region's shape, with its decoded size if the elements have a fixed one. */
function formatRegionSize(region: Interval[], { levels }: ViewedArray): string {
  const { array } = levels[0];
  const shape = region.map(({ start, end }) => end - start);
  if (!array.dtype.size) return formatShape(shape);
  return `${formatShape(shape)}, ${formatBytes(product(shape) * array.dtype.size)}`;
}

function SaveFields({ viewed, choices }: SaveFieldsProps): JSX.Element {
  const chunksPlaceholder = `Unchanged: ${viewed.levels[0].values.chunks.join(", ")}`;
  const defaultName = viewed.isExpression ? "result" : `${viewed.name}-part`;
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
  onOpen(src: string): void;
  onClose(): void;
}

/** A modal dialog. Closing it cancels a save that is running. */
export function SaveDialog(props: SaveDialogProps): JSX.Element {
  const { viewed, choices, onOpen, onClose } = props;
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
    if (isRunning) return;
    const form = new FormData(event.target as HTMLFormElement);
    saveController.current = new AbortController();
    const { signal } = saveController.current;
    const onProgress: OnProgress = (progress) => {
      if (!signal.aborted) setState({ progress });
    };
    onProgress(0);
    try {
      setState(await saveFromForm(form, { viewed, choices }, { signal, onProgress }));
    } catch (error) {
      setState(signal.aborted ? { message: "Cancelled. Nothing was kept." } : { error });
    }
  };
  const cancelOrClose = (): void => {
    if (isRunning) saveController.current?.abort();
    else dialog.current?.close();
  };

  const failureTitle = hasCode(state.error, "CORRUPT_CHUNK")
    ? "A chunk is damaged, so nothing was saved"
    : "Nothing was saved";

  return (
    <dialog ref={dialog} onClose={onClose} aria-label="Save">
      <form onSubmit={save}>
        <h2>Save</h2>
        <fieldset class={isRunning ? "running" : undefined}>
          <SaveFields viewed={viewed} choices={choices} />
        </fieldset>
        {isRunning && <progress aria-label="Saving" value={state.progress} />}
        {state.error !== undefined && <Problem title={failureTitle} error={state.error} />}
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
          <button type="submit" class="primary" aria-disabled={isRunning}>
            Save
          </button>
        </div>
      </form>
    </dialog>
  );
}
