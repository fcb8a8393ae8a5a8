// Over HTTP a copy takes no lease, since one that could lapse behind slow uploads would end a copy
// of hours. Its record shows instead that the target is still its own.
import { ZarrError } from "../base/errors.js";
import { isMetadataKey } from "../base/metadata-files.js";
import { mechanismOf } from "../storage/coordinator.js";
import type { Location } from "../storage/location.js";
import type { Transaction } from "../storage/transaction.js";
import { type CopyRecord, readRecord } from "./record.js";

/** For how long after the record was seen chunks are written without another look. */
const TRUST_MS = 2000;

/** The transaction, made to stop writing once another copy has replaced or finished this one. */
export function guardedByRecord(
  transaction: Transaction,
  workplace: Location,
  { id }: CopyRecord,
): Transaction {
  if (mechanismOf(workplace) !== "conditional") return transaction;
  let seenAt = performance.now();
  let looking: Promise<void> | undefined;
  const look = async (): Promise<void> => {
    const startedAt = performance.now();
    if ((await readRecord(workplace))?.id !== id) {
      seenAt = -Infinity;
      throw new ZarrError(
        "STORE_FAILED",
        `the copy to ${workplace.label()} was taken over by another program`,
      );
    }
    seenAt = startedAt;
  };
  return transaction.confirmedBy(async (name) => {
    if (!isMetadataKey(name) && performance.now() - seenAt < TRUST_MS) return;
    looking ??= look().finally(() => {
      looking = undefined;
    });
    await looking;
  });
}
