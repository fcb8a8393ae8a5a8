// The command line. Like the viewer, it uses only the public API.
import { parseArgs } from "node:util";
import { type Command, UsageError } from "./command.js";
import { info } from "./info.js";
import { rechunk } from "./rechunk.js";
import { oneLine } from "./text.js";
import { verify } from "./verify.js";
import { view } from "./view.js";

declare const VERSION: string;

const COMMANDS = new Map<string, Command>(Object.entries({ info, view, rechunk, verify }));

function table(rows: [string, string][]): string {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`).join("\n");
}

const OVERVIEW = `Usage: zarr-wasm COMMAND [OPTIONS]

${table(Array.from(COMMANDS, ([name, { operands, summary }]) => [`${name} ${operands.join(" ")}`, summary]))}

A SOURCE is a folder, a .zip or a URL. For a command's options, run zarr-wasm COMMAND --help.
Exit codes: 0 success, 1 failure or damage found, 2 wrong usage, 130 interrupted.`;

function helpFor(name: string, { operands, summary, options }: Command): string {
  const rows = Object.entries(options).map(([flag, { value, help }]): [string, string] => [
    `--${flag} ${value ?? ""}`,
    help,
  ]);
  return `Usage: zarr-wasm ${name} ${operands.join(" ")} [OPTIONS]\n\n${summary}.\n\n${table([...rows, ["--help", "Show this"]])}`;
}

/** A value may start with a dash, as in `--chunks -1,10`, which `parseArgs` takes only after `=`. */
function joinValues(args: string[], { options }: Command): string[] {
  const joined: string[] = [];
  for (const arg of args) {
    const flag = /^--([\w-]+)$/.exec(joined.at(-1) ?? "")?.[1] ?? "";
    if (/^-\d/.test(arg) && Object.hasOwn(options, flag) && options[flag].value)
      joined.push(`${joined.pop()}=${arg}`);
    else joined.push(arg);
  }
  return joined;
}

async function run([name, ...args]: string[]): Promise<number> {
  const command = COMMANDS.get(name);
  if (!command) {
    const text = ["--help", "-h", "help"].includes(name)
      ? OVERVIEW
      : name === "--version"
        ? VERSION
        : undefined;
    if (!text)
      throw new UsageError(
        name === undefined ? "a command is needed" : `there is no command "${name}"`,
      );
    console.log(text);
    return 0;
  }
  const types = Object.entries(command.options).map(([flag, { value }]) => [
    flag,
    { type: value ? "string" : "boolean" },
  ]);
  const options = { ...Object.fromEntries(types), help: { type: "boolean", short: "h" } };
  const { values, positionals } = parseArgs({
    args: joinValues(args, command),
    options,
    allowPositionals: true,
  });
  const flags = values as Record<string, string | undefined>;
  if (flags.help) {
    console.log(helpFor(name, command));
    return 0;
  }
  const needed = command.operands.filter((operand) => !operand.startsWith("[")).length;
  if (positionals.length < needed || positionals.length > command.operands.length)
    throw new UsageError(`${name} takes ${command.operands.join(" and ")}`);
  return command.run(positionals, flags);
}

// A reader such as `head` may leave early.
process.stdout.on("error", (error: NodeJS.ErrnoException) =>
  process.exit(error.code === "EPIPE" ? 0 : 1),
);

run(process.argv.slice(2)).then(
  (code) => {
    process.exitCode = code;
  },
  (error) => {
    const isParse = `${error?.code}`.startsWith("ERR_PARSE_ARGS");
    const isUsage = isParse || error instanceof UsageError;
    const message = isParse ? error.message.split(/\.\s/)[0] : (error?.message ?? error);
    const code = error?.name === "ZarrError" ? `${error.code}: ` : "";
    // The library's advice names its own options.
    const advice = `${message}`
      .replace(/\{ (overwrite|resume): true \}/g, "--$1")
      .replace(/\bmaxMem\b/g, "--max-mem");
    console.error(`zarr-wasm: ${code}${oneLine(advice)}${isUsage ? "; see zarr-wasm --help" : ""}`);
    process.exitCode = isUsage ? 2 : 1;
  },
);
