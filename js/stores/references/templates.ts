// The part of Jinja that kerchunk's version 1 uses: names, whole-number arithmetic, and calls of
// templates.
import { show, ZarrError } from "../../base/errors.js";

/** The values and templates that an expression may name. */
export type Scope = Record<string, unknown>;

interface Operator {
  /** A higher one binds more tightly. */
  precedence: number;
  apply(left: number, right: number): number;
}

/** How deep parentheses and calls may nest. This also ends a template that calls itself. */
const MAX_DEPTH = 32;
const LOWEST_PRECEDENCE = 1;
/** A name or number, `//`, a quoted string, or any other single character. */
const TOKEN = /\w+|\/\/|'[^']*'|"[^"]*"|\S/g;

/** Division and remainder round down, as they do in Python. */
const OPERATORS = new Map<string, Operator>([
  ["+", { precedence: 1, apply: (left, right) => left + right }],
  ["-", { precedence: 1, apply: (left, right) => left - right }],
  ["*", { precedence: 2, apply: (left, right) => left * right }],
  ["//", { precedence: 2, apply: (left, right) => Math.floor(left / right) }],
  ["%", { precedence: 2, apply: (left, right) => left - right * Math.floor(left / right) }],
]);

/** Evaluates what stands between one `{{` and its `}}` as it parses it, by precedence climbing. */
class Evaluator {
  readonly #source: string;
  readonly #scope: Scope;
  /** The tokens that have not been read yet. */
  readonly #tokens: string[];

  constructor(source: string, scope: Scope) {
    this.#source = source;
    this.#scope = scope;
    this.#tokens = source.match(TOKEN) ?? [];
  }

  evaluate(depth: number): unknown {
    const value = this.#expression(LOWEST_PRECEDENCE, depth);
    if (this.#tokens.length > 0) throw this.#unsupported();
    return value;
  }

  /** Reads operands joined by operators of at least this precedence. */
  #expression(minPrecedence: number, depth: number): unknown {
    let left = this.#operand(depth);
    while (true) {
      const operator = OPERATORS.get(this.#tokens[0]);
      if (!operator || operator.precedence < minPrecedence) return left;
      this.#next();
      const right = this.#expression(operator.precedence + 1, depth);
      if (typeof left !== "number" || typeof right !== "number") throw this.#unsupported();
      left = operator.apply(left, right);
      if (Math.abs(left as number) > Number.MAX_SAFE_INTEGER) throw this.#unsupported();
    }
  }

  /** Reads an expression in parentheses, a number, a string, a name or a call. */
  #operand(depth: number): unknown {
    const token = this.#next();
    if (depth > MAX_DEPTH) throw this.#unsupported();
    if (token === "(") {
      const value = this.#expression(LOWEST_PRECEDENCE, depth + 1);
      this.#expect(")");
      return value;
    }
    // As text, a larger number keeps its digits.
    if (/^\d+$/.test(token)) return Number.isSafeInteger(Number(token)) ? Number(token) : token;
    if (/^['"]./.test(token)) return token.slice(1, -1);
    if (!Object.hasOwn(this.#scope, token)) throw this.#unsupported();
    const value = this.#scope[token];
    if (!this.#skip("(")) return value;
    const callScope = this.#callArguments(depth + 1);
    return renderTemplate(String(value), callScope, depth + 1);
  }

  /** Reads `name=value` arguments, and the parenthesis that closes them. */
  #callArguments(depth: number): Scope {
    const callScope: Scope = {};
    while (!this.#skip(")")) {
      const name = this.#next();
      this.#expect("=");
      callScope[name] = this.#expression(LOWEST_PRECEDENCE, depth);
      this.#skip(",");
    }
    return callScope;
  }

  #next(): string {
    const token = this.#tokens.shift();
    if (token === undefined) throw this.#unsupported();
    return token;
  }

  /** Moves past the next token if it is this one, and says whether it was. */
  #skip(token: string): boolean {
    if (this.#tokens[0] !== token) return false;
    this.#tokens.shift();
    return true;
  }

  #expect(token: string): void {
    if (!this.#skip(token)) throw this.#unsupported();
  }

  #unsupported(): ZarrError {
    const template = show(`{{${this.#source}}}`);
    return new ZarrError(
      "UNSUPPORTED",
      `cannot evaluate the template ${template}; only names, calls and + - * // % are ` +
        "supported, on integers below 2^53",
    );
  }
}

/** Replaces each `{{expression}}` by its value. `depth` counts the calls that led here. */
export function renderTemplate(template: string, scope: Scope, depth = 0): string {
  return template.replace(/\{\{(.*?)\}\}/g, (_match, source: string) =>
    String(new Evaluator(source, scope).evaluate(depth)),
  );
}
