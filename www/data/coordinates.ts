// Labels a variable's axes by its coordinates. One that cannot be read is reported.
import type * as zarr from "zarr-wasm";
import { formatCount } from "../text/format.js";
import { isLatitude, latitudeRises, measuresNorth, rises } from "./north.js";
import { Values } from "./values.js";
import { type Axis, textAttribute, unlabelledAxis, type Warning } from "./viewed-array.js";

/** Longer coordinates are not loaded. */
const MAX_LABELS = 2_000_000;
const LONGITUDE_NAME = /^lon(gitude)?$/i;

/** An axis whose labels are unknown. Its positions read `#3`, so that none passes for a label. */
function axisWithLostLabels(name: string, length: number): Axis {
  return { name, length, labelAt: (index) => `#${index}`, labelKind: "text" };
}

/** The dimension's own coordinate, else a latitude or longitude along it, else the only one. */
function labellingCoordinate(coordinates: zarr.Variable[], dim: string): zarr.Variable | undefined {
  const along = coordinates.filter(({ dims }) => dims.length === 1 && dims[0] === dim);
  const isGeographic = (own: zarr.Variable): boolean =>
    isLatitude(own) || LONGITUDE_NAME.test(own.name);
  const geographic = along.filter(isGeographic);
  const candidates = geographic.length > 0 ? geographic : along;
  const onlyCandidate = candidates.length === 1 ? candidates[0] : undefined;
  return along.find(({ name }) => name === dim) ?? onlyCandidate;
}

async function labelledAxis(coordinate: zarr.Variable, signal: AbortSignal): Promise<Axis> {
  const { name, attrs, dtype } = coordinate;
  const [length] = coordinate.shape;
  if (length > MAX_LABELS) {
    throw new Error(`The page loads at most ${formatCount(MAX_LABELS, "label")} for an axis.`);
  }
  const { numbers, textAt, kind } = await new Values(coordinate).read({ signal });
  const axis: Axis = { name, length, labelAt: textAt, labelKind: kind };
  if (kind === "text" || dtype.kind === "complex" || dtype.kind === "bool") return axis;
  axis.valueAt = (index) => numbers[index];
  if (kind === "time") return axis;
  const risesNorthward = measuresNorth(coordinate, numbers) ? rises(numbers) : undefined;
  return { ...axis, unit: textAttribute(attrs, "units"), risesNorthward };
}

/** The axes of one of a dataset's variables, and what went wrong in labelling them. */
export async function readAxes(
  dataset: zarr.Dataset,
  variable: zarr.Variable,
  signal: AbortSignal,
): Promise<{ axes: Axis[]; warnings: Warning[] }> {
  const failures = new Map<string, unknown>(Object.entries(dataset.omitted));
  const noteFailure = ({ name }: zarr.Variable, error: unknown): undefined => {
    signal.throwIfAborted();
    failures.set(name, error);
  };
  // A coordinate is itself plotted against its positions.
  const otherNames = variable.coordNames.filter((name) => name !== variable.name);
  const coordinates = otherNames.map((name) => variable.coord(name));

  const readLabels = async (dim: string, length: number): Promise<Axis> => {
    if (Object.hasOwn(dataset.omitted, dim)) return axisWithLostLabels(dim, length);
    const coordinate = labellingCoordinate(coordinates, dim);
    if (!coordinate) return unlabelledAxis(dim, length);
    const reading = labelledAxis(coordinate, signal);
    const labelled = await reading.catch((error) => noteFailure(coordinate, error));
    return labelled ?? axisWithLostLabels(dim, length);
  };
  const readAxis = async (dim: string, index: number): Promise<Axis> => {
    const axis = await readLabels(dim, variable.shape[index]);
    const latitude = coordinates.find((own) => isLatitude(own) && own.dims.includes(dim));
    if (axis.risesNorthward !== undefined || !latitude || axis.length === 0) return axis;
    const looking = latitudeRises(latitude, dim, signal);
    return {
      ...axis,
      risesNorthward: await looking.catch((error) => noteFailure(latitude, error)),
    };
  };

  const axes = await Promise.all(variable.dims.map(readAxis));
  const warnings = Array.from(failures, ([name, error]) => ({
    title: `“${name}” cannot be read, so labels may be missing, and north may not be up`,
    error,
  }));
  return { axes, warnings };
}
