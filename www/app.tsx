import type { JSX } from "preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import type * as zarr from "zarr-wasm";
import { type Change, useView, type View } from "./address.js";
import { DEMO_PATH } from "./data/demo.js";
import { Meter } from "./data/meter.js";
import { isPyramid } from "./data/pyramid.js";
import { openSource, type Source } from "./data/sources.js";
import { subjectOf } from "./data/subject.js";
import { product } from "./format.js";
import { useAsync } from "./hooks.js";
import { Details } from "./panels/details.js";
import { Opener } from "./panels/opener.js";
import { Problem } from "./panels/problem.js";
import { Stage } from "./panels/stage.js";
import { Status } from "./panels/status.js";
import { Tree } from "./panels/tree.js";
import { useTheme } from "./theme.js";

type Node = zarr.ZarrArray | zarr.ZarrGroup;

/** What to show of a store that has just been opened: its largest array, or its first image. */
async function firstNode(node: Node, signal: AbortSignal, depth = 0): Promise<Node> {
  if (node.kind === "array" || isPyramid(node) || depth > 3) return node;
  const members = (await node.members({ signal }).catch(() => [])).slice(0, 50);
  const opened = await Promise.all(
    members.map(({ name }) => node.open(name, { signal }).catch(() => [])),
  );
  const sizeOf = (member: Node): number => (member.kind === "array" ? product(member.shape) : -1);
  const [best] = opened.flat().sort((a, b) => sizeOf(b) - sizeOf(a));
  return best ? firstNode(best, signal, depth + 1) : node;
}

interface Props {
  source: Source;
  view: View;
  change: Change;
  theme: string;
  onSaved(): void;
}

function Workspace({ source, view, change, theme, onSaved }: Props): JSX.Element {
  const { root, name } = source;
  const path = view.path ?? (view.src === "demo" ? DEMO_PATH : undefined);
  const find = async (signal: AbortSignal) => {
    const node =
      path === undefined
        ? await firstNode(root, signal)
        : path && root.kind === "group"
          ? await root.open(path, { signal })
          : root;
    return { node, subject: await subjectOf(source, node, signal) };
  };
  const { value, error, isPending } = useAsync(find, [path]);
  const { node, subject } = (!isPending && value) || {};
  const chosen = path ?? node?.path.slice(1) ?? "";
  useEffect(() => {
    document.title = `${chosen.split("/").at(-1) || name} · zarr-wasm viewer`;
  }, [chosen]);
  return (
    <>
      <Tree
        name={name}
        node={root}
        chosen={chosen}
        choose={(next) => change({ path: next }, "step")}
      />
      <main aria-busy={isPending}>
        {view.src === "demo" && (
          <p class="synthetic">
            Synthetic data, generated in this page. Nothing here was measured.
          </p>
        )}
        {error !== undefined && <Problem error={error} />}
        {subject && (
          <Stage
            key={subject.path}
            subject={subject}
            view={view}
            change={change}
            theme={theme}
            onSaved={onSaved}
          />
        )}
        {node && !subject && <p class="scalar">Choose an array in the tree.</p>}
      </main>
      {node ? <Details node={node} array={subject?.array} /> : <div class="details" />}
    </>
  );
}

export function App(): JSX.Element {
  const [[view, change], [theme, toggleTheme]] = [useView(), useTheme()];
  const [[saves, setSaves], [attempts, setAttempts]] = [useState(0), useState(0)];
  const meter = useMemo(() => new Meter(), [view.src, attempts]);
  const {
    value: source,
    error,
    isPending,
  } = useAsync((signal) => openSource(view.src, meter, signal), [meter]);
  const open = (src: string): void => {
    setAttempts((count) => count + 1);
    change({ src }, "step");
  };
  return (
    <div class="app">
      <header>
        <span class="brand">
          <img src="icon.svg" alt="" width={18} height={18} /> zarr-wasm
        </span>
        <Opener src={view.src} open={open} saves={saves} />
        <button
          type="button"
          class="theme"
          aria-label={`Use the ${theme === "dark" ? "light" : "dark"} theme`}
          onClick={toggleTheme}
        />
      </header>
      {source && !isPending ? (
        <Workspace
          source={source}
          view={view}
          change={change}
          theme={theme}
          onSaved={() => setSaves((count) => count + 1)}
        />
      ) : (
        <main class="alone" aria-busy={isPending}>
          {isPending ? (
            <p class="scalar">{view.src === "demo" ? "Preparing the demo…" : "Opening…"}</p>
          ) : (
            <Problem error={error} />
          )}
        </main>
      )}
      <Status meter={meter} />
    </div>
  );
}
