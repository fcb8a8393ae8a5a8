import type { JSX } from "preact";

interface DropdownProps {
  label: string;
  options: string[];
  selectedIndex: number;
  onSelect(index: number): void;
}

/** A labelled list of which one option is chosen. */
export function Dropdown({ label, options, selectedIndex, onSelect }: DropdownProps): JSX.Element {
  return (
    <label>
      {label}{" "}
      <select
        value={selectedIndex}
        onChange={(event) => onSelect(Number(event.currentTarget.value))}
      >
        {options.map((option, index) => (
          <option key={index} value={index}>
            {option}
          </option>
        ))}
      </select>
    </label>
  );
}
