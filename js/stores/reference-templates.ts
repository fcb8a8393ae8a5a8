// The part of Jinja that kerchunk's version 1 uses: names, whole-number arithmetic, and calls of templates.
import { show, ZarrError } from "../base/errors.js";

export type Scope = Record<string, unknown>;

const MOST_DEPTH = 32;

const OPERATORS: Record<string, [rank: number, apply: (a: number, b: number) => number]> = {
  "+": [1, (a, b) => a + b],
  "-": [1, (a, b) => a - b],
  "*": [2, (a, b) => a * b],
  "//": [2, (a, b) => Math.floor(a / b)],
  "%": [2, (a, b) => a - b * Math.floor(a / b)],
};

function evaluate(source: string, scope: Scope, outerDepth: number): unknown {
  const tokens = source.match(/\w+|\/\/|'[^']*'|"[^"]*"|\S/g) ?? [];
  const refuse = (): never => {
    throw new ZarrError(
      "UNSUPPORTED",
      `cannot evaluate the template ${show(`{{${source}}}`)}; only names, calls and + - * // % are supported`,
    );
  };
  const take = (token: string): boolean => tokens[0] === token && tokens.shift() !== undefined;
  const operand = (depth: number): unknown => {
    const token = tokens.shift() ?? refuse();
    if (depth > MOST_DEPTH) refuse();
    if (token === "(") return [expression(1, depth + 1), take(")") || refuse()][0];
    if (/^\d+$/.test(token)) return Number(token);
    if (/^['"]./.test(token)) return token.slice(1, -1);
    if (!Object.hasOwn(scope, token)) refuse();
    if (!take("(")) return scope[token];
    const given: Scope = {};
    while (!take(")")) {
      const name = tokens.shift() ?? refuse();
      given[name] = take("=") ? expression(1, depth + 1) : refuse();
      take(",");
    }
    return render(String(scope[token]), given, depth + 1);
  };
  const expression = (least: number, depth: number): unknown => {
    let value = operand(depth);
    while (
      Object.hasOwn(OPERATORS, tokens[0] ?? "") &&
      OPERATORS[tokens[0] as string][0] >= least
    ) {
      const [rank, apply] = OPERATORS[tokens.shift() as string];
      const right = expression(rank + 1, depth);
      value =
        typeof value === "number" && typeof right === "number" ? apply(value, right) : refuse();
    }
    return value;
  };
  const value = expression(1, outerDepth);
  return tokens.length === 0 ? value : refuse();
}

export function render(template: string, scope: Scope, depth = 0): string {
  return template.replace(/\{\{(.*?)\}\}/g, (_, source) => String(evaluate(source, scope, depth)));
}
