import { abortableWrite } from "../../base/abort.js";
import { hasCode, refuse, show, withContext } from "../../base/errors.js";
import type { Blueprint } from "../../copy/blueprint.js";
import type { OpenNode } from "../../ops/hierarchy/group.js";
import type { Location } from "../../storage/location.js";
import { findNode } from "../../storage/probe.js";
import type { DatasetData } from "../dataset-data.js";
import { saveAdding, withoutOwnMembers } from "./add.js";
import { checkCanAppend, saveAppending } from "./append.js";
import { newDatasetBlueprint, saveAsNew } from "./create.js";
import { currentData } from "./current-data.js";
import { modeOf, type SaveSettings } from "./options.js";
import { saveToRegion } from "./region.js";

/** Of two jobs that both find nothing there, one makes the dataset, and the other appends to it. */
async function saveAppendingOrNew(
  data: DatasetData,
  target: Location,
  settings: SaveSettings,
): Promise<OpenNode> {
  checkCanAppend(data, settings);
  const find = () => findNode(target, { signal: settings.signal, fresh: true });
  if (!(await find())) {
    try {
      return await saveAsNew(data, target, settings);
    } catch (error) {
      if (!hasCode(error, "ALREADY_EXISTS") || !(await find())) throw error;
    }
  }
  return saveAppending(data, target, settings);
}

const SAVERS = {
  create: saveAsNew,
  add: saveAdding,
  region: saveToRegion,
  appendDim: saveAppending,
  ifExists: saveAppendingOrNew,
};

export function checkNothingIsOmitted({ omitted = new Map() }: DatasetData): void {
  if (omitted.size === 0) return;
  const names = JSON.stringify([...omitted.keys()]);
  const [[name, reason]] = omitted;
  throw withContext(
    `the dataset left out ${names} when it was opened; to save the rest, drop them. ${show(name)}`,
    reason,
  );
}

/** What `save` would make, for a job to write. */
export async function datasetBlueprint(
  given: DatasetData,
  settings: SaveSettings,
): Promise<Blueprint> {
  if (modeOf(settings) !== "create") refuse("a job makes a new dataset, and cannot change one");
  checkNothingIsOmitted(given);
  return newDatasetBlueprint(await currentData(given, settings.signal), settings);
}

/** Writes a dataset as xarray would, and returns its group. It needs the full build. */
export function save(
  given: DatasetData,
  target: Location,
  settings: SaveSettings,
): Promise<OpenNode> {
  const mode = modeOf(settings);
  const data = mode === "add" ? withoutOwnMembers(given, target) : given;
  checkNothingIsOmitted(data);
  const saving = currentData(data, settings.signal).then((current) =>
    SAVERS[mode](current, target, settings),
  );
  return abortableWrite(saving, settings.signal);
}
