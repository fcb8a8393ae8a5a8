// From whatever a user gives `pyramid` to what its convention is built from.
import { refuse, show } from "../base/errors.js";
import type { PyramidRequest } from "../multiscale/build/build.js";
import type { PyramidOptions } from "../multiscale/build/options.js";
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
function channelsOf(source: Dataset, options: PyramidOptions): Promise<PyramidRequest> {
  const all = source.variableNames.map((name) => source.variable(name));
  const rank = Math.max(...all.map(({ dims }) => dims.length));
  const variables = all.filter(({ dims }) => dims.length === rank);
  if (variables.length === 0) refuse("the dataset has no data variable to make an image of");
  const names = variables.map(({ name }) => name);
  if (variables.length === 1) return fromVariable(variables[0], options);
  if (variables[0].dims.includes("c")) {
    refuse(`an image holds one variable with a dimension "c", but there are ${show(names)}`);
  }
  return fromVariable(concat(variables, "c"), { ...options, channels: options.channels ?? names });
}

async function fromVariable(variable: Variable, options: PyramidOptions): Promise<PyramidRequest> {
  const { name, enclosingData } = variable;
  const { withCompanions } = await loadPyramids();
  const data = withCompanions(enclosingData, name);
  const { convention } = options;
  if (convention === "geozarr") return { convention, data, options };
  return { convention, source: { name, data }, options };
}

async function fromArray(
  array: ZarrArray | ZarrView,
  options: PyramidOptions,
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
  const name = (array instanceof ZarrArray && array.node.location.segments.at(-1)) || "data";
  const dims = axisNamesFor(array.view().expression, options);
  const { datasetData } = dataset({ variables: { [name]: { dims, data: array } } });
  return { convention, data: datasetData, options: { ...options, axes: undefined } };
}

/** A new pyramid of an image starts from its finest level, and keeps what is known of that. */
async function fromImage(image: Multiscale, options: PyramidOptions): Promise<PyramidRequest> {
  const [{ path, array, scale, translation }] = image.levels;
  if (image.variables.length > 0) {
    return toPyramidSource(
      await openDataset(image.group, { path, signal: options.signal }),
      options,
    );
  }
  const channels =
    options.convention === "ome" && image.channels.length > 0 ? image.channels : undefined;
  return fromArray(array, {
    ...options,
    axes: options.axes ?? image.axes,
    scale: options.scale ?? scale,
    translation: options.translation ?? translation,
    channels: options.channels ?? channels,
  });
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
    if (convention === "ome") return channelsOf(source, options);
    return { convention, data: source.datasetData, options };
  }
  if (source instanceof ZarrGroup) {
    const opener = describesImage(source.attrs) ? openMultiscale : openDataset;
    return toPyramidSource(await opener(source, { signal }), options);
  }
  return toPyramidSource(await open(source as Source, { signal }), options);
}
