// Saving a dataset as a new group.
import type { Slice } from "../array/selection.js";
import { abortableWrite } from "../base/abort.js";
import { show, withContext, ZarrError } from "../base/errors.js";
import { type Blueprint, toNode } from "../copy/blueprint.js";
import { checkShapes, type RunOptions } from "../copy/options.js";
import { runCopy } from "../copy/run.js";
import { groupFiles } from "../hierarchy/create.js";
import { ZarrGroup } from "../hierarchy/group.js";
import type { Folder } from "../stores/folder.js";
import { splitPath } from "../stores/folder.js";
import { type Source, toFolder } from "../stores/source.js";
import { only } from "./coding.js";
import { type Column, type Contents, dimsOf } from "./column.js";
import { type Encoding, encodeColumn } from "./encode.js";
import { gathered } from "./gathering.js";
import { appendTo, writeRegion } from "./update.js";

export interface SaveOptions extends RunOptions {
  path?: string;
  /** The default is 3. */
  zarrFormat?: 2 | 3;
  overwrite?: boolean;
  /** By variable. */
  encoding?: Record<string, Encoding>;
  /** Chunk lengths by dimension, for the variables whose `encoding` has none. */
  chunks?: Record<string, number>;
  /** Writes the coordinates, and lays out the data variables for `region` to fill. */
  metadataOnly?: boolean;
  /** Writes into a saved dataset, at these positions. `"auto"` finds them from the coordinates. */
  region?: "auto" | Record<string, Partial<Slice> | "auto" | null>;
  /** Adds to the end of a saved dataset. */
  appendDim?: string;
  writeEmptyChunks?: boolean;
}

const UPDATE_OPTIONS = [
  "path",
  "zarrFormat",
  "writeEmptyChunks",
  "maxMem",
  "temp",
  "signal",
  "onProgress",
];
const CREATE_OPTIONS = [
  ...UPDATE_OPTIONS,
  "overwrite",
  "encoding",
  "chunks",
  "metadataOnly",
  "resume",
  "keepTemp",
];

/** Each variable lists the coordinates that are not dimensions, and the group lists those that apply to none. */
function withCoordinates(columns: Map<string, Column>): [Map<string, Column>, string | undefined] {
  const auxiliary = [...columns]
    .filter(([name, column]) => column.isCoord && !dimsOf(column).includes(name))
    .sort(([a], [b]) => (a < b ? -1 : 1));
  const odd = auxiliary.find(([name]) => /\s/.test(name));
  if (odd)
    throw new ZarrError(
      "INVALID_VALUE",
      `the coordinate ${show(odd[0])} cannot be saved, as CF separates names with spaces`,
    );
  const unlisted = new Set(auxiliary.map(([name]) => name));
  const listing = Array.from(columns, ([name, column]): [string, Column] => {
    const applies = ([, coordinate]: [string, Column]): boolean =>
      dimsOf(coordinate).every((dim) => dimsOf(column).includes(dim));
    const names = column.isCoord ? [] : auxiliary.filter(applies).map(([own]) => own);
    for (const own of names) unlisted.delete(own);
    return [
      name,
      names.length > 0
        ? { ...column, attrs: { ...column.attrs, coordinates: names.join(" ") } }
        : column,
    ];
  });
  return [new Map(listing), [...unlisted].join(" ") || undefined];
}

async function create(
  contents: Contents,
  folder: Folder,
  options: SaveOptions,
): Promise<ZarrGroup> {
  const {
    zarrFormat = 3,
    encoding = {},
    chunks,
    metadataOnly = false,
    writeEmptyChunks,
    signal,
  } = options;
  const [columns, coordinates] = withCoordinates(gathered(contents));
  const odd = [...columns.keys()].find((name) => `${splitPath(name)}` !== name || !name);
  if (odd !== undefined)
    throw new ZarrError("INVALID_VALUE", `${show(odd)} cannot name a stored variable`);
  const unknown = Object.keys(encoding ?? {}).find((name) => !columns.has(name));
  if (unknown)
    throw new ZarrError(
      "INVALID_VALUE",
      `encoding names ${show(unknown)}, which is not in the dataset`,
    );
  checkShapes(
    { chunks },
    Array.from(columns, ([path, { expression }]) => ({ path, axes: expression.axes })),
  );

  const attrs = coordinates ? { ...contents.attrs, coordinates } : contents.attrs;
  const root = toNode(await groupFiles({ zarrFormat, attrs }, contents.origin));
  const blueprint: Blueprint = {
    groups: [{ path: "", node: root }],
    arrays: [],
    consolidate: true,
  };
  for (const [name, column] of columns) {
    const saving = {
      zarrFormat,
      chunks,
      isEmpty: metadataOnly && !column.isCoord,
      writeEmptyChunks,
      signal,
    };
    const own = encoding && Object.hasOwn(encoding, name) ? encoding[name] : undefined;
    const blame = (error: Error): Promise<never> =>
      Promise.reject(
        error.message?.startsWith("the variable")
          ? error
          : withContext(`the variable ${show(name)}`, error),
      );
    blueprint.arrays.push(await encodeColumn(name, column, own ?? {}, saving).catch(blame));
  }
  return new ZarrGroup({
    folder,
    snapshot: await runCopy(folder, blueprint, options, []),
    options: {},
  });
}

export function save(contents: Contents, target: Source, options: SaveOptions): Promise<ZarrGroup> {
  const [{ region, appendDim, signal }, folder] = [options, toFolder(target, options.path)];
  const mode = region !== undefined ? "region" : appendDim !== undefined ? "appendDim" : undefined;
  const others = only({ ...options }, mode ? [...UPDATE_OPTIONS, mode] : CREATE_OPTIONS, false);
  const [unknown] = Object.keys(others).filter(
    (name) => !(others[name] === false && CREATE_OPTIONS.includes(name)),
  );
  if (unknown)
    throw new ZarrError(
      "INVALID_VALUE",
      `save has no option ${show(unknown)}${mode ? ` together with ${mode}` : ""}`,
    );
  const write = mode === "region" ? writeRegion : mode ? appendTo : create;
  return abortableWrite(write(contents, folder, options), signal);
}
