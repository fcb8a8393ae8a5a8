import type { JSX } from "preact";
import { useState } from "preact/hooks";

interface TextFieldProps {
  label: string;
  /** What it shows while nobody is typing in it. */
  value: string;
  placeholder?: string;
  class?: string;
  /** It is as wide as its text, so that no digit is hidden. */
  fitsText?: boolean;
  /** Takes what was typed, on Enter or on leaving. It may return why that cannot be used. */
  onCommit(text: string): unknown;
}

/** The room that a fitted field keeps besides its text, in characters. */
const SPARE_CHARACTERS = 3;

/** A field whose value the page may change too. It keeps the focus, and what is being typed. */
export function TextField(props: TextFieldProps): JSX.Element {
  const { label, value, placeholder, fitsText, onCommit } = props;
  const [draft, setDraft] = useState<string>();
  const text = draft ?? value;
  const commit = (input: HTMLInputElement): void => {
    if (draft === undefined) return;
    const complaint = onCommit(draft);
    if (typeof complaint === "string") input.setCustomValidity(complaint);
    else setDraft(undefined);
  };
  return (
    <input
      type="text"
      class={props.class}
      style={fitsText ? { width: `${text.length + SPARE_CHARACTERS}ch` } : undefined}
      spellcheck={false}
      autocomplete="off"
      aria-label={label}
      placeholder={placeholder}
      value={text}
      onInput={({ currentTarget: input }) => {
        input.setCustomValidity("");
        setDraft(input.value);
      }}
      onBlur={({ currentTarget: input }) => {
        commit(input);
        input.setCustomValidity("");
        setDraft(undefined);
      }}
      onKeyDown={({ key, currentTarget: input }) => {
        if (key === "Escape") setDraft(undefined);
        if (key !== "Enter") return;
        commit(input);
        input.reportValidity();
      }}
    />
  );
}
