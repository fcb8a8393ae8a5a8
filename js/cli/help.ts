// The texts that `--help` prints.
import type { Command } from "./command.js";

interface HelpRow {
  term: string;
  description: string;
}

function formatTable(rows: HelpRow[]): string {
  const termWidth = Math.max(...rows.map(({ term }) => term.length));
  const lines = rows.map(({ term, description }) => `  ${term.padEnd(termWidth)}  ${description}`);
  return lines.join("\n");
}

function synopsis(name: string, command: Command): string {
  return [name, ...command.operands].join(" ");
}

/** The help of the whole program, which lists its commands. */
export function programHelp(commands: Map<string, Command>): string {
  const rows = Array.from(commands, ([name, command]) => ({
    term: synopsis(name, command),
    description: command.summary,
  }));
  return `Usage: zarr-wasm COMMAND [OPTIONS]

${formatTable(rows)}

A SOURCE is the path or URL of a folder, a .zip or .ozx, or kerchunk's .json or .parq.
Private servers take --header, and s3:// addresses the AWS_* environment variables.
For a command's options, run zarr-wasm COMMAND --help.
Exit codes: 0 success, 1 failure or damage found, 2 wrong usage, 130 interrupted.
diff exits with 1 for a difference, and with 2 for a failure.`;
}

/** The help of one command, which lists its options. */
export function commandHelp(name: string, command: Command): string {
  const rows = Object.entries(command.options).map(([option, { valueName, help }]) => ({
    term: `--${option} ${valueName ?? ""}`,
    description: help,
  }));
  rows.push({ term: "--help", description: "Show this" });
  const notes = command.notes ? `\n\n${command.notes}` : "";
  return `Usage: zarr-wasm ${synopsis(name, command)} [OPTIONS]

${command.summary}.

${formatTable(rows)}${notes}`;
}
