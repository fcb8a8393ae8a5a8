// The elements that a copy puts into one array.
import type { Box } from "../base/shape.js";
import { type ElementLayout, elementLayoutOf } from "../model/array-model.js";
import type { CompiledExpression } from "../model/compile.js";
import type { Elements } from "../model/value.js";
import { storedArraysOf } from "../ops/computation.js";
import { type EvaluateOptions, evaluate } from "../ops/evaluate.js";
import { planBox } from "../ops/evaluation.js";
import type { Sink } from "../ops/sink.js";
import type { Location } from "../storage/location.js";
import type { StoredNode } from "../storage/node.js";

/**
 * Turns a block's elements into those of another type, which it puts in `into` if they have a fixed
 * size. It is only for strings, records and the like. Numbers are converted as they are read.
 */
export type Cast = (elements: Elements, into: Uint8Array) => Elements;

export interface CopySource extends CompiledExpression {
  cast?: Cast;
  /** Set if stored objects can be copied as they are: where the view starts in its array. */
  verbatimOrigin?: number[];
  /** Set for an intermediate array. */
  writtenByStage?: number;
  storedKeysOf?: EvaluateOptions["storedKeysOf"];
  /** Set if each element is made of a window of this array, and one of only fill gives the fill. */
  windows?: { of: StoredNode; widths: number[] };
}

/** The elements as they arrive in a block, before any cast. */
export function blockLayoutOf({ sources }: CopySource): ElementLayout {
  const [{ node, conversion }] = sources;
  return elementLayoutOf(node, { conversion, widenFloats: conversion !== undefined });
}

export function locationsOf({ sources }: CopySource): Location[] {
  return storedArraysOf(sources).map(({ location }) => location);
}

/** Reads a box into the sink, with narrow floats as they are stored and through no cache. */
export async function readBox(
  source: CopySource,
  box: Box,
  sink: Sink,
  options: Pick<EvaluateOptions, "signal" | "allowance" | "budget" | "computeBudget">,
): Promise<void> {
  const evaluation = await planBox(source, box, { widenFloats: false, signal: options.signal });
  try {
    await evaluate(evaluation, sink, {
      ...options,
      cache: null,
      writtenByStage: source.writtenByStage,
      storedKeysOf: source.storedKeysOf,
    });
  } finally {
    evaluation.close();
  }
}
