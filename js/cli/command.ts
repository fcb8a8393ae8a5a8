// What the commands have in common.

/** One `--option` of a command. */
export interface CommandOption {
  /** What the help calls its value. An option without this takes no value. */
  valueName?: string;
  help: string;
  /** Whether it may be given several times. Its values are then among the `OptionLists`. */
  isRepeatable?: boolean;
}

/** The options that were given, by name. One that takes no value is truthy if it is there. */
export type OptionValues = Record<string, string | undefined>;

/** The values of each repeatable option that was given, by name. */
export type OptionLists = Record<string, string[] | undefined>;

/** One of the commands of `zarr-wasm`. */
export interface Command {
  summary: string;
  /** The names of its positional arguments. One in square brackets may be left out. */
  operands: string[];
  options: Record<string, CommandOption>;
  /** What the help says after the options. */
  notes?: string;
  /** The exit code for a failure, where 1 has another meaning. */
  failureCode?: number;
  /** Runs the command, and returns the exit code. */
  run(operands: string[], options: OptionValues, lists: OptionLists): Promise<number>;
}

/** The exit codes. `failure` also stands for damage. `diff` has those of the Unix program. */
export const EXIT = {
  success: 0,
  failure: 1,
  different: 1,
  usage: 2,
  trouble: 2,
  interrupted: 130,
};

/** The command line was wrong, as opposed to the work having failed. */
export class UsageError extends Error {}
