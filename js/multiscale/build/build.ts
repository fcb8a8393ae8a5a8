// Builds a pyramid. It is a copy, whose blueprint the convention gives.
import type { CopiedView } from "../../copy/blueprint.js";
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

export interface PyramidRequest {
  /** For `"ome"` an array, or a variable among its coordinates. For `"geozarr"` a dataset. */
  source: CopiedView | { data: DatasetData; name?: string };
  options: PyramidOptions;
}

export async function buildPyramid(
  { source, options }: PyramidRequest,
  target: Location,
  settings: RunSettings & NodeOptions,
): Promise<OpenNode> {
  const { signal } = options;
  const keptOptions = nodeOptions(settings);
  const image = options.convention === "ome" ? await labelledImageAt(target, signal) : undefined;
  const imageSource = source as ImageSource;
  const blueprint =
    options.convention === "geozarr"
      ? await geozarrBlueprint((source as { data: DatasetData }).data, target, options)
      : await omeBlueprint(
          imageSource,
          target,
          image ? labelOptions(imageSource, image, options) : options,
        );
  const metadata = await runCopy({ target, blueprint }, settings);
  if (image) await listLabel(target, { zarrFormat: metadata.format, signal });
  return standalone({ location: target, metadata, options: keptOptions });
}
