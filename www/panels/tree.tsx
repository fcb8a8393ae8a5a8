import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type * as zarr from "zarr-wasm";
import { formatShape } from "../format.js";
import { useAsync } from "../hooks.js";

interface Props {
  name: string;
  path: string;
  /** The node, or the group to open it from. */
  node?: zarr.ZarrArray | zarr.ZarrGroup;
  parent?: zarr.ZarrGroup;
  chosen: string;
  choose(path: string): void;
}

const PAGE = 200;

function Members({
  group,
  path,
  chosen,
  choose,
}: Pick<Props, "path" | "chosen" | "choose"> & { group: zarr.ZarrGroup }): JSX.Element {
  const { value: members = [], error } = useAsync((signal) => group.members({ signal }), [group]);
  const [shown, setShown] = useState(PAGE);
  const prefix = path && `${path}/`;
  const goTo = (event: Event): void => {
    event.preventDefault();
    choose(prefix + new FormData(event.target as HTMLFormElement).get("member"));
  };
  return (
    <ul>
      {members.slice(0, shown).map(({ name }) => (
        <Branch
          key={name}
          name={name}
          path={prefix + name}
          parent={group}
          chosen={chosen}
          choose={choose}
        />
      ))}
      {members.length > shown && (
        <li>
          <button type="button" class="node" onClick={() => setShown(shown + PAGE)}>
            {members.length - shown} more…
          </button>
        </li>
      )}
      {error !== undefined && (
        <li class="unlisted">
          {(error as zarr.ZarrError).code === "UNSUPPORTED"
            ? "The server lists nothing, and the group is not consolidated."
            : (error as Error).message}
          <form onSubmit={goTo}>
            <input name="member" aria-label="Name of a member" placeholder="Type a member's name" />
          </form>
        </li>
      )}
    </ul>
  );
}

function Branch({ name, path, node: given, parent, chosen, choose }: Props): JSX.Element {
  const { value: node, error } = useAsync(
    async (signal) => given ?? parent?.open(name, { signal }),
    [given, parent],
  );
  const leadsThere = path === "" || `${chosen}/`.startsWith(`${path}/`);
  const [isOpen, setOpen] = useState(leadsThere);
  useEffect(() => void (leadsThere && setOpen(true)), [leadsThere]);
  return (
    <li>
      <div class="row">
        {node?.kind === "group" && (
          <button
            type="button"
            class="twisty"
            aria-expanded={isOpen}
            aria-label={`Members of ${name}`}
            onClick={() => setOpen(!isOpen)}
          />
        )}
        <button
          type="button"
          class={`node ${node?.kind ?? ""}`}
          aria-current={chosen === path}
          title={name}
          onClick={() => choose(path)}
        >
          <span>{name}</span>{" "}
          <small>{error ? "unreadable" : node?.kind === "array" && formatShape(node.shape)}</small>
        </button>
      </div>
      {node?.kind === "group" && isOpen && (
        <Members group={node} path={path} chosen={chosen} choose={choose} />
      )}
    </li>
  );
}

export function Tree(props: Omit<Props, "path" | "parent">): JSX.Element {
  return (
    <nav aria-label="Groups and arrays">
      <ul class="tree">
        <Branch {...props} path="" />
      </ul>
    </nav>
  );
}
