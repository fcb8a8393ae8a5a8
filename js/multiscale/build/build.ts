// Builds a pyramid. It is a copy, whose blueprint the convention gives.
import type { Blueprint } from "../../copy/blueprint.js";
import type { RunSettings } from "../../copy/options.js";
import { runCopy } from "../../copy/run.js";
import type { DatasetData } from "../../dataset/dataset-data.js";
import { nodeOptions, type OpenNode, standalone } from "../../ops/hierarchy/group.js";
import type { Location } from "../../storage/location.js";
import type { NodeOptions } from "../../storage/node.js";
import { geozarrBlueprint } from "./geozarr.js";
import { labelOptions, labelPlaceOf, listLabel } from "./labels.js";
import { type ImageSource, type OmeOptions, omeBlueprint } from "./ome.js";
import type { PyramidOptions } from "./options.js";

export type PyramidRequest = {
  /** They say what of the source the pyramid will lack. */
  warnings?: string[];
} & (
  | { convention: "ome"; source: ImageSource; options: OmeOptions }
  | { convention: "geozarr"; data: DatasetData; options: PyramidOptions }
);

export async function buildPyramid(
  request: PyramidRequest,
  target: Location,
  settings: RunSettings & NodeOptions,
): Promise<OpenNode> {
  const { options } = request;
  const { signal } = options;
  const keptOptions = nodeOptions(settings);
  const run = async (blueprint: Blueprint): Promise<OpenNode> => {
    const warnings = [...(request.warnings ?? []), ...(blueprint.warnings ?? [])];
    const metadata = await runCopy({ target, blueprint: { ...blueprint, warnings } }, settings);
    return standalone({ location: target, metadata, options: keptOptions });
  };
  if (request.convention === "geozarr") {
    return run(await geozarrBlueprint(request.data, target, options));
  }

  const { source } = request;
  const place = await labelPlaceOf(target, signal);
  const omeOptions = place ? labelOptions(source, place, options) : options;
  const built = await run(await omeBlueprint(source, target, omeOptions));
  if (place) await listLabel(place, signal);
  return built;
}
