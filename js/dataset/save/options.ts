import { refuse, show } from "../../base/errors.js";
import type { RunOptions, WithTempOpened } from "../../copy/options.js";
import type { Slice } from "../../model/selection.js";
import type { Encoding } from "./encoding.js";

/**
 * What an append does with a label that is stored already. `"error"` rejects and writes nothing,
 * `"skip"` keeps the stored values, and `"replace"` writes over them.
 */
export type IfExists = "error" | "skip" | "replace";

/** The options of `Dataset.save`. Give at most one of `region`, `appendDim` and `mode`. */
export interface SaveOptions extends RunOptions {
  /** The path of the dataset's group within the target. The default is the target itself. */
  path?: string;
  /** The version of the Zarr format to write. The default is 3. */
  zarrFormat?: 2 | 3;
  /** Whether to replace an array or a group that is at the target already. */
  overwrite?: boolean;
  /** How to store each variable, by the variable's name. */
  encoding?: Record<string, Encoding>;
  /** Chunk lengths by dimension name, for the variables whose `encoding` gives no chunks. */
  chunks?: Record<string, number>;
  /**
   * Writes the coordinates, but only the metadata of the data variables. Later saves with `region`
   * can then fill in the values, also in parallel.
   */
  metadataOnly?: boolean;
  /**
   * Writes into part of a dataset that is already saved. Give a slice of positions for each
   * dimension, or `"auto"` to find the positions from the coordinates.
   */
  region?: "auto" | Record<string, Partial<Slice> | "auto" | null>;
  /** Appends to a dataset that is already saved, at the end of this dimension. */
  appendDim?: string;
  /**
   * With `appendDim`, says what to do with labels that are stored already, which makes the append
   * safe to repeat. It also creates the dataset if there is none yet, and only then do `encoding`
   * and `chunks` apply.
   */
  ifExists?: IfExists;
  /**
   * `"add"` adds new variables to a dataset that is already saved. It first checks that the
   * coordinates equal the stored ones.
   */
  mode?: "add";
  /** Whether to store chunks that hold only the fill value. By default they are left out. */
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
