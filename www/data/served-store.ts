// The store that `zarr-wasm view` serves, whose server can list it.
import * as zarr from "zarr-wasm";

const NOT_IMPLEMENTED = 501;

/** The keys and folders right below `prefix`. Folders end in a slash. */
async function listChildren(
  storeUrl: string,
  prefix: string,
  signal: AbortSignal | undefined,
): Promise<string[]> {
  const encodedPrefix = prefix.split("/").map(encodeURIComponent).join("/");
  const response = await fetch(`${storeUrl}${encodedPrefix}?list`, { signal });
  if (response.ok) return response.json();
  const code = response.status === NOT_IMPLEMENTED ? "UNSUPPORTED" : "STORE_FAILED";
  throw new zarr.ZarrError(code, await response.text());
}

async function listKeys(
  storeUrl: string,
  prefix: string,
  options?: zarr.ListOptions,
): Promise<string[]> {
  const children = await listChildren(storeUrl, prefix, options?.signal);
  if (options?.shallow) return children;
  const keysByChild = await Promise.all(
    children.map((child) => (child.endsWith("/") ? listKeys(storeUrl, child, options) : [child])),
  );
  return keysByChild.flat();
}

/** The store under `store/` beside this page, read-only. */
export function servedStore(): zarr.Store {
  const storeUrl = new URL("store", location.href).href;
  const store = new zarr.FetchStore(storeUrl);
  return {
    get: store.get.bind(store),
    getRange: store.getRange.bind(store),
    locate: store.locate.bind(store),
    list: (prefix, options) => listKeys(storeUrl, prefix, options),
  };
}
