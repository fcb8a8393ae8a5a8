import { refuse, show } from "../../base/errors.js";
import type { RunOptions, WithTempOpened } from "../../copy/options.js";
import type { Slice } from "../../model/selection.js";
import type { Encoding } from "./encoding.js";

export type IfExists = "error" | "skip" | "replace";

export interface SaveOptions extends RunOptions {
  path?: string;
  /** The default is 3. */
  zarrFormat?: 2 | 3;
  overwrite?: boolean;
  /** By variable. */
  encoding?: Record<string, Encoding>;
  /** Chunk lengths by dimension, for the variables whose `encoding` has none. */
  chunks?: Record<string, number>;
  /** Writes the coordinates, and lays out the data variables for `region` to fill. */
  metadataOnly?: boolean;
  /** Writes into a saved dataset, at these positions. `"auto"` finds them from the coordinates. */
  region?: "auto" | Record<string, Partial<Slice> | "auto" | null>;
  /** Adds to the end of a saved dataset. */
  appendDim?: string;
  /**
   * Makes an append safe to repeat, by saying what to do with labels that are stored already. The
   * dataset is made if there is none, and only then do `encoding` and `chunks` apply.
   */
  ifExists?: IfExists;
  /** Puts new variables into a saved dataset, once their coordinates have proved to be its own. */
  mode?: "add";
  writeEmptyChunks?: boolean;
}

export type SaveSettings = WithTempOpened<SaveOptions>;

/** How a save writes. Each but the first is named after the option that asks for it. */
export type SaveMode = "create" | "add" | "region" | "appendDim" | "ifExists";

const COMMON_OPTIONS = [
  "path",
  "zarrFormat",
  "writeEmptyChunks",
  "maxMem",
  "temp",
  "signal",
  "onProgress",
  "onWarning",
];
const NEW_ARRAY_OPTIONS = ["encoding", "chunks", "metadataOnly", "resume", "keepTemp"];
const CREATING_OPTIONS = ["overwrite", ...NEW_ARRAY_OPTIONS];
const OPTIONS_BY_MODE: Record<SaveMode, string[]> = {
  create: CREATING_OPTIONS,
  add: ["mode", ...NEW_ARRAY_OPTIONS],
  region: ["region"],
  appendDim: ["appendDim"],
  // The last two are for when it makes the dataset.
  ifExists: ["ifExists", "appendDim", "encoding", "chunks"],
};
const IF_EXISTS = ["error", "skip", "replace"];

function requestedMode({ mode, region, appendDim, ifExists }: SaveSettings): SaveMode {
  if (mode !== undefined) {
    return mode === "add" ? mode : refuse(`the only mode of save is "add", not ${show(mode)}`);
  }
  if (region !== undefined) return "region";
  if (ifExists === undefined) return appendDim === undefined ? "create" : "appendDim";
  if (!IF_EXISTS.includes(ifExists)) {
    refuse(`ifExists must be one of ${show(IF_EXISTS)}, not ${show(ifExists)}`);
  }
  return appendDim === undefined ? refuse("ifExists needs appendDim") : "ifExists";
}

/** Throws at an option that does not go with the mode. */
export function modeOf(options: SaveSettings): SaveMode {
  const mode = requestedMode(options);
  const allowed = [...COMMON_OPTIONS, ...OPTIONS_BY_MODE[mode]];
  for (const [name, value] of Object.entries(options)) {
    const asksForNothing =
      value === undefined || (value === false && CREATING_OPTIONS.includes(name));
    if (asksForNothing || allowed.includes(name)) continue;
    const together = mode === "create" ? "" : ` together with ${OPTIONS_BY_MODE[mode][0]}`;
    refuse(`save has no option ${show(name)}${together}`);
  }
  return mode;
}
