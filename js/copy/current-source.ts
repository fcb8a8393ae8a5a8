// A copy works from what is stored when it starts, however old the handle that it is given.
import { sameBytes } from "../base/bytes.js";
import { forEachConcurrent } from "../base/concurrent.js";
import { hasCode, messageOf, ZarrError } from "../base/errors.js";
import { wholeBox } from "../base/shape.js";
import { modelOf } from "../model/array-model.js";
import { compile } from "../model/compile.js";
import { arrayExpression, type Expression, shapeOf } from "../model/expression.js";
import { checkSameArray, checkSameMeaning } from "../ops/current-array.js";
import { planBox } from "../ops/evaluation.js";
import { readAppendMark } from "../ops/hierarchy/append-mark.js";
import { currentCatalogue, type OpenNode, standalone } from "../ops/hierarchy/group.js";
import { sightArray, storedNow } from "../ops/source-check.js";
import type { Location } from "../storage/location.js";
import { fileNamed, type NodeMetadata, parseMetadata, type StoredNode } from "../storage/node.js";
import type { CopiedView } from "./blueprint.js";

export interface RefreshOptions {
  /** Whether the caller has taken the arrays' scales, masks and units, which must then stay. */
  keepsMeaning: boolean;
  signal?: AbortSignal;
}

/** Rebuilds expressions on their arrays as they are now. It reads each array's metadata once. */
export class Refresher {
  readonly #currentByMetadata = new Map<NodeMetadata, Promise<StoredNode>>();
  /** One expression may lie beneath another many times over. */
  readonly #rebuilt = new Map<Expression, Promise<Expression>>();
  #hasShrunkArray = false;

  constructor(private readonly options: RefreshOptions) {}

  async #array(known: StoredNode): Promise<StoredNode> {
    const { keepsMeaning, signal } = this.options;
    const reading = this.#currentByMetadata.get(known.metadata) ?? sightArray(known, signal);
    this.#currentByMetadata.set(known.metadata, reading);
    const current = await reading;
    checkSameArray(known, current);
    if (keepsMeaning) checkSameMeaning(known, current);
    return current;
  }

  #rebuild(expression: Expression): Promise<Expression> {
    const rebuilding = this.#rebuilt.get(expression) ?? this.#rebuildOnce(expression);
    this.#rebuilt.set(expression, rebuilding);
    return rebuilding;
  }

  async #rebuildOnce(expression: Expression): Promise<Expression> {
    const { signal } = this.options;
    // Yielding keeps the stack short, however deep the expression is.
    await undefined;
    switch (expression.op) {
      case "array": {
        const node = await this.#array(expression.node);
        const unitsFrom = expression.unitsFrom && (await this.#array(expression.unitsFrom));
        const { shape } = modelOf(node);
        this.#hasShrunkArray ||= shapeOf(expression).some((length, axis) => shape[axis] < length);
        return { ...expression, node, unitsFrom };
      }
      case "lazy": {
        const { derived } = expression;
        const from: Expression[] = [];
        for (const input of derived?.from ?? []) from.push(await this.#rebuild(input));
        const loading = derived ? derived.make(from, signal) : expression.load(signal);
        const loaded = await this.#rebuild(await loading);
        return { op: "lazy", axes: expression.axes, load: async () => loaded };
      }
      case "checked":
        // A copy finds out before it writes anything.
        await expression.check(signal);
        return { ...(await this.#rebuild(expression.of)), axes: expression.axes };
      case "concat": {
        const parts = [...expression.parts];
        await forEachConcurrent(parts.keys(), { signal }, async (index) => {
          parts[index] = await this.#rebuild(parts[index]);
        });
        return { ...expression, parts };
      }
      default:
        return { ...expression, of: await this.#rebuild(expression.of) };
    }
  }

  /** It is NOT_FOUND if an array is gone, has become another, or has lost cells that are needed. */
  async refresh(expression: Expression): Promise<Expression> {
    const { signal } = this.options;
    const current = await this.#rebuild(expression);
    if (!this.#hasShrunkArray) return current;
    try {
      const box = wholeBox(shapeOf(current));
      const compiled = await compile(current, { signal });
      (await planBox(compiled, box, { widenFloats: false, signal })).close();
    } catch (error) {
      if (!hasCode(error, "INVALID_SELECTION")) throw error;
      throw new ZarrError("NOT_FOUND", `cells of the source are gone: ${messageOf(error)}`);
    }
    return current;
  }
}

function viewOf(expression: Expression, first: StoredNode): CopiedView {
  return { expression, dtype: modelOf(first).dtype, attrs: first.metadata.attrs };
}

/** The whole array, whatever its shape and type have become. */
export async function currentArray(known: StoredNode, signal?: AbortSignal): Promise<CopiedView> {
  const node = await sightArray(known, signal);
  return viewOf(arrayExpression(node), node);
}

/** The same cells, with the attributes that the first array has now. */
export async function currentView(known: Expression, signal?: AbortSignal): Promise<CopiedView> {
  const expression = await new Refresher({ keepsMeaning: false, signal }).refresh(known);
  const [first] = (await compile(expression, { signal })).sources;
  return viewOf(expression, first.node);
}

/** The metadata to copy a descendant by, or undefined if it has been deleted. */
async function currentDescendant(
  copy: StoredNode,
  signal: AbortSignal,
): Promise<NodeMetadata | undefined> {
  const { location } = copy;
  try {
    const { metadata } = await storedNow(copy, signal);
    if (metadata.layoutJson === copy.metadata.layoutJson) return metadata;
    // Until an append has ended, only the copies agree with each other.
    const isBeingAppendedTo = await readAppendMark(location.parent()?.location as Location, signal);
    return isBeingAppendedTo ? copy.metadata : metadata;
  } catch (error) {
    // Nothing is left out unless it is known to be gone.
    if (hasCode(error, "NOT_FOUND") && (await location.list({ signal }))?.length === 0) {
      return undefined;
    }
    throw error;
  }
}

function holdSameCopies(a: NodeMetadata, b: NodeMetadata): boolean {
  const name = a.format === 2 ? ".zmetadata" : "zarr.json";
  return sameBytes(fileNamed(a.files, name) ?? new Uint8Array(), fileNamed(b.files, name));
}

/** The group, with a catalogue in which each copy is replaced by the node's own metadata. */
export async function currentGroup(known: OpenNode, signal?: AbortSignal): Promise<OpenNode> {
  const own = await storedNow(known, signal);
  const { isConsolidatedCopy } = known.metadata;
  const group = { ...own, metadata: { ...own.metadata, isConsolidatedCopy } };
  const knownHolder = { ...known.catalogueHolder, options: known.options };
  const isOwnHolder = knownHolder.location.prefix === known.location.prefix;
  const holder = isOwnHolder ? own : await storedNow(knownHolder, signal);
  const catalogueHolder = { location: holder.location, metadata: holder.metadata };
  const catalogue = await currentCatalogue({ ...group, catalogueHolder }, signal);
  if (!catalogue) return standalone(group);

  const paths = catalogue.paths().filter((path) => path !== "");
  const found = new Map<string, NodeMetadata | undefined>();
  await forEachConcurrent(paths, { signal }, async (path, ownSignal) => {
    const location = group.location.child(path);
    const metadata = parseMetadata(catalogue.filesOf(path), { location });
    const copy = metadata && { location, metadata, options: { consolidated: false } };
    found.set(path, copy && (await currentDescendant(copy, ownSignal)));
  });
  // If a writer has committed meanwhile, what it left is both newer and of one moment.
  const latest = await storedNow(holder, signal);
  if (!holdSameCopies(holder.metadata, latest.metadata)) {
    return { ...group, catalogueHolder: { location: latest.location, metadata: latest.metadata } };
  }
  const consolidated = paths.flatMap(
    (path) => found.get(path)?.files.map((file) => ({ path, file })) ?? [],
  );
  const metadata = { ...latest.metadata, consolidated };
  return { ...group, catalogueHolder: { location: group.location, metadata } };
}
