export interface Command {
  summary: string;
  operands: string[];
  /** One with a `value` takes one, which that names. */
  options: Record<string, { value?: string; help: string }>;
  /** Gives the exit code. A flag without a value is truthy if it is there. */
  run(operands: string[], flags: Record<string, string | undefined>): Promise<number>;
}

export class UsageError extends Error {}
