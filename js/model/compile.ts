// Splits an expression in two. Its index maps become one view for the core to resolve. Its value
// nodes move down to the arrays, where they run on each chunk as it is decoded.
import { ZarrError } from "../base/errors.js";
import { loadFullBuild } from "../core/builds.js";
import { EncodedView } from "../core/encoded-view.js";
import type { ViewNode } from "../core/packed-view.js";
import type { ConversionSpec } from "../core/types.js";
import type { Attributes, NodeMetadata, StoredNode } from "../storage/node.js";
import { modelOf } from "./array-model.js";
import { decodingOf } from "./cf-coding.js";
import { type Check, chunksOf, type Expression, type Recoding, shapeOf } from "./expression.js";

/** Where some of an expression's elements come from. */
export interface Source {
  node: StoredNode;
  /** The array's shape when the expression was made. */
  shape: number[];
  conversion: ConversionSpec | undefined;
  /** The arrays whose attributes it is decoded by. It cannot be read once those have changed. */
  decodedBy?: StoredNode[];
  /** They must pass before it is read. */
  checks?: Check[];
  /** Set if the array is not read, and every element is this stored one, or else its fill value. */
  hole?: { element: Uint8Array | undefined };
}

export interface CompiledExpression {
  view: EncodedView;
  /** By the id that the view knows them by. They all give elements of the first one's type. */
  sources: Source[];
}

export interface CompileOptions {
  signal?: AbortSignal;
  /** The shape in which an array is to be read, where that is not its chunks. */
  unitOf?(node: StoredNode): number[];
}

/** What the nodes above a point of the expression have said. The outermost of each kind counts. */
interface Scope {
  depth: number;
  encoding?: Attributes;
  recoding?: Recoding;
  /** The checks of all the nodes above, and not only of the outermost. */
  checks?: Check[];
}

/** The core walks a view by recursion. */
const MOST_DEPTH = 1000;

function firstSourceId(view: ViewNode): number {
  if (view.op === "array") return view.sourceId;
  return firstSourceId(view.op === "concat" ? view.parts[0] : view.of);
}

class Compiler {
  readonly sources: Source[] = [];
  /** An array that appears twice with the same conversion is one source, and is read once. */
  readonly #idsByMetadata = new Map<NodeMetadata, Map<string, number>>();

  constructor(private readonly options: CompileOptions) {}

  #sourceId(node: StoredNode, shape: number[], scope: Scope): number {
    const { encoding = {}, recoding = decodingOf } = scope;
    const conversion = recoding(modelOf(node).dtype, encoding);
    const ids = this.#idsByMetadata.get(node.metadata) ?? new Map<string, number>();
    this.#idsByMetadata.set(node.metadata, ids);
    const conversionJson = JSON.stringify(conversion);
    const id = ids.get(conversionJson) ?? this.sources.push({ node, shape, conversion }) - 1;
    ids.set(conversionJson, id);
    return id;
  }

  async viewOf(expression: Expression, scope: Scope): Promise<ViewNode> {
    if (scope.depth > MOST_DEPTH) {
      throw new ZarrError(
        "LIMIT_EXCEEDED",
        `the view is more than ${MOST_DEPTH} steps deep; copy it on the way`,
      );
    }
    const shape = shapeOf(expression);
    const below = { ...scope, depth: scope.depth + 1 };
    switch (expression.op) {
      case "lazy":
        return this.viewOf(await expression.load(this.options.signal), scope);
      case "decode":
        return this.viewOf(expression.of, { encoding: expression.encoding, ...scope });
      case "recode":
        return this.viewOf(expression.of, { recoding: expression.recoding, ...scope });
      case "checked": {
        const checks = [...(scope.checks ?? []), expression.check];
        return this.viewOf(expression.of, { ...below, checks });
      }
      case "array": {
        const sourceId = this.#sourceId(expression.node, shape, scope);
        const source = this.sources[sourceId];
        if (scope.checks) source.checks = [...(source.checks ?? []), ...scope.checks];
        if (scope.encoding) {
          const { node, unitsFrom } = expression;
          source.decodedBy = unitsFrom ? [node, unitsFrom] : [node];
        }
        const chunks = this.options.unitOf?.(expression.node) ?? chunksOf(expression);
        return { op: "array", shape, sourceId, chunks };
      }
      case "concat": {
        const parts: ViewNode[] = [];
        for (const part of expression.parts) parts.push(await this.viewOf(part, below));
        return { op: "concat", shape, parts, axis: expression.axis };
      }
      case "spread": {
        const of = await this.viewOf(expression.of, below);
        const holeSource = {
          ...this.sources[firstSourceId(of)],
          hole: { element: expression.hole },
        };
        return { ...expression, shape, of, holeSourceId: this.sources.push(holeSource) - 1 };
      }
      default:
        return { ...expression, shape, of: await this.viewOf(expression.of, below) };
    }
  }
}

/** Turns an expression into a view and the arrays beneath it. It loads the full build. */
export async function compile(
  expression: Expression,
  options: CompileOptions = {},
): Promise<CompiledExpression> {
  await loadFullBuild();
  const compiler = new Compiler(options);
  const root = await compiler.viewOf(expression, { depth: 0 });
  return { view: new EncodedView(root), sources: compiler.sources };
}
