// Runs a copy without keeping what it writes, before an old node is deleted to make way for it.
import { uniqueName } from "../base/platform.js";
import { product } from "../base/shape.js";
import { modelOfMetadata } from "../model/array-model.js";
import { withInputs } from "../ops/computation.js";
import { Location } from "../storage/location.js";
import { ArrayCopy } from "./array-copy.js";
import type { PlannedArray } from "./plan.js";
import { type StageContext, StageRun, type StageTarget } from "./stage.js";
import { type TempStore, tempStoreFor } from "./temp-store.js";

/** Arrays are rehearsed in full for as long as they add up to no more than this. */
const MOST_REHEARSED_BYTES = 64 << 20;

export interface RehearsalOptions extends Omit<StageContext, "onWritten"> {
  temp?: Location;
  signal?: AbortSignal;
  /** Whether an array that may refuse a value is rehearsed in full, however large it is. */
  checksAllValues: boolean;
}

function nowhere({ metadata, origin }: PlannedArray, options = {}): StageTarget {
  const location = new Location({ get: () => undefined, set() {}, delete() {} });
  return { node: { location, metadata, options }, origin, inNewArray: "skip" };
}

function bytesOf({ metadata }: PlannedArray): number {
  const { shape, footprint } = modelOfMetadata(metadata);
  return product(shape) * footprint.element;
}

function mayRefuseValues({ source, metadata }: PlannedArray): boolean {
  const isConverted =
    source.cast !== undefined || withInputs(source.sources).some((from) => from.conversion);
  const isEncoded = source.verbatimOrigin === undefined;
  return isConverted || (isEncoded && modelOfMetadata(metadata).refusesValues);
}

/** Takes the first element, and one far from it, through all the codecs of source and target. */
async function rehearseEnds(array: PlannedArray, context: StageContext, signal?: AbortSignal) {
  const { source, stages } = array;
  const last = stages[stages.length - 1];
  // Stored objects that are copied as they are can only be taken whole.
  const stage = source.verbatimOrigin
    ? last
    : { ...last, block: last.block.map(() => 1), tasks: product(source.view.shape) };
  const ends = [0, Math.min(stage.tasks - 1, Number.MAX_SAFE_INTEGER)];
  const target = nowhere(array, { writeEmptyChunks: true });
  await new StageRun({ ...stage, concurrency: 1 }, source, target, context).run(signal, ends);
}

async function checkTakesWrites(temp: TempStore, { transaction, signal }: RehearsalOptions) {
  const location = await temp.open();
  await transaction.set(location, "probe", new Uint8Array(1), { signal });
  await transaction.delete(location, "probe");
}

/** Throws what the copy would throw for an unreadable source, or a value that does not fit. */
export async function rehearse(arrays: PlannedArray[], options: RehearsalOptions): Promise<void> {
  const { memory, transaction, signal, checksAllValues } = options;
  const temp = tempStoreFor(options.temp, uniqueName());
  const context = { memory, transaction, temp, onWritten() {} };
  const copied = arrays.filter(
    ({ stages, derivation }) => !derivation && (stages.at(-1)?.tasks ?? 0) > 0,
  );
  let bytesLeft = MOST_REHEARSED_BYTES;
  for (const array of copied.toSorted((a, b) => bytesOf(a) - bytesOf(b))) {
    const copy = new ArrayCopy(array, nowhere(array), context);
    const isStaged = array.stages.length > 1;
    bytesLeft -= bytesOf(array);
    try {
      if (bytesLeft >= 0 || (checksAllValues && mayRefuseValues(array))) {
        await copy.run({ signal });
        await copy.deleteIntermediates();
      } else {
        await rehearseEnds(array, context, signal);
        if (isStaged) await checkTakesWrites(temp, options);
      }
    } catch (error) {
      if (isStaged) await copy.abandon();
      throw error;
    }
    if (isStaged) await temp.discard(transaction);
  }
}
