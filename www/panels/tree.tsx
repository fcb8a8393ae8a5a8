// The sidebar with the store's groups and arrays. Paths here have no leading slash, and the root's
// is empty.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type * as zarr from "zarr-wasm";
import { listMemberNames } from "../data/members.js";
import { useAsync } from "../hooks.js";
import { hasCode } from "../problems/codes.js";
import { causeOf } from "../problems/explain.js";
import type { ArrayOrGroup } from "../stores/sources.js";
import { formatShape } from "../text/format.js";
import { TextField } from "./text-field.js";

/** A group's members are shown, and so opened, this many at a time. */
const MEMBERS_PER_PAGE = 200;

interface SelectionProps {
  selectedPath: string;
  /** The paths of nodes that have been opened, which belong in the tree whether listed or not. */
  knownPaths: string[];
  onSelect(path: string): void;
}

interface UnlistedProps {
  error: unknown;
  onNameEntered(name: string): void;
}

/** Stands in for members that cannot be listed, and lets the user type the name of one. */
function UnlistedMembers({ error, onNameEntered }: UnlistedProps): JSX.Element {
  const enter = (typed: string): void => {
    const name = typed.trim().replace(/^\/+|\/+$/g, "");
    if (name) onNameEntered(name);
  };
  return (
    <li class="unlisted">
      {hasCode(error, "UNSUPPORTED")
        ? "The server does not say what is in this group."
        : causeOf(error)}
      <TextField
        label="Name of a member"
        placeholder="Type a member's name"
        value=""
        onCommit={enter}
      />
    </li>
  );
}

interface MembersProps extends SelectionProps {
  group: zarr.ZarrGroup;
  path: string;
}

function Members({ group, path, ...selection }: MembersProps): JSX.Element {
  const {
    value: listed = [],
    error,
    isPending,
  } = useAsync((signal) => listMemberNames(group, signal), [group]);
  const [shownCount, setShownCount] = useState(MEMBERS_PER_PAGE);
  const prefix = path ? `${path}/` : "";
  const known = selection.knownPaths
    .filter((own) => own !== path && own.startsWith(prefix))
    .map((own) => own.slice(prefix.length).split("/")[0]);
  const names = [...new Set([...listed, ...known])].sort();
  const shown = names.filter((name, index) => index < shownCount || known.includes(name));
  const hiddenCount = names.length - shown.length;
  return (
    <ul aria-busy={isPending}>
      {shown.map((name) => (
        <TreeItem key={name} name={name} path={prefix + name} parent={group} {...selection} />
      ))}
      {hiddenCount > 0 && (
        <li>
          <button
            type="button"
            class="node"
            onClick={() => setShownCount(shownCount + MEMBERS_PER_PAGE)}
          >
            {hiddenCount} more…
          </button>
        </li>
      )}
      {error !== undefined && (
        <UnlistedMembers
          error={error}
          onNameEntered={(name) => selection.onSelect(prefix + name)}
        />
      )}
    </ul>
  );
}

/** The small text after a node's name. */
function annotationOf(node: ArrayOrGroup | undefined, error: unknown): string | undefined {
  if (error) return "unreadable";
  return node?.kind === "array" ? formatShape(node.shape) : undefined;
}

interface TreeItemProps extends SelectionProps {
  name: string;
  path: string;
  /** The root is given as it is. Any other node is opened from its parent. */
  root?: ArrayOrGroup;
  parent?: zarr.ZarrGroup;
}

function TreeItem(props: TreeItemProps): JSX.Element {
  const { name, path, root, parent, ...selection } = props;
  const { selectedPath, onSelect } = selection;
  const openNode = async (signal: AbortSignal) => root ?? parent?.open(name, { signal });
  const { value: node, error } = useAsync(openNode, [root, parent]);
  const holdsSelection = path === "" || `${selectedPath}/`.startsWith(`${path}/`);
  const [isExpanded, setExpanded] = useState(holdsSelection);
  useEffect(() => {
    if (holdsSelection) setExpanded(true);
  }, [holdsSelection]);

  return (
    <li>
      <div class="row">
        {node?.kind === "group" && (
          <button
            type="button"
            class="twisty"
            aria-expanded={isExpanded}
            aria-label={`Members of ${name}`}
            onClick={() => setExpanded(!isExpanded)}
          />
        )}
        <button
          type="button"
          class={`node ${node?.kind ?? ""}`}
          aria-current={selectedPath === path}
          title={name}
          onClick={() => onSelect(path)}
        >
          <span>{name}</span> <small>{annotationOf(node, error)}</small>
        </button>
      </div>
      {node?.kind === "group" && isExpanded && <Members group={node} path={path} {...selection} />}
    </li>
  );
}

interface TreeProps extends SelectionProps {
  /** What to call the root. */
  name: string;
  root: ArrayOrGroup;
}

/** The whole tree. A group is listed when it is expanded. */
export function Tree(props: TreeProps): JSX.Element {
  return (
    <nav aria-label="Groups and arrays">
      <ul class="tree">
        <TreeItem {...props} path="" />
      </ul>
    </nav>
  );
}
