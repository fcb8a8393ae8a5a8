import type { JSX } from "preact";
import type { ValueRange } from "../numbers.js";
import { TextField } from "../panels/text-field.js";
import type { ScaleText } from "../text/scales.js";

interface LimitFieldProps {
  label: string;
  range: ValueRange;
  end: keyof ValueRange;
  scaleText: ScaleText;
  onChange(range: ValueRange): void;
}

/** A limit is written precisely enough to tell it from one this share of the range away. */
const LIMIT_RESOLUTION = 0.1;

/** One end of a range of values, which the user can type. */
export function LimitField(props: LimitFieldProps): JSX.Element {
  const { label, range, end, scaleText, onChange } = props;
  const span = Math.abs(range.high - range.low);
  const commit = (text: string): string | undefined => {
    const limit = scaleText.parse(text);
    if (!Number.isFinite(limit)) return "Type a value like the one that was here.";
    onChange({ ...range, [end]: limit });
    return undefined;
  };
  const value = scaleText.format(range[end], span * LIMIT_RESOLUTION);
  return <TextField class="limit" label={label} value={value} fitsText onCommit={commit} />;
}
