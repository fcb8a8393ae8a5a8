// Parses the JSON of a kerchunk reference set: https://fsspec.github.io/kerchunk/spec.html
import { messageOf, show, ZarrError } from "../../base/errors.js";
import { decodeDocument } from "../../core/metadata.js";
import { quoteInexactParts } from "./exact-json.js";
import type { ReferenceTable } from "./table.js";
import { renderTemplate, type Scope } from "./templates.js";

/** What a reference set says, with its generators expanded. */
interface ReferenceDocument {
  /** The entry for each key, which has no leading slash. An entry is checked when it is read. */
  entries: Map<string, unknown>;
  templates: Scope;
}

/** The top level of version 1. That of version 0 is just the entries. */
interface Version1 {
  version?: unknown;
  refs?: object;
  templates?: Scope;
  gen?: ReferenceGenerator[];
}

/** An entry of "gen", which makes a reference for each combination of its dimensions' values. */
interface ReferenceGenerator {
  key: string;
  url: string;
  offset?: string;
  length?: string;
  dimensions: Record<string, DimensionValues>;
}

type DimensionValues = unknown[] | { start?: number; stop: number; step?: number };

interface Dimension {
  name: string;
  length: number;
  valueAt(index: number): unknown;
}

const MAX_GENERATED_REFERENCES = 5_000_000;

/** The error for a reference set that is not valid. `problem` follows "the references". */
export function invalidReferences(problem: string, cause?: unknown): ZarrError {
  return new ZarrError("INVALID_METADATA", `the references ${problem}`, { cause });
}

/**
 * Parses a reference set that is given as text, or as the bytes of a file. `entriesName` is the
 * member that holds its entries, unless they stand at the top.
 */
export function parseReferenceJson(source: string | Uint8Array, entriesName = "refs"): unknown {
  try {
    const text = typeof source === "string" ? source.trim() : decodeDocument(source);
    return JSON.parse(quoteInexactParts(text, entriesName));
  } catch (cause) {
    throw invalidReferences(`are not JSON in UTF-8: ${messageOf(cause)}`, cause);
  }
}

/** The length is NaN if the values are neither a list nor a range. */
function toDimension(name: string, values: DimensionValues): Dimension {
  if (Array.isArray(values)) {
    return { name, length: values.length, valueAt: (index) => values[index] };
  }
  const { start = 0, stop, step = 1 } = values ?? {};
  if ([start, stop].some((bound) => Math.abs(bound) > Number.MAX_SAFE_INTEGER)) {
    throw new ZarrError("UNSUPPORTED", `the range of ${show(name)} in "gen" goes beyond 2^53`);
  }
  const length = Math.max(Math.ceil((stop - start) / step), 0);
  return { name, length, valueAt: (index) => start + index * step };
}

function countCombinations(dimensions: Dimension[]): number {
  const count = dimensions.reduce((product, { length }) => product * length, 1);
  if (Number.isNaN(count)) {
    throw invalidReferences('have a dimension in "gen" that is neither a list nor a range');
  }
  if (count > MAX_GENERATED_REFERENCES) {
    throw new ZarrError(
      "LIMIT_EXCEEDED",
      `"gen" makes ${count} references, above the limit of ${MAX_GENERATED_REFERENCES}`,
    );
  }
  return count;
}

/** The templates, and the values of one combination. The first dimension varies fastest. */
function scopeOfCombination(index: number, dimensions: Dimension[], templates: Scope): Scope {
  const scope = { ...templates };
  let remainingIndex = index;
  for (const { name, length, valueAt } of dimensions) {
    scope[name] = valueAt(remainingIndex % length);
    remainingIndex = Math.floor(remainingIndex / length);
  }
  return scope;
}

function addGenerated(document: ReferenceDocument, generator: ReferenceGenerator): void {
  if (typeof generator?.key !== "string" || !generator.url || !generator.dimensions) {
    throw invalidReferences('need "key", "url" and "dimensions" in each entry of "gen"');
  }
  const dimensions = Object.entries(generator.dimensions).map(([name, values]) =>
    toDimension(name, values),
  );
  const count = countCombinations(dimensions);
  const spanTemplates = [generator.offset, generator.length].filter((part) => part !== undefined);
  for (let index = 0; index < count; index++) {
    const scope = scopeOfCombination(index, dimensions, document.templates);
    const span = spanTemplates.map((template) => Number(renderTemplate(String(template), scope)));
    const key = renderTemplate(generator.key, scope);
    const url = renderTemplate(generator.url, scope);
    document.entries.set(key, [url, ...span]);
  }
}

/** Interprets parsed JSON as a reference set of version 0 or 1. */
function toReferenceDocument(json: unknown): ReferenceDocument {
  if (typeof json !== "object" || json === null || Array.isArray(json)) {
    throw invalidReferences("must be a JSON object");
  }
  const { version, refs, templates, gen } = json as Version1;
  if (version !== undefined && Number(version) !== 1) {
    throw new ZarrError("UNSUPPORTED", `references of version ${show(version)} are not supported`);
  }
  const isVersion1 = version !== undefined || (typeof refs === "object" && !Array.isArray(refs));
  if (!isVersion1) return { entries: new Map(Object.entries(json)), templates: {} };

  const document = { entries: new Map(Object.entries(refs ?? {})), templates: templates || {} };
  if (Array.isArray(gen)) {
    for (const generator of gen) addGenerated(document, generator);
  }
  return document;
}

/** The table of a reference set whose JSON has been parsed. */
export function jsonTable(json: unknown): ReferenceTable {
  const { entries, templates } = toReferenceDocument(json);
  return {
    templates,
    entryOf: (key) => entries.get(key),
    keys: (prefix) => [...entries.keys()].filter((key) => key.startsWith(prefix)),
    async visitEntries(visit) {
      for (const [key, entry] of entries) visit(key, entry);
    },
  };
}
