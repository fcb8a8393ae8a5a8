// The command line. Like the viewer, it uses only the public API.
import { type ParseArgsConfig, parseArgs } from "node:util";
import { type Command, EXIT, type OptionLists, type OptionValues, UsageError } from "./command.js";
import { consolidate } from "./consolidate.js";
import { copy } from "./copy.js";
import { diff } from "./diff.js";
import { get } from "./get.js";
import { commandHelp, programHelp } from "./help.js";
import { info } from "./info.js";
import { pyramid } from "./pyramid.js";
import { job } from "./queue/job.js";
import { worker } from "./queue/worker.js";
import { rechunk } from "./rechunk.js";
import { stats } from "./stats.js";
import { escapeControls, withoutUrlSecrets } from "./text.js";
import { verify } from "./verify.js";
import { view } from "./view.js";

/** The package's version, which the build fills in. */
declare const VERSION: string;

const COMMANDS = new Map<string, Command>(
  Object.entries({
    info,
    get,
    stats,
    view,
    copy,
    rechunk,
    pyramid,
    consolidate,
    verify,
    diff,
    worker,
    job,
  }),
);

/** Whether an argument is one of the command's options that is followed by a value. */
function takesValue(command: Command, arg: string): boolean {
  return Object.entries(command.options).some(
    ([name, { valueName }]) => arg === `--${name}` && valueName !== undefined,
  );
}

/** Turns `--chunks -1,10` into `--chunks=-1,10`, as `parseArgs` takes a dash only after `=`. */
function joinNegativeValues(command: Command, args: string[]): string[] {
  const joined: string[] = [];
  for (const arg of args) {
    const previous = joined.at(-1) ?? "";
    const isNegativeValue = /^-\d/.test(arg) && takesValue(command, previous);
    if (isNegativeValue) joined[joined.length - 1] = `${previous}=${arg}`;
    else joined.push(arg);
  }
  return joined;
}

function parseArguments(
  command: Command,
  args: string[],
): { operands: string[]; options: OptionValues; lists: OptionLists } {
  const optionTypes: ParseArgsConfig["options"] = { help: { type: "boolean", short: "h" } };
  for (const [name, { valueName, isRepeatable = false }] of Object.entries(command.options)) {
    optionTypes[name] = { type: valueName ? "string" : "boolean", multiple: isRepeatable };
  }
  try {
    const { values, positionals } = parseArgs({
      args: joinNegativeValues(command, args),
      options: optionTypes,
      allowPositionals: true,
    });
    const entries = Object.entries(values);
    const options = Object.fromEntries(entries.filter(([, value]) => !Array.isArray(value)));
    const lists = Object.fromEntries(entries.filter(([, value]) => Array.isArray(value)));
    return { operands: positionals, options: options as OptionValues, lists: lists as OptionLists };
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (!code?.startsWith("ERR_PARSE_ARGS")) throw error;
    // An option that was quoted together with its value may hold a secret.
    const unknownName = /^Unknown option '([\w-]*)/.exec(message)?.[1];
    if (unknownName !== undefined) throw new UsageError(`Unknown option '${unknownName}'`);
    const [firstSentence] = message.split(/\.\s/);
    throw new UsageError(firstSentence);
  }
}

async function runCommand(name: string, command: Command, args: string[]): Promise<number> {
  const { operands, options, lists } = parseArguments(command, args);
  if (options.help) {
    console.log(commandHelp(name, command));
    return EXIT.success;
  }
  const required = command.operands.filter((operand) => !operand.startsWith("["));
  if (operands.length < required.length || operands.length > command.operands.length) {
    throw new UsageError(`${name} takes ${command.operands.join(" and ") || "only options"}`);
  }
  try {
    return await command.run(operands, options, lists);
  } catch (failure) {
    return reportFailure(failure, command.failureCode);
  }
}

async function run([name, ...args]: string[]): Promise<number> {
  if (name === undefined) throw new UsageError("a command is needed");
  if (["--help", "-h", "help"].includes(name)) {
    console.log(programHelp(COMMANDS));
    return EXIT.success;
  }
  if (name === "--version") {
    console.log(VERSION);
    return EXIT.success;
  }
  if (name.startsWith("-")) throw new UsageError("the command must come before its options");
  const command = COMMANDS.get(name);
  if (!command) throw new UsageError(`there is no command "${name}"`);
  return runCommand(name, command, args);
}

/** The library's advice names its own options, which have other spellings here. */
function withCommandLineOptions(message: string): string {
  return message
    .replace(/pass \{ mode: "add" \}.*?, or (?=\{ overwrite)/, "pass ")
    .replace("use openGroup, or give", "give")
    .replace(/; (or )?use open(Array|Group)/, "")
    .replace(/the store has no set method.*/, "zips and references can only be read")
    .replace(/\{ (overwrite|resume): true \}/g, "--$1")
    .replace(/\bmaxMem\b/g, "--max-mem")
    .replace("new FetchStore(url, { missingStatuses: [403] })", "--missing-status 403")
    .replace(
      /open members by name, or pass .*? consolidate/,
      "consolidate it where it is stored, or give the address of one array",
    )
    .replace(/send an Authorization header/, "use --header 'Authorization: Basic ...'");
}

/** Prints a failure on one line, and returns the exit code for it. */
function reportFailure(failure: unknown, failureCode = EXIT.failure): number {
  const error = failure as NodeJS.ErrnoException | undefined;
  const text = withoutUrlSecrets(`${error?.message ?? error}`);
  const message = escapeControls(withCommandLineOptions(text));
  if (failure instanceof UsageError) {
    console.error(`zarr-wasm: ${message}; see zarr-wasm --help`);
    return EXIT.usage;
  }
  const codePrefix = error?.name === "ZarrError" ? `${error.code}: ` : "";
  console.error(`zarr-wasm: ${codePrefix}${message}`);
  return failureCode;
}

async function main(): Promise<void> {
  const args = process.argv.slice(2);
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    // A reader such as `head` may leave early. An exit code that is already known stays.
    if (error.code === "EPIPE") process.exit();
    process.exit(reportFailure(error, COMMANDS.get(args[0])?.failureCode));
  });
  // If nobody reads the progress any more, that is no reason to leave a copy half done.
  process.stderr.on("error", () => {});
  process.exitCode = await run(args).catch(reportFailure);
}

void main();
