// Builds a pyramid. It is a copy, whose blueprint the convention gives.
import type { Blueprint } from "../../copy/blueprint.js";
import type { RunSettings } from "../../copy/options.js";
import { runCopy } from "../../copy/run.js";
import type { DatasetData } from "../../dataset/dataset-data.js";
import { nodeOptions, type OpenNode, standalone } from "../../ops/hierarchy/group.js";
import type { Location } from "../../storage/location.js";
import type { NodeOptions } from "../../storage/node.js";
import { geozarrBlueprint } from "./geozarr.js";
import { labelledImageAt, labelOptions, listLabel } from "./labels.js";
import { type ImageSource, omeBlueprint } from "./ome.js";
import type { PyramidOptions } from "./options.js";

export type PyramidRequest =
  | { convention: "ome"; source: ImageSource; options: PyramidOptions }
  | { convention: "geozarr"; data: DatasetData; options: PyramidOptions };

export async function buildPyramid(
  request: PyramidRequest,
  target: Location,
  settings: RunSettings & NodeOptions,
): Promise<OpenNode> {
  const { options } = request;
  const { signal } = options;
  const keptOptions = nodeOptions(settings);
  const run = async (blueprint: Blueprint): Promise<OpenNode> => {
    const metadata = await runCopy({ target, blueprint }, settings);
    return standalone({ location: target, metadata, options: keptOptions });
  };
  if (request.convention === "geozarr") {
    return run(await geozarrBlueprint(request.data, target, options));
  }

  const { source } = request;
  const image = await labelledImageAt(target, signal);
  const omeOptions = image ? labelOptions(source, image, options) : options;
  const built = await run(await omeBlueprint(source, target, omeOptions));
  if (image) await listLabel(target, { zarrFormat: built.metadata.format, signal });
  return built;
}
