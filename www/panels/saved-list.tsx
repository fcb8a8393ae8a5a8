// The copies that are saved in this browser, which the user can open and delete.
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { useAsync } from "../hooks.js";
import { Problem } from "../problems/problem.js";
import {
  cleanUpSaves,
  deleteSaved,
  listSavedNames,
  onSavesChange,
} from "../stores/saved-stores.js";
import { SAVED_PREFIX } from "../stores/sources.js";

interface SavedRowProps {
  name: string;
  onOpen(): void;
  onError(error: unknown): void;
}

/** Deleting takes a second click, since it cannot be undone. */
function SavedRow({ name, onOpen, onError }: SavedRowProps): JSX.Element {
  const [isConfirming, setConfirming] = useState(false);
  return (
    <li>
      <button type="button" class="name" onClick={onOpen}>
        {name}
      </button>
      <button
        type="button"
        class={isConfirming ? "danger" : undefined}
        aria-label={isConfirming ? `Really delete ${name}` : `Delete ${name}`}
        onBlur={() => setConfirming(false)}
        onClick={() => (isConfirming ? deleteSaved(name).catch(onError) : setConfirming(true))}
      >
        {isConfirming ? "Really delete" : "Delete"}
      </button>
    </li>
  );
}

/** A button that shows the list, if anything is saved. What interrupted saves left goes first. */
export function SavedList({ onOpen }: { onOpen(src: string): void }): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const [deletionError, setDeletionError] = useState<unknown>();
  const cleaning = useAsync(cleanUpSaves, []);
  const listing = useAsync(
    async () => (cleaning.isPending ? [] : listSavedNames()),
    [cleaning.isPending],
  );
  useEffect(() => onSavesChange(listing.retry), []);
  const names = listing.value ?? listing.previous ?? [];
  const error = deletionError ?? listing.error ?? cleaning.error;
  const open = (name: string): void => {
    dialog.current?.close();
    onOpen(SAVED_PREFIX + name);
  };
  return (
    <>
      <button
        type="button"
        hidden={names.length === 0 && error === undefined}
        aria-busy={cleaning.isPending || listing.isPending}
        onClick={() => dialog.current?.showModal()}
      >
        Saved…
      </button>
      <dialog ref={dialog} aria-label="Saved in this browser">
        <div>
          <h2>Saved in this browser</h2>
          {error !== undefined && <Problem error={error} />}
          {names.length === 0 && <p class="note">Nothing is saved.</p>}
          <ul class="saved">
            {names.map((name) => (
              <SavedRow
                key={name}
                name={name}
                onOpen={() => open(name)}
                onError={setDeletionError}
              />
            ))}
          </ul>
          <div class="buttons">
            <button type="button" onClick={() => dialog.current?.close()}>
              Close
            </button>
          </div>
        </div>
      </dialog>
    </>
  );
}
