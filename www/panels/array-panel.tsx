import type { JSX } from "preact";
import type { ChunkCache } from "zarr-wasm";
import { viewExpression } from "../data/expression.js";
import { useAsync } from "../hooks.js";
import { hasCode } from "../problems/codes.js";
import { Problem } from "../problems/problem.js";
import { ArrayBody, type ArrayBodyProps } from "./array-body.js";
import { Dropdown } from "./dropdown.js";
import { TextField } from "./text-field.js";

interface ArrayPanelProps extends ArrayBodyProps {
  cache: ChunkCache;
  /** Set while another member opens. Only the heading stays, so that its list keeps the focus. */
  isOutdated: boolean;
}

/** An array under its heading, or an expression in its place. */
export function ArrayPanel(props: ArrayPanelProps): JSX.Element {
  const { viewed, cache, isOutdated, ...bodyProps } = props;
  const { view, updateView } = bodyProps;
  const { members, origin } = viewed;
  const takesExpression = origin.kind === "variable" && viewed.axes.length > 0;
  const text = takesExpression ? view.expr : undefined;
  const computing = useAsync(
    async (signal) => (text ? viewExpression(viewed, { text, cache, signal }) : undefined),
    [viewed, text],
  );
  const latest = text ? computing.value : viewed;
  const shown = isOutdated ? undefined : latest;
  const isMistyped = hasCode(computing.error, "INVALID_VALUE");
  const setExpression = (typed: string): void => {
    const expr = typed.trim() || undefined;
    if (expr !== text)
      updateView({ expr, range: undefined, field: undefined }, { addToHistory: true });
  };

  return (
    <>
      <div class="toolbar" aria-busy={computing.isPending}>
        <h1>
          {text ?? viewed.name} {shown?.description && <small>{shown.description}</small>}
        </h1>
        {members && members.names.length > 1 && (
          <Dropdown
            label={members.label}
            options={members.names}
            selectedIndex={members.names.indexOf(view.member ?? members.chosen)}
            onSelect={(index) => updateView({ member: members.names[index], range: undefined })}
          />
        )}
        {takesExpression && (
          <TextField
            class="expression"
            label="Expression"
            placeholder={`Expression, such as ${origin.name} * 2`}
            value={text ?? ""}
            onCommit={setExpression}
          />
        )}
      </div>
      {computing.error !== undefined && (
        <Problem
          title={isMistyped ? "The expression cannot be worked out" : undefined}
          error={computing.error}
          onRetry={isMistyped ? undefined : computing.retry}
        />
      )}
      {shown?.warnings.map(({ title, error }) => (
        <Problem key={title} title={title} error={error} />
      ))}
      {shown && <ArrayBody key={text} viewed={shown} {...bodyProps} />}
    </>
  );
}
