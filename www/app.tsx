import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { useAsync } from "./hooks.js";
import { Opener } from "./panels/opener.js";
import { Status } from "./panels/status.js";
import { Problem } from "./problems/problem.js";
import { RequestMeter } from "./stores/request-meter.js";
import { openSource } from "./stores/sources.js";
import { oppositeTheme, useTheme } from "./theme.js";
import { useView } from "./view.js";
import { Workspace } from "./workspace.js";

/** The whole page: the header that opens stores, the open store, and the status line. */
export function App(): JSX.Element {
  const { view, updateView } = useView();
  const { theme, toggleTheme } = useTheme();
  // The same address is opened again after a failure, and when its store has changed.
  const [openCount, setOpenCount] = useState(0);
  const reopen = (): void => setOpenCount(openCount + 1);
  const meter = useMemo(() => new RequestMeter(), [view.src, openCount]);
  const source = useAsync(
    (signal) => openSource(view.src, { meter, onChanged: reopen, signal }),
    [meter],
  );

  // A place in one store means nothing in another that is now served at the same address.
  const lastOpened = useRef<{ src: string; name: string } | undefined>(undefined);
  useEffect(() => {
    if (!source.value) return;
    const { src } = view;
    const { name } = source.value;
    if (lastOpened.current?.src === src && lastOpened.current.name !== name) updateView({ src });
    lastOpened.current = { src, name };
  }, [source.value]);

  const open = (src: string): void => {
    reopen();
    updateView({ src }, { addToHistory: true });
  };
  const waitingText = view.src === "demo" ? "Preparing the demo…" : "Opening…";

  return (
    <div class="app">
      <header>
        <span class="brand">
          <img src="icon.svg" alt="" width={18} height={18} /> zarr-wasm
        </span>
        <Opener src={view.src} onOpen={open} />
        <button
          type="button"
          class="theme"
          aria-label={`Use the ${oppositeTheme(theme)} theme`}
          onClick={toggleTheme}
        />
      </header>
      {source.value ? (
        <Workspace
          source={source.value}
          view={view}
          updateView={updateView}
          theme={theme}
          onChanged={reopen}
        />
      ) : (
        <main class="alone" aria-busy={source.isPending}>
          {source.isPending && <p class="scalar">{waitingText}</p>}
          {!source.isPending && <Problem error={source.error} onRetry={reopen} />}
        </main>
      )}
      <Status meter={meter} />
    </div>
  );
}
