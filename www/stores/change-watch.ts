// Notices that the open store has changed behind its address.
import { useEffect, useState } from "preact/hooks";
import * as zarr from "zarr-wasm";
import { unlessNotFound } from "../problems/codes.js";
import type { OnChanged } from "./found-store.js";
import { onSavesChange } from "./saved-stores.js";
import type { ArrayOrGroup, Source } from "./sources.js";

const CHECK_INTERVAL_MS = 2000;

function metadataText(node: ArrayOrGroup | undefined): string {
  const keepIntegers = (_key: string, value: unknown): unknown =>
    typeof value === "bigint" ? String(value) : value;
  return JSON.stringify([node?.metadata, node?.attrs], keepIntegers);
}

/** Opens the node again in the way that it was opened at first, and compares the two. */
async function hasOtherMetadata({ store }: Source, node: ArrayOrGroup): Promise<boolean> {
  const root = await zarr.open(store);
  const isRoot = node.path === "/" || root.kind === "array";
  const again = isRoot ? root : await unlessNotFound(root.open(node.path));
  return metadataText(again) !== metadataText(node);
}

/**
 * Asks a store that can tell often. Any other is asked for the shown node's metadata when the user
 * comes back to the page. Returns the failure of the last check, if it failed.
 */
export function useChangeWatch(
  source: Source,
  node: ArrayOrGroup | undefined,
  onChanged: OnChanged,
): unknown {
  const [failure, setFailure] = useState<unknown>();
  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    const check = async (ask: () => Promise<boolean> | undefined): Promise<void> => {
      try {
        const hasChanged = await ask();
        if (hasChanged === undefined || signal.aborted) return;
        setFailure(undefined);
        if (hasChanged) onChanged();
      } catch (error) {
        // The first failure stays, so that its explanation is not worked out anew at each check.
        if (!signal.aborted) setFailure((earlier: unknown) => earlier ?? error);
      }
    };
    const checkStore = () => check(() => source.hasChanged?.());
    const checkNode = () => check(() => node && hasOtherMetadata(source, node));
    const timer = setInterval(() => document.hidden || checkStore(), CHECK_INTERVAL_MS);
    const stopListening = onSavesChange(checkStore);
    addEventListener("hashchange", checkStore, { signal });
    addEventListener("focus", () => checkStore().then(checkNode), { signal });
    return () => {
      controller.abort();
      clearInterval(timer);
      stopListening();
    };
  }, [source, node]);
  return failure;
}
