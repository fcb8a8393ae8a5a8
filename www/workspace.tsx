import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { DEMO_PATH } from "./data/demo/demo.js";
import { openViewedArray } from "./data/open-viewed-array.js";
import { isPyramid } from "./data/pyramid.js";
import type { ArrayOrGroup, Source } from "./data/sources.js";
import type { ViewedArray } from "./data/viewed-array.js";
import { lastSegment } from "./format.js";
import { useAsync } from "./hooks.js";
import { product } from "./numbers.js";
import { ArrayPanel } from "./panels/array-panel.js";
import { Details } from "./panels/details.js";
import { Problem } from "./panels/problem.js";
import { Tree } from "./panels/tree.js";
import type { Theme } from "./theme.js";
import type { UpdateView, View } from "./view.js";

/** How far the search for something to show goes: down the tree, and along each group. */
const MAX_SEARCH_DEPTH = 3;
const MAX_SEARCHED_MEMBERS = 50;

/** Larger arrays rank higher, and any array ranks above a group. */
function rankOf(node: ArrayOrGroup): number {
  return node.kind === "array" ? product(node.shape) : -1;
}

/** What to show of a store that has just been opened: its largest array, or its first image. */
async function findDefaultNode(
  node: ArrayOrGroup,
  signal: AbortSignal,
  depth = 0,
): Promise<ArrayOrGroup> {
  if (node.kind === "array" || isPyramid(node) || depth > MAX_SEARCH_DEPTH) return node;
  const members = await node.members({ signal }).catch(() => []);
  const opening = members
    .slice(0, MAX_SEARCHED_MEMBERS)
    .map(({ name }) => node.open(name, { signal }).catch(() => undefined));
  const readable = (await Promise.all(opening)).filter((member) => member !== undefined);
  const [best] = readable.sort((a, b) => rankOf(b) - rankOf(a));
  return best ? findDefaultNode(best, signal, depth + 1) : node;
}

async function openNode(
  root: ArrayOrGroup,
  path: string | undefined,
  signal: AbortSignal,
): Promise<ArrayOrGroup> {
  if (path === undefined) return findDefaultNode(root, signal);
  if (path === "" || root.kind === "array") return root;
  return root.open(path, { signal });
}

async function openSelection(
  source: Source,
  path: string | undefined,
  signal: AbortSignal,
): Promise<{ node: ArrayOrGroup; viewed?: ViewedArray }> {
  const node = await openNode(source.root, path, signal);
  return { node, viewed: await openViewedArray(source, node, signal) };
}

interface WorkspaceProps {
  source: Source;
  view: View;
  updateView: UpdateView;
  theme: Theme;
  onSaved(): void;
}

/** An open store: its tree, the selected array, and that array's details. */
export function Workspace(props: WorkspaceProps): JSX.Element {
  const { source, view, updateView, theme, onSaved } = props;
  const isDemo = view.src === "demo";
  const path = view.path ?? (isDemo ? DEMO_PATH : undefined);
  const selection = useAsync((signal) => openSelection(source, path, signal), [path]);
  const opened = selection.isPending ? undefined : selection.value;
  const node = opened?.node;
  const viewed = opened?.viewed;
  const selectedPath = path ?? node?.path.slice(1) ?? "";

  useEffect(() => {
    document.title = `${lastSegment(selectedPath) || source.name} · zarr-wasm viewer`;
  }, [selectedPath]);

  return (
    <>
      <Tree
        name={source.name}
        root={source.root}
        selectedPath={selectedPath}
        onSelect={(newPath) => updateView({ path: newPath }, { addToHistory: true })}
      />
      <main aria-busy={selection.isPending}>
        {isDemo && (
          <p class="synthetic">
            Synthetic data, generated in this page. Nothing here was measured.
          </p>
        )}
        {selection.error !== undefined && <Problem error={selection.error} />}
        {viewed && (
          <ArrayPanel
            key={viewed.path}
            viewed={viewed}
            view={view}
            updateView={updateView}
            theme={theme}
            onSaved={onSaved}
          />
        )}
        {node && !viewed && <p class="scalar">Choose an array in the tree.</p>}
      </main>
      {node ? <Details node={node} array={viewed?.array} /> : <div class="details" />}
    </>
  );
}
