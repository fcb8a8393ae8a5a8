// The ways of opening a store: a URL, a picked or dropped folder or zip, the demo, and what was
// saved.
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { addLocalStore, isUrlSource } from "../stores/sources.js";
import { SavedList } from "./saved-list.js";

type OnOpen = (src: string) => void;

/** Adds the scheme that the user left out, unless the address is relative to this page. */
function completeUrl(typed: string): string {
  const isComplete = /^([a-z][\w+.-]*:\/\/|[./])/i.test(typed);
  if (isComplete) return typed;
  const isThisMachine = /^(localhost|127\.)/.test(typed);
  return `${isThisMachine ? "http" : "https"}://${typed}`;
}

/** The folder or the file that was dropped, or the first if there are several. */
function droppedItem({ items, files }: DataTransfer): FileSystemDirectoryEntry | File | undefined {
  const entry = items[0]?.webkitGetAsEntry();
  return entry?.isDirectory ? (entry as FileSystemDirectoryEntry) : files[0];
}

/** Opens what is dropped anywhere on the page, and says whether files are being dragged over it. */
function useFileDrop(onOpen: OnOpen): boolean {
  const [isDragging, setDragging] = useState(false);
  useEffect(() => {
    const controller = new AbortController();
    const onFileDrag = (
      type: "dragover" | "dragleave" | "drop",
      handle: (event: DragEvent, transfer: DataTransfer) => void,
    ): void => {
      const listener = (event: DragEvent): void => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        handle(event, event.dataTransfer);
      };
      addEventListener(type, listener, { signal: controller.signal });
    };
    onFileDrag("dragover", () => setDragging(true));
    // Leaving one element for another is still dragging over the page.
    onFileDrag("dragleave", (event) => setDragging(event.relatedTarget !== null));
    onFileDrag("drop", (_event, transfer) => {
      setDragging(false);
      const item = droppedItem(transfer);
      if (item) onOpen(addLocalStore(item));
    });
    return () => controller.abort();
  }, []);
  return isDragging;
}

interface OpenerProps {
  /** The store that is open. */
  src: string;
  onOpen: OnOpen;
}

/** The form in the page's header. */
export function Opener({ src, onOpen }: OpenerProps): JSX.Element {
  const urlInput = useRef<HTMLInputElement>(null);
  const folderInput = useRef<HTMLInputElement>(null);
  const zipInput = useRef<HTMLInputElement>(null);
  const isDragging = useFileDrop(onOpen);
  useLayoutEffect(() => {
    if (urlInput.current) urlInput.current.value = isUrlSource(src) ? src : "";
  }, [src]);

  const openPicked = ({ currentTarget: input }: { currentTarget: HTMLInputElement }): void => {
    const files = [...(input.files ?? [])];
    const isZip = input === zipInput.current;
    if (files.length > 0) onOpen(addLocalStore(isZip ? files[0] : files));
    // Without this, picking the same files again would not count as a change.
    input.value = "";
  };
  const openTyped = (event: Event): void => {
    event.preventDefault();
    const typed = urlInput.current?.value.trim();
    if (typed) onOpen(completeUrl(typed));
  };

  return (
    <form class="opener" onSubmit={openTyped}>
      <input
        ref={urlInput}
        type="text"
        inputMode="url"
        spellcheck={false}
        aria-label="URL of a Zarr store"
        placeholder="URL of a Zarr store, or drop a folder or zip"
      />
      <button type="submit" class="primary">
        Open
      </button>
      <button type="button" onClick={() => folderInput.current?.click()}>
        Folder…
      </button>
      <button type="button" onClick={() => zipInput.current?.click()}>
        Zip…
      </button>
      <button type="button" onClick={() => onOpen("demo")}>
        Demo
      </button>
      <SavedList onOpen={onOpen} />
      <input
        ref={folderInput}
        hidden
        type="file"
        onChange={openPicked}
        {...{ webkitdirectory: true }}
      />
      <input ref={zipInput} hidden type="file" accept=".zip,.ozx" onChange={openPicked} />
      {isDragging && <div class="drop">Drop a Zarr folder or zip. It stays on this machine.</div>}
    </form>
  );
}
