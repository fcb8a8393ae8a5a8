// A plan as plain JSON, for people to inspect and for programs that share a copy between them.

import { show, ZarrError } from "../base/errors.js";
import { decodeUtf8, encodeUtf8 } from "../base/text.js";
import type { CompiledExpression } from "../model/compile.js";
import { storedArraysOf } from "../ops/computation.js";
import { MEANING_ATTRIBUTES } from "../ops/current-array.js";
import { metadataOf } from "../storage/node.js";
import { computationDigests, digest } from "./digest.js";
import { type PlannedArray, type Stage, tempBytesOf } from "./plan.js";

/** What a rechunk will do and what it will need, as `planRechunk` returns it. It is plain JSON. */
export interface RechunkPlan {
  /** The passes over the data, in order. For a group, these are the stages of all its arrays. */
  stages: Stage[];
  /** The most memory, in bytes, that is used at once. It is never above `maxMem`. */
  peakBytes: number;
  /** The most bytes that the temporary store holds at once, before compression. */
  tempBytes: number;
  /** For a group, the plan of each array, by its path. */
  arrays?: Record<string, RechunkPlan>;
  /** Details that `rechunkJob` needs; pass them on unchanged. Only an array's plan has them. */
  job?: {
    version: number;
    shape: number[];
    /** A digest of the view, and of its arrays' metadata. */
    source: string;
    /** A digest of those arrays' scales, masks and units. A plan of version 0.1.0 has none. */
    meaning?: string;
    /** The target's metadata files. */
    files: Record<string, string>;
    /**
     * If chunks are copied without being decoded, the position in the source array at which the
     * copy starts. Otherwise it is null.
     */
    verbatim: number[] | null;
    writeEmptyChunks: boolean;
  };
}

const VERSION = 1;

function sourceDigest(compiled: CompiledExpression): string {
  const layouts = storedArraysOf(compiled.sources).map(({ metadata }) => metadata.layoutJson);
  return digest(compiled.view.words, ...layouts, ...computationDigests(compiled));
}

function meaningDigest({ sources }: CompiledExpression): string {
  const meanings = storedArraysOf(sources).map(({ metadata }) =>
    MEANING_ATTRIBUTES.map((name) => String(metadata.attrs[name])),
  );
  return digest(JSON.stringify(meanings));
}

function totalsOf(arrays: PlannedArray[]): RechunkPlan {
  const stages = arrays.flatMap((array) => array.stages);
  return {
    stages,
    peakBytes: stages.reduce((most, stage) => Math.max(most, stage.peakBytes), 0),
    tempBytes: arrays.reduce((most, array) => Math.max(most, tempBytesOf(array)), 0),
  };
}

function planOfArray(
  array: PlannedArray,
  { writeEmptyChunks }: { writeEmptyChunks: boolean },
): RechunkPlan {
  const { source, metadata } = array;
  const files = metadata.files.map(({ name, bytes }) => [name, decodeUtf8(bytes)]);
  const job = {
    version: VERSION,
    shape: source.view.shape,
    source: sourceDigest(source),
    meaning: meaningDigest(source),
    files: Object.fromEntries(files),
    verbatim: source.verbatimOrigin ?? null,
    writeEmptyChunks,
  };
  return { ...totalsOf([array]), job };
}

export function toPlanJson(
  arrays: PlannedArray[],
  { writeEmptyChunks = false }: { writeEmptyChunks?: boolean },
): RechunkPlan {
  const isOneArray = arrays[0]?.path === "";
  if (isOneArray) return planOfArray(arrays[0], { writeEmptyChunks });
  const members = arrays.map((array) => [array.path, planOfArray(array, { writeEmptyChunks })]);
  return { ...totalsOf(arrays), arrays: Object.fromEntries(members) };
}

/** The array that a plan describes, provided that it was made for this source. */
export function fromPlanJson(plan: RechunkPlan, compiled: CompiledExpression): PlannedArray {
  const job = plan?.job;
  if (job?.version !== VERSION) {
    throw new ZarrError(
      "INVALID_VALUE",
      `${show(plan)} is not this version's plan for one array; make one with planRechunk`,
    );
  }
  const isRepacked = job.meaning !== undefined && job.meaning !== meaningDigest(compiled);
  if (sourceDigest(compiled) !== job.source || isRepacked) {
    throw new ZarrError(
      "INVALID_VALUE",
      "the source is not the one that the plan was made for, or has changed since",
    );
  }
  const files = Object.entries(job.files).map(([name, text]) => ({
    name,
    bytes: encodeUtf8(text),
  }));
  return {
    path: "",
    metadata: metadataOf(files),
    source: { ...compiled, verbatimOrigin: job.verbatim ?? undefined },
    stages: plan.stages,
    origin: compiled.view.shape.map(() => 0),
  };
}
