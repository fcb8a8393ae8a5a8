// `zarr-wasm consolidate` gathers the metadata of a hierarchy in its top group.
import { openGroup } from "../api/index.js";
import { HEADER_OPTIONS, openSource } from "./access.js";
import { type Command, EXIT } from "./command.js";
import { abortOnInterrupt } from "./interrupts.js";
import { formatAddress, warn } from "./text.js";

/** The `consolidate` command. */
export const consolidate: Command = {
  summary: "Gather all metadata in the group, so that it opens in one request",
  operands: ["SOURCE"],
  options: HEADER_OPTIONS,
  async run([source], options, lists) {
    const group = await openGroup(await openSource(source, options, lists));
    const signal = abortOnInterrupt();
    try {
      await group.consolidate({ signal });
    } catch (error) {
      if (!signal.aborted) throw error;
      warn("interrupted");
      return EXIT.interrupted;
    }
    console.log(`consolidated ${formatAddress(source)}`);
    return EXIT.success;
  },
};
