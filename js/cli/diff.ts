// `zarr-wasm diff` compares the metadata and the decoded values of two hierarchies.
import { open, type ZarrArray, type ZarrGroup } from "../api/index.js";
import { formatCount } from "../format/quantities.js";
import { product } from "../format/shapes.js";
import { isVariable } from "../sources/members.js";
import { openStore } from "../sources/open-store.js";
import { parseAccess, TWO_ADDRESS_OPTIONS } from "./access.js";
import { type Command, EXIT, type OptionValues, UsageError } from "./command.js";
import {
  arrayDifferences,
  attributeDifferences,
  describePair,
  type Pair,
  shapeDifferences,
  storageDifferences,
} from "./comparing/metadata.js";
import { compareValues } from "./comparing/values.js";
import { exitOnInterrupt } from "./interrupts.js";
import { ProgressBar } from "./progress-bar.js";
import { openMembers } from "./reading/members.js";
import {
  isDecodable,
  PROGRESS_DELAY_MS,
  READ_OPTIONS,
  ValueReader,
} from "./reading/value-reader.js";
import { escapeControls } from "./text.js";

type Node = ZarrArray | ZarrGroup;

/** Two arrays of one shape, whose values are still to be compared. */
interface PendingArrays {
  path: string;
  dimensionNames: (string | null)[] | null;
  readers: Pair<ValueReader>;
}

const DEFAULT_LIMIT = 5;

function parseLimit(text: string | undefined): number {
  if (text === undefined) return DEFAULT_LIMIT;
  if (/^\d+$/.test(text)) return Number(text);
  throw new UsageError(`--limit takes a whole number, not "${text}"`);
}

/** Walks two hierarchies, and prints each difference that it finds. */
class Comparison {
  differenceCount = 0;
  valueCount = 0;
  readonly pending: PendingArrays[] = [];
  readonly #options: OptionValues;
  readonly #progressBar: ProgressBar | undefined;

  constructor(options: OptionValues) {
    this.#options = options;
    if (!options.quiet) this.#progressBar = new ProgressBar({ delayMs: PROGRESS_DELAY_MS });
  }

  #report(path: string, lines: string[]): void {
    for (const line of lines) {
      this.differenceCount++;
      // The code must be right even if a reader such as `head` ends the process early.
      process.exitCode = EXIT.different;
      this.#progressBar?.close();
      console.log(escapeControls(`${path || "/"}: ${line}`));
    }
  }

  /** Compares the metadata, and notes the arrays whose values can be compared. */
  async compareNodes(path: string, { a, b }: Pair<Node>): Promise<void> {
    if (a.kind !== b.kind) {
      this.#report(path, [describePair({ a: a.kind, b: b.kind })]);
      return;
    }
    if (this.#options.storage) this.#report(path, storageDifferences({ a, b }));
    if (a.kind === "array" && b.kind === "array") await this.#compareArrays(path, { a, b });
    if (a.kind === "group" && b.kind === "group") await this.#compareGroups(path, { a, b });
  }

  async #compareGroups(path: string, { a, b }: Pair<ZarrGroup>): Promise<void> {
    if (!this.#options["values-only"]) {
      this.#report(path, attributeDifferences({ a: a.attrs, b: b.attrs }));
    }
    const [membersA, membersB] = await Promise.all([openMembers(a), openMembers(b)]);
    for (const name of [...new Set([...membersA.keys(), ...membersB.keys()])].sort()) {
      const memberA = membersA.get(name);
      const memberB = membersB.get(name);
      if (memberA && memberB)
        await this.compareNodes(`${path}/${name}`, { a: memberA, b: memberB });
      else this.#report(`${path}/${name}`, [`only in ${memberA ? "A" : "B"}`]);
    }
  }

  async #compareArrays(path: string, arrays: Pair<ZarrArray>): Promise<void> {
    const { a, b } = arrays;
    // Any scalar of v3 counts as a variable, but its copy in v2 may not.
    const isPlainScalar = a.shape.length === 0 && !(isVariable(a) && isVariable(b));
    const isDecoded = (array: ZarrArray): boolean =>
      !this.#options.raw && !isPlainScalar && isVariable(array) && isDecodable(array);
    const readerOf = async (array: ZarrArray): Promise<ValueReader> =>
      isDecoded(array) ? ValueReader.decoding(array) : new ValueReader(array);
    const readers = { a: await readerOf(a), b: await readerOf(b) };
    if (!this.#options["values-only"]) {
      const encodings = { a: readers.a.variable.encoding, b: readers.b.variable.encoding };
      const areDecoded = isDecoded(a) && isDecoded(b);
      this.#report(path, arrayDifferences(arrays, areDecoded ? encodings : undefined));
    }
    const [shapes] = shapeDifferences(arrays);
    if (shapes) this.#report(path, [`${shapes}, so the values were not compared`]);
    else this.pending.push({ path, dimensionNames: a.dimensionNames, readers });
  }

  /** Reads all the pending arrays, and names the first `limit` differences in each. */
  async comparePendingValues(limit: number): Promise<void> {
    const sizeOf = ({ readers }: PendingArrays): number => product(readers.a.variable.shape);
    const total = this.pending.reduce((sum, arrays) => sum + sizeOf(arrays), 0);
    const onRead = (elementCount: number): void => {
      this.valueCount += elementCount;
      this.#progressBar?.update({ done: this.valueCount, total });
    };
    try {
      for (const arrays of this.pending) {
        const { count, first } = await compareValues(arrays.readers, { limit, onRead });
        if (count === 0) continue;
        const verb = count === 1 ? "differs" : "differ";
        this.#report(arrays.path, [`${count} of ${formatCount(sizeOf(arrays), "value")} ${verb}`]);
        for (const difference of first) {
          const places = difference.position.map((place, axis) => {
            const name = arrays.dimensionNames?.[axis];
            return name ? `${name}=${place}` : place;
          });
          console.log(escapeControls(`  [${places.join(", ")}]: ${describePair(difference)}`));
        }
      }
    } finally {
      this.#progressBar?.close();
    }
  }
}

/** The `diff` command. */
export const diff: Command = {
  summary: "Compare the metadata and the decoded values of two arrays or groups",
  operands: ["A", "B"],
  options: {
    limit: {
      valueName: "NUMBER",
      help: `How many differing values to name in each array; ${DEFAULT_LIMIT} by default`,
    },
    storage: { help: "Also compare the Zarr format, chunks, shards, codecs and fill values" },
    "values-only": { help: "Leave out attributes, data types and dimension names" },
    ...READ_OPTIONS,
    ...TWO_ADDRESS_OPTIONS,
  },
  notes: "Exit codes: 0 no difference, 1 they differ, 2 wrong usage or a failure.",
  failureCode: EXIT.trouble,
  async run(operands, options, lists) {
    const limit = parseLimit(options.limit);
    const access = parseAccess(operands, options, lists);
    exitOnInterrupt();
    const a = await open(await openStore(operands[0], access.source));
    const b = await open(await openStore(operands[1], access.target));
    const comparison = new Comparison(options);
    await comparison.compareNodes("", { a, b });
    await comparison.comparePendingValues(limit);

    const { differenceCount, valueCount, pending } = comparison;
    const arrays = formatCount(pending.length, "array");
    const compared = `${formatCount(valueCount, "value")} in ${arrays}`;
    console.log(
      `compared ${compared}: ${differenceCount > 0 ? "A and B differ" : "no difference"}`,
    );
    return differenceCount > 0 ? EXIT.different : EXIT.success;
  },
};
