import type { Glue, Instance } from "./instance.js";

const MOST_IDLE_BYTES = 64 << 20;

/** A plug-in throws a refusal as the text `"CODE message"`. */
function asCoreError(thrown: unknown): unknown {
  if (typeof thrown !== "string") return thrown;
  const space = thrown.indexOf(" ");
  return { code: thrown.slice(0, space), message: thrown.slice(space + 1) };
}

/** Runs `decode` on a plug-in, and turns its refusals and traps into `ZarrError`s. */
export function callPlugin<Bindings extends Glue, T>(
  plugin: Instance<Bindings>,
  decode: (wasm: Bindings) => T,
): T {
  const decoded = plugin.call(
    (wasm) => {
      try {
        return decode(wasm);
      } catch (thrown) {
        throw asCoreError(thrown);
      }
    },
    { trapCode: "CORRUPT_CHUNK" },
  );
  plugin.releaseIfAbove(MOST_IDLE_BYTES);
  return decoded;
}
