// From whatever a user gives `pyramid` to what its convention is built from.
import { refuse, show } from "../base/errors.js";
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

/** A dataset's data variables become the channels of one image. */
async function channelsOf(source: Dataset, options: PyramidOptions): Promise<PyramidRequest> {
  const { dataVariableNames } = await loadPyramids();
  const all = dataVariableNames(source.datasetData).map((name) => source.variable(name));
  const rank = Math.max(...all.map(({ dims }) => dims.length));
  const variables = all.filter(({ dims }) => dims.length === rank);
  if (variables.length === 0) refuse("the dataset has no data variable to make an image of");
  const names = variables.map(({ name }) => name);
  if (variables.length > 1 && variables[0].dims.includes("c")) {
    refuse(`an image holds one variable with a dimension "c", but there are ${show(names)}`);
  }
  const request = await (variables.length === 1
    ? fromVariable(variables[0], options)
    : fromVariable(concat(variables, "c"), { ...options, channels: options.channels ?? names }));
  const others = all.filter((variable) => !variables.includes(variable)).map(({ name }) => name);
  const warning = `${show(others)} are left out, as they have fewer dimensions than ${show(names)}`;
  return { ...request, warnings: others.length > 0 ? [warning] : [] };
}

/** A transform places only Y and X, so a scale along any other dimension becomes a coordinate. */
async function asMap(source: Dataset, options: PyramidOptions): Promise<PyramidRequest> {
  const { givenSpacing, mapDimsOf, PLACED_TWICE } = await loadPyramids();
  const { names, others } = mapDimsOf(source.datasetData, options);
  let placed = source;
  for (const dim of others) {
    const spacing = givenSpacing(dim, options, names);
    if (!spacing) continue;
    if (source.coordNames.includes(dim)) refuse(PLACED_TWICE);
    const positionAt = (_: unknown, index: number) => index * spacing.scale + spacing.translation;
    placed = placed.assignCoords({
      [dim]: Float64Array.from({ length: source.sizes[dim] }, positionAt),
    });
  }
  return { convention: "geozarr", data: placed.datasetData, options };
}

async function fromVariable(variable: Variable, options: PyramidOptions): Promise<PyramidRequest> {
  const { name, enclosingData } = variable;
  const { withCompanions } = await loadPyramids();
  const data = withCompanions(enclosingData, name);
  if (options.convention === "geozarr") return asMap(new Dataset(data), options);
  return { convention: "ome", source: { name, data }, options };
}

/** `attrs` are those that a map of it starts with. */
async function fromArray(
  array: ZarrArray | ZarrView,
  options: PyramidOptions,
  attrs?: Attributes,
): Promise<PyramidRequest> {
  const { currentArray, currentView, axisNamesFor } = await loadPyramids();
  const { convention, signal } = options;
  if (convention === "ome") {
    const isWhole = array instanceof ZarrArray;
    const reading = isWhole
      ? currentArray(array.node, signal)
      : currentView(array.expression, signal);
    return { convention, source: await reading, options };
  }
  const ownName = array instanceof ZarrArray ? array.node.location.segments.at(-1) : undefined;
  // A level is called by its number, which is no name for a variable.
  const name = ownName && !/^\d+$/.test(ownName) ? ownName : "data";
  const dims = axisNamesFor(array.view().expression, options);
  const source = dataset({ variables: { [name]: { dims, data: array } }, attrs });
  return asMap(source, { ...options, axes: undefined });
}

/** A new pyramid of an image starts from its finest level, and keeps what is known of that. */
async function fromImage(image: Multiscale, options: PyramidOptions): Promise<PyramidRequest> {
  const { leftOutOf, mapAttributesOf, optionsLike } = await loadPyramids();
  const { imageData } = image;
  const [{ path, array }] = image.levels;
  const attrs = mapAttributesOf(imageData);
  if (image.variables.length === 0) {
    const keepsTransform = options.convention === "geozarr" && "spatial:transform" in attrs;
    const ownOptions = keepsTransform ? options : optionsLike(imageData, options);
    return { ...(await fromArray(array, ownOptions, attrs)), warnings: leftOutOf(imageData, []) };
  }
  const { datasetData } = await openDataset(image.group, { path, signal: options.signal });
  const level = new Dataset({ ...datasetData, attrs: { ...attrs, ...datasetData.attrs } });
  const { chosenVariable } = imageData;
  const request = await toPyramidSource(
    chosenVariable ? level.variable(chosenVariable) : level,
    options,
  );
  const warnings = [...leftOutOf(imageData, level.variableNames), ...(request.warnings ?? [])];
  return { ...request, warnings };
}

export async function toPyramidSource(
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
    return convention === "ome" ? channelsOf(source, options) : asMap(source, options);
  }
  if (source instanceof ZarrGroup) {
    const opener = describesImage(source.attrs) ? openMultiscale : openDataset;
    return toPyramidSource(await opener(source, { signal }), options);
  }
  return toPyramidSource(await open(source as Source, { signal }), options);
}
