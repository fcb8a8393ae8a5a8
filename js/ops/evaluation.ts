// Works out which chunks an expression needs, and where their elements go. Nothing is fetched.
import { type Box, wholeBox } from "../base/shape.js";
import { giveTurn, isTurnOver } from "../base/turns.js";
import { loadedPlugins } from "../core/codec-registry.js";
import {
  addSibling,
  type ChunkProjection,
  inPortions,
  type ObjectPlan,
  type Piece,
  runsOfPiece,
} from "../core/packed.js";
import { canInflate, loadDeflate, loadPlugins } from "../core/plugins.js";
import type { Runs } from "../core/runs.js";
import { SelectionPlan } from "../core/selection-plan.js";
import {
  type ArrayModel,
  type ElementLayout,
  elementLayoutOf,
  type Fields,
  modelOf,
} from "../model/array-model.js";
import { type CompiledExpression, compile, type Source } from "../model/compile.js";
import { type Expression, namesOf, shapeOf } from "../model/expression.js";
import { select } from "../model/index-maps.js";
import { toCoreSelection } from "../model/selection.js";
import type { StoredNode } from "../storage/node.js";
import { checkSameMeaning, latestArray } from "./current-array.js";

export interface ElementOptions {
  fields?: Fields;
  /** Whether floats of fewer than 32 bits become float32. */
  widenFloats: boolean;
  signal?: AbortSignal;
}

/** An array as one evaluation reads it. */
export interface OpenSource {
  node: StoredNode;
  model: ArrayModel;
  layout: ElementLayout;
}

export interface SourceRead extends OpenSource {
  objects: Iterable<ObjectPlan>;
  objectCount: number;
  /** What a view selects of it. A computed array works out no more than that. */
  pieces?: Piece[];
}

/** Places that no array has an element for, and the element that they get. */
export interface Hole {
  element: Uint8Array;
  runs: Runs[];
}

/** All that `evaluate` needs to fill a sink. It holds memory in the core until it is closed. */
export class Evaluation {
  readonly reads: SourceRead[] = [];
  readonly holes: Hole[] = [];
  readonly #plans: SelectionPlan[] = [];

  constructor(
    readonly shape: number[],
    /** That of the elements which the sink is given. */
    readonly layout: ElementLayout,
    /** Whether the selection had only integers. */
    readonly isScalar: boolean,
  ) {}

  addPlan({ node, model, layout }: OpenSource, plan: SelectionPlan, pieces?: Piece[]): void {
    this.#plans.push(plan);
    const { objectCount } = plan.summary;
    this.reads.push({ node, model, layout, objects: plan, objectCount, pieces });
  }

  close(): void {
    for (const plan of this.#plans) plan.close();
  }
}

/** The source's array as it is now, ready to be read. */
export async function openSource(
  { node: known, conversion, decodedBy = [] }: Pick<Source, "node" | "conversion" | "decodedBy">,
  { fields, widenFloats, signal }: ElementOptions,
): Promise<OpenSource> {
  const node = await latestArray(known, signal);
  for (const array of decodedBy) {
    checkSameMeaning(array, array === known ? node : await latestArray(array, signal));
  }
  const model = modelOf(node);
  if (model.pluginCodecs.some((name) => !loadedPlugins.has(name))) {
    await loadPlugins(model.pluginCodecs);
  }
  if (model.usesDeflate && !canInflate()) await loadDeflate();
  // Conversions compute on float32 and wider.
  const options = { fields, conversion, widenFloats: widenFloats || conversion !== undefined };
  return { node, model, layout: elementLayoutOf(node, options) };
}

/** Joins the plans of several pieces by key, so that each chunk is fetched and decoded once. */
async function mergedObjects(
  { layout }: OpenSource,
  pieces: Piece[],
  { shape, signal }: { shape: number[]; signal?: AbortSignal },
): Promise<ObjectPlan[]> {
  const byKey = new Map<string, { object: ObjectPlan; bySlot: Map<number, ChunkProjection> }>();
  const merge = (object: ObjectPlan): void => {
    const entry = byKey.get(object.key) ?? { object, bySlot: new Map() };
    byKey.set(object.key, entry);
    for (const projection of object.projections) {
      const first = entry.bySlot.get(projection.slot);
      if (first) addSibling(first, projection);
      else entry.bySlot.set(projection.slot, projection);
    }
  };
  for (const piece of pieces) {
    const plan = SelectionPlan.ofPiece(layout.coreArray, piece, shape);
    try {
      for (const object of plan) {
        for (const portion of inPortions(object)) {
          if (isTurnOver()) await giveTurn(signal);
          merge(portion);
        }
      }
    } finally {
      plan.close();
    }
  }
  return Array.from(byKey.values(), ({ object, bySlot }) => ({
    ...object,
    projections: [...bySlot.values()],
  }));
}

async function addPieces(
  evaluation: Evaluation,
  source: Source,
  pieces: Piece[],
  options: ElementOptions,
): Promise<void> {
  for (const check of source.checks ?? []) await check(options.signal);
  const opened = await openSource(source, options);
  const { coreArray } = opened.layout;
  if (source.hole) {
    const element = coreArray.presentElement(source.hole.element ?? opened.model.fill);
    evaluation.holes.push({ element, runs: pieces.map(runsOfPiece) });
  } else if (pieces.length === 1) {
    evaluation.addPlan(opened, SelectionPlan.ofPiece(coreArray, pieces[0], source.shape), pieces);
  } else {
    const objects = await mergedObjects(opened, pieces, {
      shape: source.shape,
      signal: options.signal,
    });
    evaluation.reads.push({ ...opened, objects, objectCount: objects.length, pieces });
  }
}

/** Plans a box of an expression that has been compiled. */
export async function planBox(
  { view, sources }: CompiledExpression,
  box: Box,
  options: ElementOptions & { isScalar?: boolean },
): Promise<Evaluation> {
  const { layout } = await openSource(sources[0], options);
  const piecesBySource = new Map<Source, Piece[]>();
  for (const piece of view.pieces(box)) {
    const source = sources[piece.sourceId];
    const pieces = piecesBySource.get(source) ?? [];
    pieces.push(piece);
    piecesBySource.set(source, pieces);
  }
  const evaluation = new Evaluation(box.shape, layout, options.isScalar ?? false);
  try {
    for (const [source, pieces] of piecesBySource) {
      if (isTurnOver()) await giveTurn(options.signal);
      await addPieces(evaluation, source, pieces, options);
    }
    return evaluation;
  } catch (error) {
    evaluation.close();
    throw error;
  }
}

/** Plans a user's selection from an expression. */
export async function planSelection(
  expression: Expression,
  selection: unknown,
  options: ElementOptions,
): Promise<Evaluation> {
  if (expression.op !== "array") {
    const { expression: chosen, isScalar } = select(expression, selection);
    const compiled = await compile(chosen, options);
    return planBox(compiled, wholeBox(compiled.view.shape), { ...options, isScalar });
  }
  // A bare array has no index maps to resolve, so the selection itself is the only piece.
  const coreSelection = toCoreSelection(selection, namesOf(expression));
  const source = await openSource({ node: expression.node, conversion: undefined }, options);
  const plan = SelectionPlan.of(source.layout.coreArray, coreSelection, shapeOf(expression));
  const evaluation = new Evaluation(plan.summary.shape, source.layout, plan.summary.isScalar);
  evaluation.addPlan(source, plan);
  return evaluation;
}
