// What a copy will make: the metadata of each node, worked out before anything is written.
import type { ZarrArray } from "../array/array.js";
import { product } from "../array/dtype.js";
import { chunkBytesOf, type Form, formOf, nominalSize } from "../array/form.js";
import { show, withContext, ZarrError } from "../base/errors.js";
import { loadCore } from "../engine/builds.js";
import type { Files } from "../engine/core-types.js";
import { arrayFiles, type CreateArrayOptions, groupFiles } from "../hierarchy/create.js";
import type { ZarrGroup } from "../hierarchy/group.js";
import type { Handle } from "../hierarchy/node.js";
import { type Snapshot, toSnapshot } from "../hierarchy/probe.js";
import { chunksOf, type Expression, namesOf, shapeOf } from "../view/expression.js";
import type { ZarrView } from "../view/view.js";
import { type Compiled, compile } from "../view/words.js";
import { checkShapes, type LayoutOptions, lengthsFor } from "./options.js";

/** Turns a block's elements, as they are read, into the target's. */
export type Convert = (
  elements: Uint8Array | Uint8Array[],
  into: Uint8Array,
) => Uint8Array | Uint8Array[];

/** The elements that go into one array. */
export interface Feed {
  shape: number[];
  view: Compiled;
  convert?: Convert;
  /** Set if the stored objects can be copied as they are: where the view starts in its array. */
  verbatim?: number[];
  /** Set if its store only passes on what it reads from disk. */
  isOnDisk?: boolean;
}

export interface ArrayBlueprint {
  /** Below the target. Empty for the target itself. */
  path: string;
  feed: Feed;
  node: Snapshot;
  /** Only its metadata is written. */
  isEmpty?: boolean;
}

export interface Blueprint {
  /** Parents first. */
  groups: { path: string; node: Snapshot }[];
  arrays: ArrayBlueprint[];
  consolidate: boolean;
}

export const storedForm = ({ folder, snapshot }: Pick<Handle, "folder" | "snapshot">): Form =>
  formOf(folder, snapshot.info, undefined, false);

export const targetForm = (node: Snapshot): Form => formOf(undefined, node.info, undefined, false);

export const toNode = (files: Files): Snapshot => toSnapshot(undefined, files, -1) as Snapshot;

/** Where a view starts in its array, if it is no more than a box of it. */
async function originOf(view: Expression): Promise<number[] | undefined> {
  if (view.op === "later") return originOf(await view.load());
  if (view.op === "array") return view.axes.map(() => 0);
  const beneath = view.op === "select" ? await originOf(view.of) : undefined;
  if (view.op !== "select" || !beneath) return undefined;
  const starts = view.choices.flatMap((choice) =>
    "step" in choice && choice.step === 1 ? choice.start : [],
  );
  return starts.length === beneath.length
    ? starts.map((start, axis) => start + beneath[axis])
    : undefined;
}

/** The view's own, unless they are far smaller or larger than any that the source's author chose. */
async function sensibleChunks(expression: Expression, source: Form): Promise<number[]> {
  const [shape, chunks, { dtype }] = [shapeOf(expression), chunksOf(expression), source];
  const [bytes, usual] = [product(chunks) * nominalSize(source), chunkBytesOf(source)];
  if (shape.includes(0))
    return chunks.map((length, axis) => (shape[axis] ? length : (source.chunks[axis] ?? length)));
  const areTiny = bytes < Math.min(usual / 8, 4096) && product(shape) > 1000 * product(chunks);
  if (!areTiny && bytes <= Math.max(usual, 64 << 20)) return chunks;
  return targetForm(toNode(await arrayFiles({ shape, dtype, zarrFormat: dtype.fields ? 2 : 3 })))
    .chunks;
}

const ENCODING = [
  "dtype",
  "fillValue",
  "compressor",
  "filters",
  "codecs",
  "order",
  "separator",
] as const;

/** `options.attrs` are all the attributes. What else they leave out follows from the view and its first array. */
export async function arrayBlueprint(
  path: string,
  expression: Expression,
  options: LayoutOptions & Pick<Partial<CreateArrayOptions>, "dtype">,
  convert?: Convert,
): Promise<ArrayBlueprint> {
  const [core, view, shape] = [
    await loadCore("write"),
    await compile(expression, options.signal),
    shapeOf(expression),
  ];
  const [{ handle, shape: sourceShape }] = view.leaves;
  const source = storedForm(handle);
  const { zarrFormat = handle.snapshot.info.format } = options;
  const objects = source.shards ?? source.chunks;
  const origin = source.regular ? await originOf(expression) : undefined;
  const isAligned = origin?.every((start, axis) => {
    const end = start + shape[axis];
    return start % objects[axis] === 0 && (end % objects[axis] === 0 || end === sourceShape[axis]);
  });

  const usual = isAligned ? source.chunks : await sensibleChunks(expression, source);
  let chunks = lengthsFor(options.chunks, expression.axes, usual, path);
  let shards = lengthsFor(options.shards, expression.axes, chunks ?? usual, path);
  if (!chunks && options.shards === undefined && !options.codecs && isAligned && zarrFormat === 3)
    shards = source.shards ?? undefined;
  if (!shards || usual.every((length, axis) => (shards as number[])[axis] % length === 0))
    chunks ??= usual;
  const names = namesOf(expression);
  const isNamed =
    zarrFormat === 2 ? names.every((name) => name !== null) : names.some((name) => name !== null);
  const { dimensionNames = isNamed && (names.length > 0 || source.dimensionNames) ? names : null } =
    options;

  const isTwin =
    isAligned &&
    !convert &&
    !options.writeEmptyChunks &&
    `${[zarrFormat, chunks, shards]}` ===
      `${[handle.snapshot.info.format, source.chunks, source.shards]}` &&
    ENCODING.every((key) => options[key] === undefined);
  const files = await arrayFiles(
    { ...options, shape, chunks, shards, zarrFormat, dimensionNames },
    handle.snapshot,
    isTwin,
  );
  const isSame = isAligned && !convert && !options.writeEmptyChunks;
  const verbatim =
    isSame && core.call((wasm) => wasm.sameEncoding(handle.snapshot.files, files))
      ? origin
      : undefined;
  return { path, feed: { shape, view, convert, verbatim }, node: toNode(files) };
}

type Copyable = ZarrArray | ZarrView | ZarrGroup;

async function descend(
  node: ZarrGroup,
  prefix: string,
  signal?: AbortSignal,
): Promise<[string, ZarrArray | ZarrGroup][]> {
  const found: [string, ZarrArray | ZarrGroup][] = [];
  for (const { name } of await node.members({ signal })) {
    const member = await node.open(name, { signal });
    found.push([prefix + name, member]);
    if (member.kind === "group")
      for (const entry of await descend(member, `${prefix}${name}/`, signal)) found.push(entry);
  }
  return found;
}

export async function blueprintOf(source: Copyable, given: LayoutOptions): Promise<Blueprint> {
  const { shape, dtype, ...options } = given as LayoutOptions & {
    shape?: unknown;
    dtype?: unknown;
  };
  const nodes: [string, Copyable][] = [
    ["", source],
    ...(source.kind === "group" ? await descend(source, "", given.signal) : []),
  ];
  const arrays = nodes.flatMap(([path, node]) =>
    node.kind === "group"
      ? []
      : [{ path, node, ...(node.kind === "array" ? node.view() : node).expression }],
  );
  checkShapes(options, arrays);
  const typeOf = async (type: unknown): Promise<string> =>
    JSON.stringify(
      targetForm(toNode(await arrayFiles({ shape: [], dtype: type as string }))).dtype,
    );
  const keeps =
    source.kind !== "group" &&
    `${shape ?? source.shape}` === `${source.shape}` &&
    (dtype === undefined || (await typeOf(dtype)) === (await typeOf(source.dtype)));
  if (!keeps && (shape ?? dtype) !== undefined)
    throw new ZarrError(
      "INVALID_VALUE",
      `a copy keeps its shape and dtype, so it cannot have ${show(dtype ?? shape)}`,
    );

  const zarrFormat =
    options.zarrFormat ?? (source.kind === "group" ? source.zarrFormat : undefined);
  const attrsOf = (path: string, node: Copyable) =>
    path ? node.attrs : { ...node.attrs, ...options.attrs };
  const blueprint: Blueprint = { groups: [], arrays: [], consolidate: false };
  for (const [path, node] of nodes) {
    if (node.kind !== "group") continue;
    const files = await groupFiles(
      { zarrFormat, attrs: attrsOf(path, node) },
      node.handle.snapshot,
    );
    blueprint.groups.push({ path, node: toNode(files) });
    blueprint.consolidate ||=
      !path &&
      (node.handle.snapshot.copied || node.handle.snapshot.info.consolidated !== undefined);
  }
  for (const { path, node, ...expression } of arrays) {
    const array = arrayBlueprint(path, expression, {
      ...options,
      zarrFormat,
      attrs: attrsOf(path, node),
    });
    blueprint.arrays.push(
      await array.catch((error) => Promise.reject(path ? withContext(path, error) : error)),
    );
  }
  return blueprint;
}
