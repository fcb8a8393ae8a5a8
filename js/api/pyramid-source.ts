// Turns whatever a user gives `pyramid` into a request to build one. This file only tells the
// public classes apart and calls their methods. The rules are in js/multiscale/build.
import type { PyramidRequest } from "../multiscale/build/build.js";
import type { PyramidOptions } from "../multiscale/build/options.js";
import type { Attributes } from "../storage/node.js";
import type { Source } from "../stores/source.js";
import { ZarrArray } from "./array.js";
import { concat } from "./concat.js";
import { Dataset } from "./dataset.js";
import { ZarrGroup } from "./group.js";
import { loadPyramids } from "./lazy.js";
import { Multiscale, openMultiscale } from "./multiscale.js";
import { open } from "./open.js";
import { dataset, openDataset } from "./open-dataset.js";
import { Variable } from "./variable.js";
import { ZarrView } from "./view.js";

/** A dataset's data variables become the channels of one OME-Zarr image. */
async function omeFromDataset(source: Dataset, options: PyramidOptions): Promise<PyramidRequest> {
  const { chooseChannels } = await loadPyramids();
  const { names, warnings } = chooseChannels(source.datasetData);
  const variables = names.map((name) => source.variable(name));
  const request = await (variables.length === 1
    ? fromVariable(variables[0], options)
    : fromVariable(concat(variables, "c"), { ...options, channels: options.channels ?? names }));
  return { ...request, warnings };
}

async function geozarrFromDataset(
  source: Dataset,
  options: PyramidOptions,
): Promise<PyramidRequest> {
  const { coordinatesFromSpacing } = await loadPyramids();
  let placed = source;
  for (const [dim, positions] of coordinatesFromSpacing(source.datasetData, options)) {
    placed = placed.assignCoords({ [dim]: positions });
  }
  return { convention: "geozarr", data: placed.datasetData, options };
}

async function fromVariable(variable: Variable, options: PyramidOptions): Promise<PyramidRequest> {
  const { name, enclosingData } = variable;
  const { withCompanions } = await loadPyramids();
  const data = withCompanions(enclosingData, name);
  if (options.convention === "geozarr") return geozarrFromDataset(new Dataset(data), options);
  return { convention: "ome", source: { name, data }, options };
}

/** `attrs` are for GeoZarr, where they become the attributes of the array's dataset. */
async function fromArray(
  array: ZarrArray | ZarrView,
  options: PyramidOptions,
  attrs?: Attributes,
): Promise<PyramidRequest> {
  const { currentArray, currentView, axisNamesFor, variableNameFor } = await loadPyramids();
  const { convention, signal } = options;
  if (convention === "ome") {
    const isWhole = array instanceof ZarrArray;
    const reading = isWhole
      ? currentArray(array.node, signal)
      : currentView(array.expression, signal);
    return { convention, source: await reading, options };
  }
  const ownName = array instanceof ZarrArray ? array.node.location.segments.at(-1) : undefined;
  const name = variableNameFor(ownName);
  const dims = axisNamesFor(array.view().expression, options);
  const source = dataset({ variables: { [name]: { dims, data: array } }, attrs });
  return geozarrFromDataset(source, { ...options, axes: undefined });
}

/** A new pyramid of an image starts from its finest level, and keeps what is known of that. */
async function fromImage(image: Multiscale, options: PyramidOptions): Promise<PyramidRequest> {
  const { leftOutOf, mapAttributesOf, optionsForRebuild } = await loadPyramids();
  const { imageData } = image;
  const [{ path, array }] = image.levels;
  const attrs = mapAttributesOf(imageData);
  if (image.variables.length === 0) {
    const ownOptions = optionsForRebuild(imageData, options);
    return { ...(await fromArray(array, ownOptions, attrs)), warnings: leftOutOf(imageData, []) };
  }
  const { datasetData } = await openDataset(image.group, { path, signal: options.signal });
  const level = new Dataset({ ...datasetData, attrs: { ...attrs, ...datasetData.attrs } });
  const { chosenVariable } = imageData;
  const request = await toPyramidRequest(
    chosenVariable ? level.variable(chosenVariable) : level,
    options,
  );
  const warnings = [...leftOutOf(imageData, level.variableNames), ...(request.warnings ?? [])];
  return { ...request, warnings };
}

export async function toPyramidRequest(
  source: unknown,
  options: PyramidOptions,
): Promise<PyramidRequest> {
  const { checkOptions, describesImage } = await loadPyramids();
  checkOptions(options);
  const { signal, convention } = options;
  if (source instanceof Multiscale) return fromImage(source, options);
  if (source instanceof Variable) return fromVariable(source, options);
  if (source instanceof ZarrArray || source instanceof ZarrView) return fromArray(source, options);
  if (source instanceof Dataset) {
    return convention === "ome"
      ? omeFromDataset(source, options)
      : geozarrFromDataset(source, options);
  }
  if (source instanceof ZarrGroup) {
    const opener = describesImage(source.attrs) ? openMultiscale : openDataset;
    return toPyramidRequest(await opener(source, { signal }), options);
  }
  return toPyramidRequest(await open(source as Source, { signal }), options);
}
