import type { JSX } from "preact";
import { useAsync } from "../hooks.js";
import { explain } from "./explain.js";
import { diagnose, unansweredUrl } from "./network.js";

interface ProblemProps {
  error: unknown;
  /** Says what the failure means here, in place of the usual title. */
  title?: string;
  /** More to say, such as how many others failed alike. */
  note?: string;
  onRetry?(): void;
}

/** An error, with what to do about it. */
export function Problem({ error, title, note, onRetry }: ProblemProps): JSX.Element {
  const url = unansweredUrl(error);
  const diagnosis = useAsync(async () => url && diagnose(url), [error]);
  const isDiagnosing = url !== undefined && diagnosis.isPending;
  const usual = explain(error);
  const found = isDiagnosing ? { title: "No answer. Finding out why…" } : diagnosis.value;
  const explanation = url && found ? { ...found, cause: usual.cause } : usual;
  const { cause, advice, snippet } = explanation;
  return (
    <div class="problem" role="alert" aria-busy={isDiagnosing}>
      <strong>{title ?? explanation.title}</strong>
      {title && url && <p>{explanation.title}.</p>}
      <p class={cause?.includes("\n") ? "cause lines" : "cause"}>{cause}</p>
      {note && <p>{note}</p>}
      {advice && (!title || url) && <p>{advice}</p>}
      {snippet && <pre>{snippet}</pre>}
      {onRetry && (
        <button type="button" onClick={onRetry}>
          Try again
        </button>
      )}
    </div>
  );
}
