// Saving a dataset as a new group.
import { hasCode, refuse, show, unlessCode, ZarrError } from "../../base/errors.js";
import { sameItems } from "../../base/shape.js";
import type { ArrayBlueprint } from "../../copy/array-blueprint.js";
import { type Blueprint, reportWarnings } from "../../copy/blueprint.js";
import { checkChunkShapes, partialListWarnings } from "../../copy/options.js";
import { runCopy } from "../../copy/run.js";
import { type OpenNode, standalone } from "../../ops/hierarchy/group.js";
import { newGroupMetadata } from "../../ops/hierarchy/new-metadata.js";
import { type Location, splitPath } from "../../storage/location.js";
import { findNode } from "../../storage/probe.js";
import { type DatasetData, dimsOf, type Variables } from "../dataset-data.js";
import { gatheredVariables } from "../gathering.js";
import { encodeVariable } from "./encoding.js";
import type { SaveSettings } from "./options.js";

/**
 * Gives each data variable the attribute `coordinates`, which lists those that apply to it and are
 * not dimensions. Those that apply to none are returned, for the group to list.
 */
export function withCoordinatesListed(given: Variables): {
  variables: Variables;
  unlisted: string[];
} {
  const auxiliary = [...given]
    .filter(([name, variable]) => variable.isCoord && !dimsOf(variable).includes(name))
    .map(([name, variable]) => ({ name, dims: dimsOf(variable) }))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  const spaced = auxiliary.find(({ name }) => /\s/.test(name));
  if (spaced) {
    refuse(
      `the coordinate ${show(spaced.name)} cannot be saved, as CF separates names with spaces`,
    );
  }

  const variables = new Map(given);
  const unlisted = new Set(auxiliary.map(({ name }) => name));
  for (const [owner, variable] of given) {
    if (variable.isCoord) continue;
    const ownDims = dimsOf(variable);
    const applying = auxiliary.filter(({ dims }) => dims.every((dim) => ownDims.includes(dim)));
    if (applying.length === 0) continue;
    for (const { name } of applying) unlisted.delete(name);
    const coordinates = applying.map(({ name }) => name).join(" ");
    variables.set(owner, { ...variable, attrs: { ...variable.attrs, coordinates } });
  }
  return { variables, unlisted: [...unlisted] };
}

/** The arrays that the variables become, in their order. */
export async function encodeVariables(
  variables: Variables,
  settings: SaveSettings & { zarrFormat: 2 | 3 },
): Promise<ArrayBlueprint[]> {
  const {
    zarrFormat,
    chunks,
    appendDim,
    metadataOnly = false,
    writeEmptyChunks,
    signal,
  } = settings;
  const encodings = new Map(Object.entries(settings.encoding ?? {}));
  for (const name of variables.keys()) {
    if (!sameItems(splitPath(name), [name])) refuse(`${show(name)} cannot name a stored variable`);
  }
  for (const name of encodings.keys()) {
    if (!variables.has(name)) {
      refuse(`encoding names ${show(name)}, which is not among the variables to store`);
    }
  }
  const axesByPath = Array.from(variables, ([path, { expression }]) => ({
    path,
    axes: expression.axes,
  }));
  checkChunkShapes({ chunks }, axesByPath);
  const warnings = partialListWarnings({ chunks }, axesByPath);
  reportWarnings({ arrays: [], warnings }, settings);

  const common = { zarrFormat, chunks, appendDim, writeEmptyChunks, signal };
  const arrays: ArrayBlueprint[] = [];
  for (const [name, variable] of variables) {
    const encoding = encodings.get(name) ?? {};
    const isMetadataOnly = metadataOnly && !variable.isCoord;
    arrays.push(await encodeVariable(name, variable, { ...common, encoding, isMetadataOnly }));
  }
  return arrays;
}

/** A copy's own refusal knows only of `overwrite`, which would delete the dataset that is there. */
async function withSaferAdvice(error: unknown, target: Location, signal?: AbortSignal) {
  if (!hasCode(error, "ALREADY_EXISTS")) return error;
  const finding = findNode(target, { signal, consolidated: false });
  const found = await unlessCode(finding, "INVALID_METADATA", "UNSUPPORTED");
  if (found?.kind !== "group") return error;
  return new ZarrError(
    "ALREADY_EXISTS",
    `${target.label()} already holds a group; pass { mode: "add" } to put new variables into it, ` +
      "{ appendDim } to lengthen it, or { overwrite: true } to delete all that it holds",
  );
}

/** The group that the dataset becomes. */
export async function newDatasetBlueprint(
  data: DatasetData,
  settings: SaveSettings,
): Promise<Blueprint> {
  const { zarrFormat = 3 } = settings;
  const { variables, unlisted } = withCoordinatesListed(gatheredVariables(data));
  const arrays = await encodeVariables(variables, { ...settings, zarrFormat });
  const attrs =
    unlisted.length > 0 ? { ...data.attrs, coordinates: unlisted.join(" ") } : data.attrs;
  const root = { path: "", metadata: newGroupMetadata({ zarrFormat, attrs }, data.origin) };
  return { groups: [root], arrays, isConsolidated: true };
}

export async function saveAsNew(
  data: DatasetData,
  target: Location,
  settings: SaveSettings,
): Promise<OpenNode> {
  const { overwrite, signal } = settings;
  const blueprint = await newDatasetBlueprint(data, settings);
  try {
    const metadata = await runCopy({ target, blueprint }, settings);
    return standalone({ location: target, metadata, options: {} });
  } catch (error) {
    throw overwrite ? error : await withSaferAdvice(error, target, signal);
  }
}
