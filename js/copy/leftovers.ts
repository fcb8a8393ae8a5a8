// Removes what unfinished copies keep apart from their chunks.
import type { Location } from "../storage/location.js";
import type { Transaction } from "../storage/transaction.js";
import type { CopyRecord } from "./record.js";
import { tempStoreFor } from "./temp-store.js";

/** Removes what a job has kept beside a copy's record, if one has. */
export async function discardJobFolder(
  workplace: Location,
  { id, hasJobFolder }: CopyRecord,
  transaction: Transaction,
): Promise<void> {
  if (hasJobFolder) await tempStoreFor(workplace, id).discard(transaction);
}

/** Removes what is left of the unfinished copies that a new one has replaced in `target`. */
export async function discardReplaced(
  replaced: CopyRecord[],
  { target, temp, transaction }: { target: Location; temp?: Location; transaction: Transaction },
): Promise<void> {
  for (const record of replaced) {
    await tempStoreFor(temp, record.id).discard(transaction);
    await discardJobFolder(target, record, transaction);
  }
}
