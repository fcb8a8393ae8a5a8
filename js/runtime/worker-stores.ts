// The stores that a worker opens for whole tasks.
import { Lru } from "../base/lru.js";
import { Location } from "../storage/location.js";
import type { StoreDescription } from "../stores/capabilities.js";
import { BlockingFolder } from "../stores/file-system/blocking-folder.js";
import { openHttpReader } from "../stores/http/open-reader.js";
import type { Store } from "../stores/store.js";
import type { TaskLocation } from "./task.js";

const MOST_OPEN_STORES = 16;

/** A store remembers shard indexes and what its server can do, so it is kept between tasks. */
const openStores = new Lru<Promise<Store | undefined>>(MOST_OPEN_STORES);

/**
 * The calling thread may reach a server in a way that a worker lacks, such as a proxy or a patched
 * `fetch`. Every chunk could then seem absent, so a worker first reads a key that must be there.
 */
async function openUrl(
  { url, options }: Extract<StoreDescription, { kind: "url" }>,
  { segments, knownKey }: TaskLocation,
): Promise<Store | undefined> {
  const trial = new Location(openHttpReader(new URL(url), { ...options, retries: 0 }), segments);
  // If the server itself is failing, the calling thread will report that.
  const found = await trial.get(knownKey).catch(() => undefined);
  return found && openHttpReader(new URL(url), options);
}

/** Undefined if this thread does not see the store as the calling thread does. */
export async function openTaskLocation(location: TaskLocation): Promise<Location | undefined> {
  const description = location.store;
  const name = JSON.stringify(description);
  let opening = openStores.get(name);
  if (!opening) {
    opening =
      description.kind === "url"
        ? openUrl(description, location)
        : Promise.resolve(new BlockingFolder(description.root));
    openStores.set(name, opening, 1);
  }
  const store = await opening;
  if (!store) openStores.delete(name);
  return store && new Location(store, location.segments);
}
