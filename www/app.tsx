import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { RequestMeter } from "./data/request-meter.js";
import { openSource } from "./data/sources.js";
import { useAsync } from "./hooks.js";
import { Opener } from "./panels/opener.js";
import { Problem } from "./panels/problem.js";
import { Status } from "./panels/status.js";
import { oppositeTheme, useTheme } from "./theme.js";
import { useView } from "./view.js";
import { Workspace } from "./workspace.js";

/** The whole page: the header that opens stores, the open store, and the status line. */
export function App(): JSX.Element {
  const { view, updateView } = useView();
  const { theme, toggleTheme } = useTheme();
  const [saveCount, setSaveCount] = useState(0);
  // Opening the same address again counts too, so that the user can retry after a failure.
  const [openCount, setOpenCount] = useState(0);
  const meter = useMemo(() => new RequestMeter(), [view.src, openCount]);
  const source = useAsync((signal) => openSource(view.src, meter, signal), [meter]);

  const open = (src: string): void => {
    setOpenCount((count) => count + 1);
    updateView({ src }, { addToHistory: true });
  };
  const waitingText = view.src === "demo" ? "Preparing the demo…" : "Opening…";

  return (
    <div class="app">
      <header>
        <span class="brand">
          <img src="icon.svg" alt="" width={18} height={18} /> zarr-wasm
        </span>
        <Opener src={view.src} onOpen={open} saveCount={saveCount} />
        <button
          type="button"
          class="theme"
          aria-label={`Use the ${oppositeTheme(theme)} theme`}
          onClick={toggleTheme}
        />
      </header>
      {source.value && !source.isPending ? (
        <Workspace
          source={source.value}
          view={view}
          updateView={updateView}
          theme={theme}
          onSaved={() => setSaveCount((count) => count + 1)}
        />
      ) : (
        <main class="alone" aria-busy={source.isPending}>
          {source.isPending && <p class="scalar">{waitingText}</p>}
          {!source.isPending && <Problem error={source.error} />}
        </main>
      )}
      <Status meter={meter} />
    </div>
  );
}
