// The sidebar with the store's groups and arrays. Paths here have no leading slash, and the root's
// is empty.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type * as zarr from "zarr-wasm";
import type { ArrayOrGroup } from "../data/sources.js";
import { formatShape } from "../format.js";
import { useAsync } from "../hooks.js";

/** A group's members are shown, and so opened, this many at a time. */
const MEMBERS_PER_PAGE = 200;

interface SelectionProps {
  selectedPath: string;
  onSelect(path: string): void;
}

interface UnlistedProps {
  error: unknown;
  onNameEntered(name: string): void;
}

/** Stands in for members that cannot be listed, and lets the user type the name of one. */
function UnlistedMembers({ error, onNameEntered }: UnlistedProps): JSX.Element {
  const { code, message } = error as zarr.ZarrError;
  const submit = (event: Event): void => {
    event.preventDefault();
    const form = new FormData(event.target as HTMLFormElement);
    onNameEntered(String(form.get("member")));
  };
  return (
    <li class="unlisted">
      {code === "UNSUPPORTED"
        ? "The server lists nothing, and the group is not consolidated."
        : message}
      <form onSubmit={submit}>
        <input name="member" aria-label="Name of a member" placeholder="Type a member's name" />
      </form>
    </li>
  );
}

interface MembersProps extends SelectionProps {
  group: zarr.ZarrGroup;
  path: string;
}

function Members({ group, path, selectedPath, onSelect }: MembersProps): JSX.Element {
  const { value: members = [], error } = useAsync((signal) => group.members({ signal }), [group]);
  const [shownCount, setShownCount] = useState(MEMBERS_PER_PAGE);
  const hiddenCount = members.length - shownCount;
  const showMore = (): void => setShownCount(shownCount + MEMBERS_PER_PAGE);
  const pathOf = (name: string): string => (path ? `${path}/${name}` : name);
  return (
    <ul>
      {members.slice(0, shownCount).map(({ name }) => (
        <TreeItem
          key={name}
          name={name}
          path={pathOf(name)}
          parent={group}
          selectedPath={selectedPath}
          onSelect={onSelect}
        />
      ))}
      {hiddenCount > 0 && (
        <li>
          <button type="button" class="node" onClick={showMore}>
            {hiddenCount} more…
          </button>
        </li>
      )}
      {error !== undefined && (
        <UnlistedMembers error={error} onNameEntered={(name) => onSelect(pathOf(name))} />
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
  const { name, path, root, parent, selectedPath, onSelect } = props;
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
      {node?.kind === "group" && isExpanded && (
        <Members group={node} path={path} selectedPath={selectedPath} onSelect={onSelect} />
      )}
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
