// A dataset as text for people, much as xarray prints one.
import { show } from "../base/errors.js";
import { type DatasetData, dimsOf, sizesOf, type VariableData } from "./dataset-data.js";

function noteOn(name: string, { attrs, encoding }: VariableData, { stacks }: DatasetData): unknown {
  const stack = stacks.get(name);
  if (stack) return `stacks ${[...stack.levels.keys()].join(", ")}`;
  return attrs.units ?? (encoding.units && "time");
}

function section(title: string, lines: string[]): string {
  return lines.length > 0 ? [`\n${title}:`, ...lines].join("\n  ") : "";
}

function pairs(entries: Iterable<[string, unknown]>): string[] {
  return Array.from(entries, ([name, value]) => `${name}: ${show(value)}`);
}

export function summaryOf(data: DatasetData): string {
  const nameWidth = [...data.variables.keys()].reduce(
    (most, name) => Math.max(most, name.length),
    0,
  );
  const coordLines: string[] = [];
  const variableLines: string[] = [];
  for (const [name, variable] of data.variables) {
    const note = noteOn(name, variable, data);
    const dims = dimsOf(variable).join(", ");
    const line = `${name.padEnd(nameWidth)}  (${dims}) ${variable.dtype.name}`;
    (variable.isCoord ? coordLines : variableLines).push(note ? `${line} [${note}]` : line);
  }
  const omittedLines = Array.from(data.omitted ?? [], ([name, why]) => `${name}: ${why.message}`);
  const sizes = Object.entries(Object.fromEntries(sizesOf(data.variables)));
  return [
    `Dataset (${pairs(sizes).join(", ")})`,
    section("Coordinates", coordLines),
    section("Variables", variableLines),
    section("Left out", omittedLines),
    section("Attributes", pairs(Object.entries(data.attrs))),
  ].join("");
}
