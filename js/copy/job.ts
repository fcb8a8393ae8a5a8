// A plan as JSON, and its tasks one at a time, for programs that share a copy between them.
import type { ZarrArray } from "../array/array.js";
import { show, ZarrError } from "../base/errors.js";
import { wholeNumber } from "../base/settings.js";
import { forEachInLanes } from "../engine/lanes.js";
import { exclusive } from "../engine/locks.js";
import { RECORD } from "../hierarchy/create.js";
import type { Snapshot } from "../hierarchy/probe.js";
import { deleteKeys } from "../hierarchy/remove.js";
import type { Folder } from "../stores/folder.js";
import { shapeOf } from "../view/expression.js";
import type { ZarrView } from "../view/view.js";
import { compile } from "../view/words.js";
import { type Blueprint, toNode } from "./blueprint.js";
import { type Planned, type Stage, tempBytesOf } from "./plan.js";
import { digest, isSameJob, readRecord, recordOf, removeRecord } from "./record.js";
import { arenaFor, Route } from "./route.js";
import { type CopyRun, checkCopy, sinkFor } from "./run.js";
import { openTarget, publish, published } from "./target.js";
import { tempFor } from "./temp.js";

/** Plain JSON. */
export interface RechunkPlan {
  /** For a group, those of all its arrays, which are also in `arrays` by path. */
  stages: Stage[];
  /** The most memory that is held at once. It is never above `maxMem`. */
  peakBytes: number;
  /** The most that the temporary store holds at once, before compression. */
  tempBytes: number;
  arrays?: Record<string, RechunkPlan>;
  /** What `rechunkJob` needs besides the stages. Only an array's plan has it. */
  job?: {
    version: number;
    shape: number[];
    /** A digest of the view, and of its arrays' metadata. */
    source: string;
    /** The target's metadata files. */
    files: Record<string, string>;
    /** Set if stored objects are copied as they are: where the view starts in its array. */
    verbatim: number[] | null;
    writeEmptyChunks: boolean;
  };
}

const VERSION = 1;
/** A task of the last stage leaves one, since an absent chunk does not say whether it has run. */
const doneKey = (task: number): string => `.zarr-wasm.done.${task}`;

const sourceDigest = ({ view }: Planned["feed"]): string =>
  digest(view.words, ...view.leaves.map(({ handle }) => handle.snapshot.info.essence));

export function toPlan(arrays: Planned[], writeEmptyChunks: boolean): RechunkPlan {
  const stages = arrays.flatMap((array) => array.stages);
  const peakBytes = stages.reduce((most, stage) => Math.max(most, stage.peakBytes), 0);
  const plan = {
    stages,
    peakBytes,
    tempBytes: arrays.reduce((most, array) => Math.max(most, tempBytesOf(array)), 0),
  };
  if (arrays[0]?.path !== "") {
    const members = arrays.map((array) => [
      array.path,
      toPlan([{ ...array, path: "" }], writeEmptyChunks),
    ]);
    return { ...plan, arrays: Object.fromEntries(members) };
  }
  const [{ feed, node }] = arrays;
  const files = Object.fromEntries(
    node.files.map(([name, bytes]) => [name, new TextDecoder().decode(bytes)]),
  );
  const { shape, verbatim = null } = feed;
  return {
    ...plan,
    job: { version: VERSION, shape, source: sourceDigest(feed), files, verbatim, writeEmptyChunks },
  };
}

export class SharedCopy {
  private constructor(
    private readonly folder: Folder,
    private readonly blueprint: Blueprint & { arrays: Planned[] },
    private readonly options: CopyRun,
  ) {}

  static async open(
    plan: RechunkPlan,
    source: ZarrArray | ZarrView,
    folder: Folder,
    given: CopyRun,
  ): Promise<SharedCopy> {
    const { job, stages } = plan ?? {};
    if (job?.version !== VERSION)
      throw new ZarrError(
        "INVALID_VALUE",
        `${show(plan)} is not this version's plan for one array; make one with planRechunk`,
      );
    const { expression } = source.kind === "array" ? source.view() : source;
    const feed = {
      shape: shapeOf(expression),
      view: await compile(expression),
      verbatim: job.verbatim ?? undefined,
    };
    if (sourceDigest(feed) !== job.source)
      throw new ZarrError(
        "INVALID_VALUE",
        "the source is not the one that the plan was made for, or has changed since",
      );
    if (stages.length > 1 && given.temp === undefined)
      throw new ZarrError(
        "INVALID_VALUE",
        `a plan of ${stages.length} stages needs a temp store that all its tasks can reach`,
      );
    const node = toNode(
      Object.entries(job.files).map(([name, text]) => [name, new TextEncoder().encode(text)]),
    );
    const array = { path: "", feed, node, stages, origin: feed.shape.map(() => 0) };
    const blueprint = { groups: [], arrays: [array], consolidate: false };
    await checkCopy(folder, blueprint, given, []);
    return new SharedCopy(folder, blueprint, { ...given, writeEmptyChunks: job.writeEmptyChunks });
  }

  async start(signal?: AbortSignal): Promise<void> {
    const { folder, blueprint, options } = this;
    await exclusive(folder, RECORD, signal, async () => {
      const { replaced } = await openTarget(folder, blueprint, { ...options, signal });
      if (!replaced) return;
      await tempFor(options.temp, replaced.id).discard();
      await deleteKeys(folder, this.#doneKeys(), signal);
    });
  }

  #doneKeys(): string[] {
    return Array.from({ length: this.blueprint.arrays[0].stages.at(-1)?.tasks ?? 0 }, (_, task) =>
      doneKey(task),
    );
  }

  #arena?: ReturnType<typeof arenaFor>;
  /** Tasks of one job take turns, since the budget is for one at a time. */
  #turn: Promise<unknown> = Promise.resolve();

  async #route(signal?: AbortSignal): Promise<[Route, ReturnType<typeof tempFor>]> {
    const [{ folder, blueprint, options }, [array]] = [this, this.blueprint.arrays];
    const record = await readRecord(folder, signal);
    if (!record || !isSameJob(record, recordOf(blueprint, "")))
      throw new ZarrError(
        "NOT_FOUND",
        `this copy is not under way at ${folder.label()}: it has not been started, or has finished`,
      );
    this.#arena ??= arenaFor([array]);
    const [temp, sink] = [
      tempFor(options.temp, record.id),
      await sinkFor(folder, array, "nothing", options),
    ];
    return [new Route(array, sink, temp, this.#arena, () => {}), temp];
  }

  runTask(stage: number, task: number, signal?: AbortSignal): Promise<void> {
    const { stages } = this.blueprint.arrays[0];
    const run = async (): Promise<void> => {
      if (wholeNumber(stage, 0, "stage") >= stages.length)
        throw new ZarrError(
          "INVALID_VALUE",
          `there is no stage ${stage}: the plan has ${stages.length}`,
        );
      const [route] = await this.#route(signal);
      await route.runStage(stage, false, signal, [wholeNumber(task, 0, "task")]);
      if (stage === stages.length - 1)
        await this.folder.put(doneKey(task), new Uint8Array(1), signal);
    };
    const turn = this.#turn.then(run);
    this.#turn = turn.catch(() => {});
    return turn;
  }

  finish(signal?: AbortSignal): Promise<Snapshot> {
    const { folder, blueprint } = this;
    return exclusive(folder, RECORD, signal, async () => {
      const [[route, temp], keys] = [await this.#route(signal), this.#doneKeys()];
      // A finish that was cut short may have deleted some marks, but only after it had published.
      if (!(await folder.get(blueprint.arrays[0].node.info.file, { signal, fresh: true }))) {
        await forEachInLanes(keys.entries(), { signal }, async ([task, key], lane) => {
          if (!(await folder.get(key, { signal: lane, fresh: true })))
            throw new ZarrError(
              "NOT_FOUND",
              `task ${task} of the last stage has not run, so the copy cannot be finished`,
            );
        });
      }
      await publish(folder, blueprint, signal);
      await route.discard().then(temp.discard);
      if (folder.store.delete) await deleteKeys(folder, keys);
      await removeRecord(folder);
      return published(folder, blueprint);
    });
  }
}
