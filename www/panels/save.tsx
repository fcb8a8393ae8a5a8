import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Progress } from "zarr-wasm";
import { saveAsZip, saveInBrowser } from "../data/saving.js";
import type { Subject } from "../data/subject.js";
import { formatBytes, formatShape, product } from "../format.js";
import { Problem } from "./problem.js";

interface Props {
  subject: Subject;
  /** What can be saved, by its description. The first is chosen. */
  parts: [label: string, bounds: number[][]][];
  onSaved(): void;
  onOpen(src: string): void;
  onClose(): void;
}

type State = { progress?: Progress; error?: unknown; message?: string; saved?: string };

export function SaveDialog({ subject, parts, onSaved, onOpen, onClose }: Props): JSX.Element {
  const [dialog, running] = [
    useRef<HTMLDialogElement>(null),
    useRef<AbortController | undefined>(undefined),
  ];
  const [state, setState] = useState<State>({});
  useEffect(() => {
    dialog.current?.showModal();
    return () => running.current?.abort();
  }, []);

  const save = async (event: Event): Promise<void> => {
    event.preventDefault();
    const form = new FormData(event.target as HTMLFormElement);
    const [name, typed, isZip] = [
      `${form.get("name")}`.trim(),
      `${form.get("chunks")}`.trim(),
      form.get("to") === "zip",
    ];
    running.current = new AbortController();
    const { signal } = running.current;
    const onProgress = (progress: Progress): unknown => signal.aborted || setState({ progress });
    onProgress({ done: 0, total: 1 });
    try {
      const chunks = typed ? typed.split(/[\s,×x]+/).map(Number) : undefined;
      if (
        chunks &&
        (chunks.length !== subject.axes.length ||
          !chunks.every((length) => length === -1 || (Number.isInteger(length) && length > 0)))
      )
        throw new Error(
          `Chunks need a whole number for each of ${subject.axes.map((axis) => axis.name).join(", ")}. Use -1 for a whole axis.`,
        );
      const request = {
        bounds: parts[Number(form.get("part"))][1],
        chunks,
        name,
        replace: form.has("replace"),
        signal,
        onProgress,
      };
      await (isZip ? saveAsZip : saveInBrowser)(subject, request);
      setState(
        isZip
          ? { message: `Downloaded ${name}.zarr.zip.` }
          : { message: "Saved in this browser.", saved: name },
      );
    } catch (error) {
      setState(signal.aborted ? { message: "Cancelled. Nothing was kept." } : { error });
    }
    onSaved();
  };

  return (
    <dialog ref={dialog} onClose={onClose} aria-label="Save">
      <form onSubmit={save}>
        <h2>Save</h2>
        <fieldset disabled={!!state.progress}>
          {parts.map(([label, bounds], at) => {
            const shape = bounds.map(([start, end]) => end - start);
            return (
              <label key={label} class="choice">
                <input type="radio" name="part" value={at} defaultChecked={at === 0} /> {label}{" "}
                <small>
                  {formatShape(shape)}
                  {subject.array.dtype.size &&
                    `, ${formatBytes(product(shape) * subject.array.dtype.size)}`}
                </small>
              </label>
            );
          })}
          <label class="field">
            Chunks{" "}
            <input name="chunks" placeholder={`Unchanged: ${subject.array.chunks.join(", ")}`} />
          </label>
          <label class="field">
            To
            <select name="to">
              <option value="browser">This browser (IndexedDB)</option>
              <option value="zip">A zip file</option>
            </select>
          </label>
          <label class="field">
            Name{" "}
            <input
              name="name"
              required
              defaultValue={`${subject.path.split("/").at(-1) || "array"}-part`}
            />
          </label>
          <label class="choice">
            <input type="checkbox" name="replace" /> Replace what is saved under that name
          </label>
        </fieldset>
        {state.progress && (
          <progress aria-label="Saving" value={state.progress.done} max={state.progress.total} />
        )}
        {state.error !== undefined && <Problem error={state.error} />}
        <p role="status">{state.message}</p>
        <div class="buttons">
          {state.saved !== undefined && (
            <button type="button" onClick={() => onOpen(`saved:${state.saved}`)}>
              Open the copy
            </button>
          )}
          <button
            type="button"
            onClick={() => (state.progress ? running.current?.abort() : dialog.current?.close())}
          >
            {state.progress ? "Cancel" : "Close"}
          </button>
          <button type="submit" class="primary" disabled={!!state.progress}>
            Save
          </button>
        </div>
      </form>
    </dialog>
  );
}
