import type { JSX } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { openContent, openNode } from "./data/open-node.js";
import { DEMO_PATH } from "./demo/demo.js";
import { useAsync } from "./hooks.js";
import { ArrayPanel } from "./panels/array-panel.js";
import { Details } from "./panels/details.js";
import { Plate } from "./panels/plate.js";
import { Tree } from "./panels/tree.js";
import { hasCode } from "./problems/codes.js";
import { Problem } from "./problems/problem.js";
import { useChangeWatch } from "./stores/change-watch.js";
import type { OnChanged } from "./stores/found-store.js";
import type { Source } from "./stores/sources.js";
import { lastSegment } from "./text/format.js";
import type { Theme } from "./theme.js";
import type { UpdateView, View } from "./view.js";

interface WorkspaceProps {
  source: Source;
  view: View;
  updateView: UpdateView;
  theme: Theme;
  onChanged: OnChanged;
}

/** An open store: its tree, the selected node, and that node's details. */
export function Workspace(props: WorkspaceProps): JSX.Element {
  const { source, view, updateView, theme, onChanged } = props;
  const isDemo = view.src === "demo";
  const path = view.path ?? (isDemo ? DEMO_PATH : undefined);
  const opening = useAsync((signal) => openNode(source.root, path, signal), [path]);
  const node = opening.value;
  const showing = useAsync(
    async (signal) => node && { node, ...(await openContent(node, view.member, signal)) },
    [node, view.member],
  );
  const { viewed, plate } = showing.value ?? {};
  const outdated = showing.previous?.node === node ? showing.previous?.viewed : undefined;
  const inPanel = viewed ?? outdated;
  const failed = [opening, showing].find(({ error }) => error !== undefined);
  const isUnknown = hasCode(failed?.error, "NOT_FOUND");
  const failureTitle = isUnknown ? "That is not in this store" : undefined;
  const watchFailure = useChangeWatch(source, node, onChanged);

  const selectedPath = node?.path.slice(1) ?? path ?? "";
  const knownPaths = useMemo(() => new Set<string>(), []);
  if (node) knownPaths.add(selectedPath);
  const select = (newPath: string): void => {
    if (newPath !== selectedPath) updateView({ path: newPath }, { addToHistory: true });
    else failed?.retry();
  };
  useEffect(() => {
    document.title = `${lastSegment(selectedPath) || source.name} · zarr-wasm viewer`;
  }, [selectedPath]);

  // The view changes with every move of the pointer, and the details need not follow.
  const details = useMemo(
    () => (node ? <Details node={node} viewed={viewed} /> : <div class="details" />),
    [node, viewed],
  );
  const isPending = opening.isPending || showing.isPending;
  return (
    <>
      <Tree
        name={source.name}
        root={source.root}
        selectedPath={selectedPath}
        knownPaths={[...knownPaths]}
        onSelect={select}
      />
      <main aria-busy={isPending}>
        {isDemo && (
          <p class="synthetic">
            Synthetic data, generated in this page. Nothing here was measured.
          </p>
        )}
        {watchFailure !== undefined && <Problem error={watchFailure} />}
        {failed && <Problem title={failureTitle} error={failed.error} onRetry={failed.retry} />}
        {isPending && <p class="scalar delayed">Opening…</p>}
        {inPanel && (
          <ArrayPanel
            viewed={inPanel}
            isOutdated={!viewed}
            cache={source.cache}
            view={view}
            updateView={updateView}
            theme={theme}
          />
        )}
        {plate && node?.kind === "group" && (
          <Plate
            group={node}
            plate={plate}
            onOpen={(well) => select([selectedPath, well].filter(Boolean).join("/"))}
          />
        )}
        {showing.value && !viewed && !plate && <p class="scalar">Choose an array in the tree.</p>}
      </main>
      {details}
    </>
  );
}
