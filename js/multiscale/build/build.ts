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

export interface PreparedPyramid {
  blueprint: Blueprint;
  /** Call it once the pyramid is stored. It lists a label image in the image that it labels. */
  complete(signal: AbortSignal | undefined): Promise<void>;
}

export async function preparePyramid(
  request: PyramidRequest,
  target: Location,
): Promise<PreparedPyramid> {
  const { options } = request;
  const withWarnings = (blueprint: Blueprint): Blueprint => ({
    ...blueprint,
    warnings: [...(request.warnings ?? []), ...(blueprint.warnings ?? [])],
  });
  if (request.convention === "geozarr") {
    const blueprint = await geozarrBlueprint(request.data, target, options);
    return { blueprint: withWarnings(blueprint), async complete() {} };
  }

  const { source } = request;
  const place = await labelPlaceOf(target, options.signal);
  const omeOptions = place ? labelOptions(source, place, options) : options;
  return {
    blueprint: withWarnings(await omeBlueprint(source, target, omeOptions)),
    async complete(signal) {
      if (place) await listLabel(place, signal);
    },
  };
}

export async function buildPyramid(
  request: PyramidRequest,
  target: Location,
  settings: RunSettings & NodeOptions,
): Promise<OpenNode> {
  const keptOptions = nodeOptions(settings);
  const { blueprint, complete } = await preparePyramid(request, target);
  const metadata = await runCopy({ target, blueprint }, settings);
  await complete(settings.signal);
  return standalone({ location: target, metadata, options: keptOptions });
}
