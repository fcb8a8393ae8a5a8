// A copy's layout options, as the options of a dataset's `save`.
import {
  type ChunkShape,
  type Dataset,
  type Encoding,
  type LayoutOptions,
  type Length,
  type Lengths,
  type SaveOptions,
  type Variable,
  ZarrError,
} from "../api/index.js";

type Layout = Pick<LayoutOptions, "chunks" | "shards" | "compressor" | "zarrFormat">;

function isForOneVariable(entry: Length | Lengths | undefined): entry is Lengths {
  return typeof entry === "object" && entry !== null;
}

/** The lengths that are given for one variable, or undefined if there are none. */
function lengthsFor({ name, dims }: Variable, given: ChunkShape): Lengths | undefined {
  if (Array.isArray(given)) return given.length === dims.length ? given : undefined;
  const entries = new Map(Object.entries(given));
  const own = entries.get(name);
  if (Array.isArray(own)) return own;
  const shared = [...entries].filter(
    ([dim, entry]) => dims.includes(dim) && !isForOneVariable(entry),
  );
  const lengths = { ...Object.fromEntries(shared), ...(isForOneVariable(own) ? own : {}) };
  return Object.keys(lengths).length > 0 ? (lengths as Lengths) : undefined;
}

/** A misspelt name would otherwise give a copy in the old chunks, and no sign of it. */
function checkApplies(option: string, given: ChunkShape, variables: Variable[]): void {
  if (Array.isArray(given)) {
    if (variables.some(({ dims }) => dims.length === given.length)) return;
    const message = `${option} has ${given.length} lengths, but no variable has that many axes`;
    throw new ZarrError("INVALID_VALUE", message);
  }
  for (const [key, entry] of Object.entries(given)) {
    const isKnown = ({ name, dims }: Variable): boolean =>
      isForOneVariable(entry) ? name === key : dims.includes(key);
    if (variables.some(isKnown)) continue;
    throw new ZarrError("INVALID_VALUE", `${option} names "${key}", which is not in the selection`);
  }
}

/** The options with which `dataset.save` stores its variables as `copy` would with `layout`. */
export function saveOptionsFor(dataset: Dataset, layout: Layout): SaveOptions {
  const { chunks, shards, compressor, zarrFormat } = layout;
  const names = [...dataset.coordNames, ...dataset.variableNames];
  const variables = names.map((name) => dataset.variable(name));
  if (chunks) checkApplies("chunks", chunks, variables);
  if (shards) checkApplies("shards", shards, variables);
  const encodingOf = (variable: Variable): Encoding => {
    const encoding = {
      chunks: chunks && lengthsFor(variable, chunks),
      shards: shards && lengthsFor(variable, shards),
      compressor,
    };
    return Object.fromEntries(Object.entries(encoding).filter(([, value]) => value !== undefined));
  };
  const encodings = variables.map((variable) => [variable.name, encodingOf(variable)]);
  return { zarrFormat, encoding: Object.fromEntries(encodings) };
}
