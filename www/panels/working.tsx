import type { JSX } from "preact";

interface WorkingProps {
  label: string;
  /** The share that is done, if it is known. */
  progress: number | undefined;
  onCancel(): void;
}

/** Shows how far long work has come, and lets the user cancel it. */
export function Working({ label, progress, onCancel }: WorkingProps): JSX.Element {
  return (
    <div class="working">
      <span>{label}</span>
      <progress aria-label={label} value={progress} />
      <button type="button" onClick={onCancel}>
        Cancel
      </button>
    </div>
  );
}
