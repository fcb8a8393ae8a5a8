// A node's attributes as a tree. Nothing in it is cut short.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { formatFloat64 } from "../../js/format/numbers.js";
import { formatCount } from "../text/format.js";

/** Longer text is laid out below its name rather than beside it. */
const MAX_INLINE_CHARACTERS = 40;
/** A list or object with more members than this shows them a page at a time. */
const MEMBERS_PER_PAGE = 100;
/** A list of no more plain values than this is shown on one line. */
const MAX_INLINE_ITEMS = 12;
/** Branches are open at first down to this depth. */
const OPEN_DEPTH = 1;

function isBranch(value: unknown): value is object {
  return typeof value === "object" && value !== null;
}

function formatLeaf(value: unknown): string {
  if (typeof value === "number") return formatFloat64(value);
  return value === "" ? '""' : String(value);
}

/** The text of a value that needs no branch. */
function inlineText(value: unknown): string | undefined {
  if (!isBranch(value)) return formatLeaf(value);
  if (!Array.isArray(value)) return Object.keys(value).length === 0 ? "{}" : undefined;
  if (value.length > MAX_INLINE_ITEMS || value.some(isBranch)) return undefined;
  const items = value.map((item) => (typeof item === "string" ? `"${item}"` : formatLeaf(item)));
  return `[${items.join(", ")}]`;
}

/** One name and its text, in a description list. */
export function Fact({ name, text }: { name: string; text: string }): JSX.Element {
  const isLong = text.length > MAX_INLINE_CHARACTERS || text.includes("\n");
  return (
    <div class={isLong ? "long" : undefined}>
      <dt>{name}</dt>
      <dd>{text}</dd>
    </div>
  );
}

interface BranchProps {
  name: string;
  value: object;
  depth: number;
}

/** Its members are laid out only once it is opened, since there may be very many. */
function Branch({ name, value, depth }: BranchProps): JSX.Element {
  const count = Object.keys(value).length;
  const [isOpen, setOpen] = useState(depth < OPEN_DEPTH && count <= MAX_INLINE_ITEMS);
  return (
    <details open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        {name} <small>({formatCount(count, Array.isArray(value) ? "item" : "key")})</small>
      </summary>
      {isOpen && <Attributes attrs={value} depth={depth + 1} />}
    </details>
  );
}

export function Attributes({ attrs, depth = 0 }: { attrs: object; depth?: number }): JSX.Element {
  const [shownCount, setShownCount] = useState(MEMBERS_PER_PAGE);
  const entries = Object.entries(attrs);
  const hiddenCount = entries.length - shownCount;
  return (
    <dl class="attributes">
      {entries.slice(0, shownCount).map(([name, value]) => {
        const text = inlineText(value);
        if (text !== undefined) return <Fact key={name} name={name} text={text} />;
        return <Branch key={name} name={name} value={value} depth={depth} />;
      })}
      {hiddenCount > 0 && (
        <button type="button" onClick={() => setShownCount(2 * shownCount)}>
          {hiddenCount} more…
        </button>
      )}
    </dl>
  );
}
