// One array's way through its stages.
//
// An intermediate array has no metadata in its store, and a key for every chunk: an empty one where the
// chunk holds only the fill value. So the keys say how far a stage has come, and a chunk that has gone
// missing is an error rather than fill values.

import { ZarrError } from "../base/errors.js";
import { loadCore } from "../engine/builds.js";
import { now } from "../engine/changes.js";
import { arrayFiles } from "../hierarchy/create.js";
import { chunkKeys } from "../hierarchy/keys.js";
import type { Snapshot } from "../hierarchy/probe.js";
import { deleteKeys } from "../hierarchy/remove.js";
import { Folder } from "../stores/folder.js";
import { newAxis } from "../view/expression.js";
import { compile } from "../view/words.js";
import { type Feed, targetForm, toNode } from "./blueprint.js";
import { Arena } from "./crew.js";
import type { Planned } from "./plan.js";
import { digest } from "./record.js";
import { isOnDisk } from "./spent.js";
import { blockBytes, type Sink, StageRun } from "./stage.js";
import type { Temp } from "./temp.js";

/** Fast both ways, and it keeps a compressible array from filling the disk. */
const CODECS = [{ id: "blosc", cname: "lz4", clevel: 1, shuffle: 1 }];

export function arenaFor(arrays: Planned[]): Arena {
  let [size, shared] = [0, false];
  for (const { feed, stages, node } of arrays) {
    const target = targetForm(node);
    for (const [at, stage] of stages.entries()) {
      const [read, converted] = blockBytes(feed, stage, target);
      size = Math.max(
        size,
        stage.concurrency * (at > 0 && feed.convert ? converted : read + converted),
      );
      shared ||= stage.workers > 0;
    }
  }
  return new Arena(size, shared);
}

/** Asks whether a key is there: of a listing that is made once, or else of the store each time. */
export async function presence(
  folder: Folder,
  signal?: AbortSignal,
): Promise<NonNullable<Sink["has"]>> {
  const listed = await folder.list({ signal });
  const keys = listed && new Set(listed);
  const range = folder.hasRanges ? { offset: 0, length: 1 } : undefined;
  return async (key, lane) =>
    keys?.has(key) ??
    (await folder.getRanges(key, [range], { signal: lane, fresh: true }))[0] !== undefined;
}

export class Route {
  constructor(
    private readonly array: Planned,
    private readonly sink: Sink,
    private readonly temp: Temp,
    private readonly arena: Arena,
    private readonly onWritten: (count: number) => void,
  ) {}

  /** What stage `index` writes. Its place follows from its chunks, so a resumed copy with another plan finds none. */
  async #intermediate(index: number): Promise<[Folder, Snapshot]> {
    const { feed, node, path, stages } = this.array;
    const { chunks } = stages[index];
    const options = {
      shape: feed.shape,
      chunks,
      codecs: CODECS,
      separator: ".",
      attrs: {},
    } as const;
    const files = await arrayFiles({ ...options, zarrFormat: node.info.format }, node);
    return [(await this.temp.open()).child(digest([path, index, chunks].join())), toNode(files)];
  }

  async #feed(index: number): Promise<Feed> {
    if (index === 0) return this.array.feed;
    const [[folder, node], { shape }] = [await this.#intermediate(index - 1), this.array.feed];
    const get = async (
      key: string,
      options?: { signal?: AbortSignal },
    ): Promise<Uint8Array | undefined> => {
      const stored = await folder.get(key.slice(1), options);
      if (stored) return stored.bytes.length > 0 ? stored.bytes : undefined;
      const why = `stage ${index - 1} has not written it, or it has been deleted since`;
      throw new ZarrError(
        "STORE_FAILED",
        `the intermediate chunk ${folder.label(key.slice(1))} is missing: ${why}`,
      );
    };
    const handle = {
      folder: new Folder({ get }),
      snapshot: { ...node, readAt: now() },
      options: {},
    };
    const axes = shape.map((length, axis) =>
      newAxis(length, this.array.stages[index - 1].chunks[axis]),
    );
    return {
      shape,
      view: await compile({ op: "array", handle, axes }),
      isOnDisk: isOnDisk(folder),
    };
  }

  async #sink(index: number, resume: boolean, signal?: AbortSignal): Promise<Sink> {
    if (index === this.array.stages.length - 1) return this.sink;
    const [folder, node] = await this.#intermediate(index);
    return {
      writer: { core: await loadCore("write"), folder, form: targetForm(node), keepEmpty: false },
      origin: this.array.feed.shape.map(() => 0),
      putEmpty: (key, lane) => folder.put(key, new Uint8Array(), lane),
      has: resume ? await presence(folder, signal) : undefined,
    };
  }

  /** Runs some or all of a stage's tasks. */
  async runStage(
    index: number,
    resume: boolean,
    signal?: AbortSignal,
    tasks?: Iterable<number>,
  ): Promise<void> {
    const [feed, sink] = [await this.#feed(index), await this.#sink(index, resume, signal)];
    await new StageRun(feed, sink, this.array.stages[index], this.arena, () =>
      this.onWritten(1),
    ).run(signal, tasks);
  }

  async run(resume: boolean, signal?: AbortSignal): Promise<void> {
    const { stages } = this.array;
    let first = resume ? stages.length - 1 : 0;
    for (; first > 0; first--) {
      const [folder] = await this.#intermediate(first - 1);
      if ((await folder.list({ signal }))?.length === stages[first - 1].writes) break;
    }
    this.onWritten(stages.slice(0, first).reduce((sum, { writes }) => sum + writes, 0));
    for (let index = first; index < stages.length; index++) {
      await this.runStage(index, resume, signal);
      // The last is kept until the array has its metadata: a resumed copy looks at absent chunks again.
      if (index > 0 && index < stages.length - 1) await this.#discard(index - 1);
    }
  }

  async #discard(index: number): Promise<void> {
    const [folder, node] = await this.#intermediate(index);
    await deleteKeys(folder, (await folder.list()) ?? (await chunkKeys(folder, node)));
  }

  /** Deletes the intermediate arrays, also from a store that cannot list them. */
  async discard(): Promise<void> {
    for (let index = 0; index < this.array.stages.length - 1; index++) await this.#discard(index);
  }
}
