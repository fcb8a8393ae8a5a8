import { abortableWrite } from "../../base/abort.js";
import type { OpenNode } from "../../ops/hierarchy/group.js";
import type { Location } from "../../storage/location.js";
import type { DatasetData } from "../dataset-data.js";
import { saveAppending } from "./append.js";
import { saveAsNew } from "./create.js";
import { currentData } from "./current-data.js";
import { modeOf, type SaveSettings } from "./options.js";
import { saveToRegion } from "./region.js";

const SAVERS = { create: saveAsNew, region: saveToRegion, appendDim: saveAppending };

/** Writes a dataset as xarray would, and returns its group. It needs the full build. */
export function save(
  data: DatasetData,
  target: Location,
  settings: SaveSettings,
): Promise<OpenNode> {
  const write = SAVERS[modeOf(settings) ?? "create"];
  const saving = currentData(data, settings.signal).then((current) =>
    write(current, target, settings),
  );
  return abortableWrite(saving, settings.signal);
}
