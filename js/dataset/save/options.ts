import { show, ZarrError } from "../../base/errors.js";
import type { RunOptions, WithTempOpened } from "../../copy/options.js";
import type { Slice } from "../../model/selection.js";
import type { Encoding } from "./encoding.js";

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
  writeEmptyChunks?: boolean;
}

export type SaveSettings = WithTempOpened<SaveOptions>;

/** How a save writes into a dataset that exists. It is named after the option that asks for it. */
export type UpdateMode = "region" | "appendDim";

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
const CREATING_OPTIONS = ["overwrite", "encoding", "chunks", "metadataOnly", "resume", "keepTemp"];

/**
 * Undefined if the save makes a new dataset. Throws at an option that does not go with the mode.
 */
export function modeOf(options: SaveSettings): UpdateMode | undefined {
  const mode = (["region", "appendDim"] as const).find((name) => options[name] !== undefined);
  const allowed = [...COMMON_OPTIONS, ...(mode ? [mode] : CREATING_OPTIONS)];
  for (const [name, value] of Object.entries(options)) {
    const asksForNothing =
      value === undefined || (value === false && CREATING_OPTIONS.includes(name));
    if (asksForNothing || allowed.includes(name)) continue;
    const together = mode ? ` together with ${mode}` : "";
    throw new ZarrError("INVALID_VALUE", `save has no option ${show(name)}${together}`);
  }
  return mode;
}
