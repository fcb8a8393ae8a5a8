// The ways of opening a store: a URL, a picked or dropped folder or zip, the demo, and what was saved.
import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { addLocal, savedNames } from "../data/sources.js";
import { useAsync } from "../hooks.js";

/** Says whether files are being dragged over the page. */
function useDrop(open: (src: string) => void): boolean {
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    const controller = new AbortController();
    const onFiles = (
      name: "dragover" | "dragleave" | "drop",
      handle: (files: DataTransfer, event: DragEvent) => void,
    ): void => {
      const listener = (event: DragEvent): void => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        handle(event.dataTransfer, event);
      };
      addEventListener(name, listener, { signal: controller.signal });
    };
    onFiles("dragover", () => setOver(true));
    onFiles("dragleave", (_, event) => setOver(event.relatedTarget !== null));
    onFiles("drop", ({ items, files }) => {
      const entry = items[0]?.webkitGetAsEntry();
      setOver(false);
      if (entry?.isDirectory || files[0])
        open(addLocal(entry?.isDirectory ? (entry as FileSystemDirectoryEntry) : files[0]));
    });
    return () => controller.abort();
  }, []);
  return isOver;
}

/** `saves` changes whenever something has been saved. */
export function Opener({
  src,
  open,
  saves,
}: {
  src: string;
  open: (src: string) => void;
  saves: number;
}): JSX.Element {
  const [folder, zip, url] = [
    useRef<HTMLInputElement>(null),
    useRef<HTMLInputElement>(null),
    useRef<HTMLInputElement>(null),
  ];
  const [isOver, saved] = [useDrop(open), useAsync(savedNames, [saves]).value ?? []];
  const picked = ({ currentTarget: input }: { currentTarget: HTMLInputElement }): void => {
    const files = [...(input.files ?? [])];
    if (files.length > 0) open(addLocal(input === zip.current ? files[0] : files));
    input.value = "";
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    const typed = url.current?.value.trim();
    if (typed)
      open(
        /^([a-z][\w+.-]*:\/\/|[./])/i.test(typed)
          ? typed
          : `${/^(localhost|127\.)/.test(typed) ? "http" : "https"}://${typed}`,
      );
  };
  return (
    <form class="opener" onSubmit={submit}>
      <input
        key={src}
        ref={url}
        type="text"
        inputMode="url"
        spellcheck={false}
        aria-label="URL of a Zarr store"
        placeholder="URL of a Zarr store, or drop a folder or zip"
        defaultValue={/^(demo$|served$|local:|saved:)/.test(src) ? "" : src}
      />
      <button type="submit" class="primary">
        Open
      </button>
      <button type="button" onClick={() => folder.current?.click()}>
        Folder…
      </button>
      <button type="button" onClick={() => zip.current?.click()}>
        Zip…
      </button>
      <button type="button" onClick={() => open("demo")}>
        Demo
      </button>
      {saved.length > 0 && (
        <select
          aria-label="Saved in this browser"
          value={src.startsWith("saved:") ? src : ""}
          onChange={(event) => open(event.currentTarget.value)}
        >
          <option value="" disabled>
            Saved…
          </option>
          {saved.map((name) => (
            <option key={name} value={`saved:${name}`}>
              {name}
            </option>
          ))}
        </select>
      )}
      <input ref={folder} hidden type="file" onChange={picked} {...{ webkitdirectory: true }} />
      <input ref={zip} hidden type="file" accept=".zip" onChange={picked} />
      {isOver && <div class="drop">Drop a Zarr folder or zip. It stays on this machine.</div>}
    </form>
  );
}
