// The store that `zarr-wasm view` serves. Its server can list it, and marks each response with an
// id that is new whenever the command is run.
import * as zarr from "zarr-wasm";
import { changedError, type FoundStore, type OnChanged } from "./found-store.js";

const NOT_IMPLEMENTED = 501;
const RUN_HEADER = "zarr-wasm-run";

/** What the server says of its store. */
interface About {
  name: string;
  run: string;
}

async function fetchJson<Answer>(url: string, signal?: AbortSignal): Promise<Answer> {
  const response = await fetch(url, { signal }).catch((cause) => {
    signal?.throwIfAborted();
    throw new zarr.ZarrError("STORE_FAILED", `GET ${url} failed: ${cause.message}`, { cause });
  });
  if (response.ok) return response.json();
  const code = response.status === NOT_IMPLEMENTED ? "UNSUPPORTED" : "STORE_FAILED";
  throw new zarr.ZarrError(code, (await response.text()) || `GET ${url}: ${response.status}`);
}

/** The server gives one level at a time, in which folders end in a slash. */
async function* listKeys(
  storeUrl: string,
  prefix: string,
  options?: zarr.ListOptions,
): AsyncGenerator<string> {
  const encodedPrefix = prefix.split("/").map(encodeURIComponent).join("/");
  const query = options?.allowIncomplete ? "list=some" : "list";
  const children = await fetchJson<string[]>(
    `${storeUrl}${encodedPrefix}?${query}`,
    options?.signal,
  );
  for (const child of children) {
    if (options?.shallow || !child.endsWith("/")) yield child;
    else yield* listKeys(storeUrl, child, options);
  }
}

/** The store under `store/` beside this page, read-only. */
export async function findServedStore(
  onChanged: OnChanged,
  signal: AbortSignal,
): Promise<FoundStore> {
  const storeUrl = new URL("store", location.href).href;
  const aboutUrl = `${storeUrl}.json`;
  const { name, run } = await fetchJson<About>(aboutUrl, signal);
  const files = new zarr.FetchStore(storeUrl, {
    async fetch(request) {
      const response = await fetch(request);
      if (response.headers.get(RUN_HEADER) !== run) throw changedError(onChanged);
      return response;
    },
  });
  const store: zarr.Store = {
    get: files.get.bind(files),
    getRange: files.getRange.bind(files),
    locate: files.locate.bind(files),
    list: (prefix, options) => listKeys(storeUrl, prefix, options),
  };
  return { name, store, hasChanged: async () => (await fetchJson<About>(aboutUrl)).run !== run };
}
