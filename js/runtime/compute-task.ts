// The task that computes: it decodes the chunks of each block, and runs a kernel on them there.
import { hasCode, withContext } from "../base/errors.js";
import { product } from "../base/shape.js";
import { type ByteInput, CoreArray, writeInput } from "../core/core-array.js";
import { Kernel, KernelLost } from "../core/kernel.js";
import { type ChunkProjection, runsOf, withSiblings } from "../core/packed.js";
import { fillPlaces, scatter } from "../core/runs.js";
import type { BlockSpec } from "../core/types.js";
import { BufferReleaser } from "./buffer-releaser.js";
import { ChunkFetcher } from "./chunk-fetcher.js";
import type { ComputeSource, ComputeWork, Task } from "./task.js";
import { aboutReadKey, type TaskHost } from "./task-host.js";

/** One chunk's share of an operand. */
interface OperandChunk {
  source: ComputeSource;
  key: string;
  projection: ChunkProjection;
  /** Undefined if the chunk is absent. */
  stored: ByteInput | undefined;
}

/** An operand's chunks, or its elements if the calling thread has read those. */
type FetchedOperand = OperandChunk[] | ByteInput;

/** Runs `step`, and names the chunk if it turns out to be damaged. */
function withKeyInErrors({ source, key }: OperandChunk, step: (array: CoreArray) => void): void {
  try {
    step(new CoreArray(source.array.specJson));
  } catch (error) {
    throw hasCode(error, "INVALID_VALUE") ? error : withContext(source.label + key, error);
  }
}

/** Whether the chunk gives all of an operand's elements, in their order. */
function isWholeOperand({ projection, stored }: OperandChunk, count: number): boolean {
  if (!stored || projection.siblings || projection.selectedCount !== count) return false;
  const runs = runsOf(projection);
  const [start, length, stretches, step] = Array.from(runs);
  return runs.length === 4 && start === 0 && (stretches === 1 || step === length);
}

function placeChunk(chunk: OperandChunk, bufferOf: () => Uint8Array): void {
  const { source, projection, stored } = chunk;
  withKeyInErrors(chunk, (array) => {
    for (const [position, own] of withSiblings(projection).entries()) {
      const runs = runsOf(own);
      if (!stored) {
        fillPlaces(array.presentElement(source.fill), runs, bufferOf());
        continue;
      }
      const elements = position === 0 ? array.read(own, stored) : array.readSibling(own);
      scatter(elements, runs, bufferOf(), source.array.elementSize);
    }
  });
}

/** Puts each operand where the kernel finds it, and computes the block. */
function addBlock(kernel: Kernel, block: BlockSpec, operands: FetchedOperand[]): void {
  const operandShapes = [...block.operandShapes];
  let decodedInPlace: { operand: number; chunk: OperandChunk } | undefined;
  for (const [operand, fetched] of operands.entries()) {
    if (!Array.isArray(fetched)) {
      writeInput(fetched, kernel.operandBuffer(operand, fetched.length));
      continue;
    }
    const [first] = fetched;
    const count = product(operandShapes[operand]);
    if (fetched.every(({ source, stored }) => !stored && source === first.source)) {
      // Its one fill value stands for all of it.
      const fill = new CoreArray(first.source.array.specJson).presentElement(first.source.fill);
      kernel.operandBuffer(operand, fill.length).set(fill);
      operandShapes[operand] = block.shape.map(() => 1);
    } else if (!decodedInPlace && isWholeOperand(first, count)) {
      decodedInPlace = { operand, chunk: first };
    } else {
      const bufferOf = () => kernel.operandBuffer(operand, count * first.source.array.elementSize);
      // It is allocated now, since that may move what a chunk has been decoded to.
      bufferOf();
      for (const chunk of fetched) placeChunk(chunk, bufferOf);
    }
  }
  const spec = { ...block, operandShapes };
  if (!decodedInPlace) {
    kernel.add(spec);
    return;
  }
  const { operand, chunk } = decodedInPlace;
  const { projection, stored } = chunk;
  withKeyInErrors(chunk, (array) =>
    kernel.add(spec, { operand, array, projection, stored: stored as ByteInput }),
  );
}

async function addBlocks(kernel: Kernel, task: Task, host: TaskHost): Promise<void> {
  const { sources, blocks } = task.compute as ComputeWork;
  const objects = task.objects.values();
  const served = (task.stored ?? []).values();
  const values = (task.values ?? []).values();
  const releaser = new BufferReleaser();
  const fetchNextObject = async (sourceIndex: number): Promise<OperandChunk[]> => {
    const source = sources[sourceIndex];
    const location = host.sourceLocations?.[sourceIndex];
    const object = objects.next().value as Task["objects"][number];
    const { key, projections } = object;
    const fetching =
      location &&
      new ChunkFetcher(location, source.array, { releaser })
        .fetch(object, host.signal)
        .catch((error) => {
          throw host.signal.aborted ? error : aboutReadKey(location, key, error);
        });
    const chunks = (await fetching) ?? projections.map(() => served.next().value);
    return projections.map((projection, index) => ({
      source,
      key,
      projection,
      stored: chunks[index],
    }));
  };

  for (const { spec, sourcesByOperand } of blocks) {
    const operands: FetchedOperand[] = [];
    for (const sourceIndexes of sourcesByOperand) {
      const chunks: OperandChunk[] = [];
      for (const index of sourceIndexes ?? []) chunks.push(...(await fetchNextObject(index)));
      operands.push(sourceIndexes ? chunks : (values.next().value as ByteInput));
    }
    await host.compute(() => addBlock(kernel, spec, operands));
    releaser.releaseAll();
  }
}

/** Its one output is the result of its blocks, or else the cells that they leave. */
export async function computeTask(task: Task, host: TaskHost): Promise<void> {
  const { kernel: spec, cellShape, finishes } = task.compute as ComputeWork;
  const kernel = new Kernel(spec);
  try {
    kernel.reset(cellShape);
    await addBlocks(kernel, task, host);
    host.emit(0, finishes ? kernel.finish() : kernel.cells());
  } catch (error) {
    if (!(error instanceof KernelLost)) throw error;
    await computeTask(task, host);
  } finally {
    kernel.close();
  }
}
