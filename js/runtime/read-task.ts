// The tasks that read: from stored chunks to packed elements.
import { type ByteInput, CoreArray } from "../core/core-array.js";
import { type ChunkProjection, projectionsOf, runsOf, withSiblings } from "../core/packed.js";
import { scatter } from "../core/runs.js";
import type { Location } from "../storage/location.js";
import { BufferReleaser } from "./buffer-releaser.js";
import { ChunkFetcher } from "./chunk-fetcher.js";
import type { Task } from "./task.js";
import { aboutReadKey, computeEach, type TaskHost } from "./task-host.js";

class ChunkReader {
  readonly #array: CoreArray;
  /** The index of the next chunk's first output. */
  #nextOutput = 0;

  constructor(
    private readonly task: Task,
    private readonly host: TaskHost,
  ) {
    this.#array = new CoreArray(task.array.specJson);
  }

  /** The elements, if they lie ready in the stored bytes. They then need not pass through wasm. */
  #readyElementsOf(projection: ChunkProjection, stored: ByteInput): Uint8Array | undefined {
    const { isAsStored, elementSize } = this.task.array;
    const { contiguousStart, selectedCount, chunkElementCount, siblings } = projection;
    if (!isAsStored || contiguousStart < 0 || siblings) return undefined;
    if (stored.length !== chunkElementCount * elementSize) return undefined;
    const start = contiguousStart * elementSize;
    return stored.subarray?.(start, start + selectedCount * elementSize);
  }

  /** `position` is the projection's place among those of its chunk. */
  #elementsOf(projection: ChunkProjection, stored: ByteInput, position: number): Uint8Array {
    const isSibling = position > 0;
    const ready = isSibling ? undefined : this.#readyElementsOf(projection, stored);
    if (ready) return ready;
    if (this.task.operation === "extract") return this.#array.extract(projection, stored);
    return isSibling ? this.#array.readSibling(projection) : this.#array.read(projection, stored);
  }

  #readChunk(first: ChunkProjection, stored: ByteInput | undefined): void {
    const { operation, shared, array } = this.task;
    if (operation === "decode") {
      this.host.emit(this.#nextOutput, stored ? this.#array.decode(first, stored) : null);
      this.#nextOutput++;
      return;
    }
    const projections = withSiblings(first);
    for (const [position, projection] of projections.entries()) {
      const index = this.#nextOutput + position;
      if (!stored) {
        this.host.emit(index, null);
      } else if (shared) {
        const runs = runsOf(projection);
        const elements = this.#elementsOf(projection, stored, position);
        scatter(elements, runs, shared, array.elementSize);
      } else {
        this.host.emit(index, this.#elementsOf(projection, stored, position));
      }
    }
    this.#nextOutput += projections.length;
  }

  /** `stored` has the chunk of each projection. */
  read(projections: ChunkProjection[], stored: (ByteInput | undefined)[]): Promise<void> {
    return computeEach(this.task, this.host, projections.length, (index) =>
      this.#readChunk(projections[index], stored[index]),
    );
  }
}

function readServed(task: Task, host: TaskHost): Promise<void> {
  return new ChunkReader(task, host).read(projectionsOf(task.objects), task.stored ?? []);
}

async function readWhole(task: Task, host: TaskHost): Promise<void> {
  const location = host.location as Location;
  const reader = new ChunkReader(task, host);
  const releaser = new BufferReleaser();
  const fetcher = new ChunkFetcher(location, task.array, { releaser });
  for (const object of task.objects) {
    try {
      await reader.read(object.projections, await fetcher.fetch(object, host.signal));
    } catch (error) {
      throw host.signal.aborted ? error : aboutReadKey(location, object.key, error);
    } finally {
      releaser.releaseAll();
    }
  }
}

/** Performs a task whose operation is `read`, `decode` or `extract`. */
export function readTask(task: Task, host: TaskHost): Promise<void> {
  return task.location ? readWhole(task, host) : readServed(task, host);
}
