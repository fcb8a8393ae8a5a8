// Finds the long lines that formatters leave alone: comments, strings and the insides of macros.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ask } from "../shell.mjs";

const MOST_COLUMNS = 100;

/** Markdown's tables, TOML's inline tables and JSON's strings cannot be wrapped. */
const SOURCE_FILES = ["*.rs", "*.ts", "*.tsx", "*.js", "*.mjs", "*.py", "*.css", "*.grit"];

const UNBREAKABLE_LINES = [
  // A comment or a string that holds only a URL.
  /^\W*https?:\/\/\S+$/,
  // The title of a test, which Biome keeps on the line of the call.
  /^\s*test\(["`].*["`], (async )?\(\w*\) =>( \{)?$/,
  // A regular expression on a line of its own.
  /^\s*\/[^/*].*\/[a-z]*[,;]$/,
];

/** @param {string} line */
function isTooLong(line) {
  const columns = [...line].length;
  return columns > MOST_COLUMNS && !UNBREAKABLE_LINES.some((pattern) => pattern.test(line));
}

/**
 * The places, as `file:line`, of the lines that are too long in a git work tree.
 * @param {string} folder
 */
export function longLinesIn(folder) {
  const options = ["-z", "--cached", "--others", "--exclude-standard"];
  const listing = ask("git", ["-C", folder, "ls-files", ...options, "--", ...SOURCE_FILES]);
  if (listing === undefined) throw new Error(`git could not list the files in ${folder}`);
  // git also lists files that have been deleted since the last commit.
  const files = listing.split("\0").filter((file) => file && existsSync(join(folder, file)));
  return files.flatMap((file) => {
    const lines = readFileSync(join(folder, file), "utf8").split("\n");
    return lines.flatMap((line, index) => (isTooLong(line) ? [`${file}:${index + 1}`] : []));
  });
}

/** @param {string} folder */
export function checkLineWidths(folder) {
  const places = longLinesIn(folder);
  if (places.length === 0) return;
  throw new Error(`These lines are over ${MOST_COLUMNS} columns:\n${places.join("\n")}`);
}
