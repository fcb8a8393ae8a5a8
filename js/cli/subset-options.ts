// The options that choose a part of a source.
import type { Subset } from "../sources/subset.js";
import { type CommandOption, type OptionLists, type OptionValues, UsageError } from "./command.js";

/** The options that `parseSubset` reads. */
export const SUBSET_OPTIONS: Record<string, CommandOption> = {
  variables: {
    valueName: "NAMES",
    help: "Only these variables of a group, such as rain,wind",
    isRepeatable: true,
  },
  sel: {
    valueName: "NAME=LABELS",
    help: "Select by label: time=2020-01, level=500,850 or lat=50..45; may be repeated",
    isRepeatable: true,
  },
  isel: {
    valueName: "NAME=POSITIONS",
    help: "Select by position: level=0, time=-1, x=1,4 or y=0:10:2; may be repeated",
    isRepeatable: true,
  },
  nearest: { help: "With --sel, take the nearest label" },
  tolerance: { valueName: "DISTANCE", help: "How far the nearest may be, such as 0.5 or 6h" },
  period: {
    valueName: "NAME=PERIOD",
    help: "With --sel, a coordinate that wraps around: with lon=360, -74 finds 286",
    isRepeatable: true,
  },
};

/** A comma that starts another selection, as in `lat=5,lon=7`, and not another item of a list. */
const COMMA_BEFORE_NAME = /,(?=[^,=]+=)/;
const SELECTION = /^\s*(?<name>[^=]*[^=\s])\s*=(?<value>.+)$/s;

function parseSelections(option: string, lists: OptionLists): Record<string, string> | undefined {
  const texts = lists[option];
  if (!texts) return undefined;
  const selections = new Map<string, string>();
  for (const text of texts.flatMap((given) => given.split(COMMA_BEFORE_NAME))) {
    const parts = SELECTION.exec(text)?.groups;
    if (!parts) throw new UsageError(`--${option} takes NAME=VALUE, not "${text}"`);
    if (selections.has(parts.name)) throw new UsageError(`--${option} names "${parts.name}" twice`);
    selections.set(parts.name, parts.value);
  }
  return Object.fromEntries(selections);
}

/** A shell completes a name as `rain/` or `./rain`, which must still be the variable `rain`. */
function plainPathOf(text: string): string {
  const segments = text.trim().split(/[/\\]/);
  return segments.filter((segment) => segment !== "" && segment !== ".").join("/");
}

function parseVariables(lists: OptionLists): string[] | undefined {
  const names = lists.variables?.flatMap((text) => text.split(",")).map(plainPathOf);
  if (names?.includes("")) throw new UsageError("--variables takes names such as rain,wind");
  return names && [...new Set(names)];
}

function parsePeriods(lists: OptionLists): Record<string, number> | undefined {
  const texts = parseSelections("period", lists);
  if (!texts) return undefined;
  if (!lists.sel) throw new UsageError("--period needs --sel");
  const periods = Object.entries(texts).map(([name, text]) => {
    if (Number(text) > 0) return [name, Number(text)];
    throw new UsageError(`--period takes a number above 0, as in lon=360, not "${text}"`);
  });
  return Object.fromEntries(periods);
}

/** The part that the options ask for. Its labels are checked only once the source is open. */
export function parseSubset(options: OptionValues, lists: OptionLists): Subset {
  const { nearest, tolerance } = options;
  if (nearest && !lists.sel) throw new UsageError("--nearest needs --sel");
  if (tolerance !== undefined && !nearest) throw new UsageError("--tolerance needs --nearest");
  return {
    variables: parseVariables(lists),
    sel: parseSelections("sel", lists),
    isel: parseSelections("isel", lists),
    method: nearest ? "nearest" : undefined,
    tolerance,
    period: parsePeriods(lists),
  };
}
