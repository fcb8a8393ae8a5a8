// The functions that make datasets.
import { show, ZarrError } from "../base/errors.js";
import { buildVariables } from "../dataset/build.js";
import type { OpenDatasetOptions } from "../dataset/open.js";
import type { Attributes } from "../storage/node.js";
import type { Source } from "../stores/source.js";
import { ZarrArray } from "./array.js";
import { Dataset } from "./dataset.js";
import { ZarrGroup } from "./group.js";
import { loadReading } from "./lazy.js";
import { LAZY_STEPS } from "./lazy-steps.js";
import { completeAppend, recovering } from "./recovering.js";
import { locateSource } from "./source.js";
import { type CoordinateLike, toSpec, type VariableLike } from "./variable-init.js";

/** The contents of a new dataset, as `dataset` takes them. */
export interface DatasetInit {
  /** The data variables, by name. */
  variables?: Record<string, VariableLike>;
  /** The coordinates, by name. A plain list of values labels the dimension of the same name. */
  coords?: Record<string, CoordinateLike>;
  /** The attributes of the dataset as a whole. */
  attrs?: Attributes;
}

/** Variables under any other key, such as xarray's `data_vars`, would be left out unnoticed. */
function checkVariablesAreFound({ variables, coords, attrs, ...others }: DatasetInit): void {
  const misplaced = Object.entries(others).find(([, value]) => value && typeof value === "object");
  if (variables !== undefined || !misplaced) return;
  throw new ZarrError(
    "INVALID_VALUE",
    `a dataset is made of variables, coords and attrs, not ${show(misplaced[0])}`,
  );
}

/**
 * Builds a dataset from values in memory, or from arrays, views and variables. `Date` objects
 * become a variable of times. Nothing is stored until you call `save`.
 *
 * @example
 * const ds = zarr.dataset({
 *   variables: { rain: { dims: ["time", "site"], data: new Float32Array(6) } },
 *   coords: { time: [new Date("2020-01-01"), new Date("2020-01-02")], site: ["a", "b", "c"] },
 * });
 */
export function dataset(init?: DatasetInit): Dataset {
  checkVariablesAreFound(init ?? {});
  const specs = [
    ...Object.entries(init?.coords ?? {}).map(([name, given]) =>
      toSpec(name, given, { isCoord: true }),
    ),
    ...Object.entries(init?.variables ?? {}).map(([name, given]) =>
      toSpec(name, given, { isCoord: false }),
    ),
  ];
  const variables = buildVariables(specs, { sizes: new Map(), steps: LAZY_STEPS });
  return new Dataset({ variables, stacks: new Map(), attrs: { ...init?.attrs } });
}

/**
 * Opens a group as a dataset, as xarray's `open_zarr` does. Only metadata is read.
 *
 * A group inside another inherits coordinates from the groups above it, as in xarray's `DataTree`.
 * If the source is an open array, the dataset has that one variable and its coordinates.
 *
 * @example
 * console.log(String(await zarr.openDataset("https://example.org/weather.zarr")));
 */
export async function openDataset(
  source: Source | ZarrGroup | ZarrArray,
  options?: OpenDatasetOptions,
): Promise<Dataset> {
  const reading = await loadReading();
  if (source instanceof ZarrArray) {
    return new Dataset(await reading.openArrayAsDataset(source.node, options ?? {}));
  }
  const isGroup = source instanceof ZarrGroup;
  const location = isGroup
    ? source.node.location.child(options?.path ?? "")
    : await locateSource(source, { path: options?.path ?? "", signal: options?.signal });
  const settings = { ...(isGroup && source.node.options), ...options };
  const open = () => reading.openDataset(location, settings);
  const recovery = { signal: options?.signal, isGroup: () => true };
  const data = await recovering(location, recovery, open);
  await completeAppend(location, options?.signal);
  return new Dataset(data);
}
