// `zarr-wasm stats` prints the count, the extremes, the mean and the spread of each array.
import {
  type Dataset,
  open,
  openDataset,
  type ZarrArray,
  ZarrError,
  type ZarrGroup,
} from "../api/index.js";
import { product } from "../format/shapes.js";
import type { Column, ExactValues } from "../format/values.js";
import { isVariable } from "../sources/members.js";
import { isWhole, type Subset } from "../sources/subset.js";
import { HEADER_OPTIONS, openSource } from "./access.js";
import { type Command, EXIT } from "./command.js";
import { exitOnInterrupt } from "./interrupts.js";
import { ProgressBar } from "./progress-bar.js";
import { nameOf } from "./reading/members.js";
import { openPart } from "./reading/open-part.js";
import {
  checkOneFormat,
  chooseFormat,
  FORMAT_OPTIONS,
  type RowFormat,
  TableFormat,
} from "./reading/row-formats.js";
import { type Summary, summarize } from "./reading/summary.js";
import { PROGRESS_DELAY_MS, READ_OPTIONS, ValueReader } from "./reading/value-reader.js";
import { parseSubset, SUBSET_OPTIONS } from "./subset-options.js";

interface NamedReader {
  name: string;
  reader: ValueReader;
}

const HEADINGS = ["name", "count", "missing", "min", "max", "mean", "std"];
/** A table rounds a mean and a standard deviation to this many digits. */
const TABLE_DIGITS = 7;

/** Undefined for a group that is no dataset, such as an image with its levels. */
async function datasetOf(group: ZarrGroup): Promise<Dataset | undefined> {
  try {
    return await openDataset(group);
  } catch (error) {
    if (error instanceof ZarrError && error.code === "INVALID_METADATA") return undefined;
    throw error;
  }
}

/** A reader for each array at or below a node. `dataset` is that of the group that it is in. */
async function readersBelow(
  node: ZarrArray | ZarrGroup,
  { name, isRaw, dataset }: { name: string; isRaw: boolean; dataset?: Dataset },
): Promise<NamedReader[]> {
  if (node.kind === "array") {
    if (isRaw || !isVariable(node)) return [{ name, reader: new ValueReader(node) }];
    // Only a dataset knows that the bounds of times are times.
    const known = [...(dataset?.coordNames ?? []), ...(dataset?.variableNames ?? [])];
    const variable = known.includes(nameOf(node)) ? dataset?.variable(nameOf(node)) : undefined;
    return [
      { name, reader: variable ? new ValueReader(variable) : await ValueReader.decoding(node) },
    ];
  }
  const own = isRaw ? undefined : await datasetOf(node);
  const readers: NamedReader[] = [];
  for (const member of await node.members()) {
    const path = name ? `${name}/${member.name}` : member.name;
    const options = { name: path, isRaw, dataset: own };
    readers.push(...(await readersBelow(await node.open(member.name), options)));
  }
  return readers;
}

async function readersOf(
  node: ZarrArray | ZarrGroup,
  subset: Subset,
  isRaw: boolean,
): Promise<NamedReader[]> {
  const { variables, ...selection } = subset;
  if (isWhole(subset)) {
    return readersBelow(node, { name: node.kind === "array" ? nameOf(node) : "", isRaw });
  }
  if (node.kind === "group" && variables && isWhole(selection)) {
    const dataset = isRaw ? undefined : await datasetOf(node);
    const readersAt = async (name: string): Promise<NamedReader[]> =>
      readersBelow(await node.open(name), {
        name,
        isRaw,
        dataset: name.includes("/") ? undefined : dataset,
      });
    return (await Promise.all(variables.map(readersAt))).flat();
  }
  const part = await openPart(node, subset, { isRaw });
  const hasNamedSome = node.kind === "array" || variables !== undefined;
  const names = hasNamedSome ? part.names : [...part.dataset.coordNames, ...part.names].sort();
  return names.map((name) => ({
    name,
    reader: new ValueReader(part.dataset.variable(name), part),
  }));
}

function numberValues(number: number): ExactValues {
  const dtype = { name: "float64", kind: "float", size: 8 } as const;
  return { data: Float64Array.of(number), dtype, hasNaT: false };
}

/** The cells of one row, each as a column of one element. */
function cellsOf(
  { name, reader }: NamedReader,
  summary: Summary,
  format: RowFormat,
): Promise<Column[]> {
  const isTable = format instanceof TableFormat;
  const absent = async (): Promise<Column> =>
    isTable ? { textAt: () => "-", kind: "number" } : format.columnOf(numberValues(Number.NaN));
  const extreme = (values: ExactValues | undefined): Promise<Column> =>
    values ? format.columnOf(values, reader.variable) : absent();
  const moment = (number: number | undefined): Promise<Column> => {
    if (number === undefined) return absent();
    const shown = isTable ? Number(number.toPrecision(TABLE_DIGITS)) : number;
    return format.columnOf({ ...numberValues(shown), durationUnit: summary.durationUnit });
  };
  const stringType = { name: "string", kind: "string", size: null } as const;
  return Promise.all([
    format.columnOf({ data: [name], dtype: stringType, hasNaT: false }),
    format.columnOf(numberValues(summary.count)),
    format.columnOf(numberValues(summary.missing)),
    extreme(summary.min),
    extreme(summary.max),
    moment(summary.mean),
    moment(summary.std),
  ]);
}

/** The `stats` command. */
export const stats: Command = {
  summary: "Print the count, minimum, maximum, mean and standard deviation of each array",
  operands: ["SOURCE"],
  options: { ...SUBSET_OPTIONS, ...FORMAT_OPTIONS, ...READ_OPTIONS, ...HEADER_OPTIONS },
  async run([source], options, lists) {
    checkOneFormat(options);
    const subset = parseSubset(options, lists);
    exitOnInterrupt();
    const node = await open(await openSource(source, options, lists));
    const readers = await readersOf(node, subset, Boolean(options.raw));
    const format = chooseFormat(HEADINGS, options);
    const progressBar = options.quiet ? undefined : new ProgressBar({ delayMs: PROGRESS_DELAY_MS });
    const total = readers.reduce((sum, { reader }) => sum + product(reader.variable.shape), 0);
    let done = 0;
    const onRead = (elementCount: number): void => {
      done += elementCount;
      if (total > 0) progressBar?.update({ done, total });
    };
    const rows: Column[][] = [];
    try {
      for (const named of readers) {
        rows.push(await cellsOf(named, await summarize(named.reader, onRead), format));
      }
    } finally {
      progressBar?.close();
    }
    const columns = HEADINGS.map(
      (_, index): Column => ({
        textAt: (row) => rows[row][index].textAt(0),
        kind: index === 0 ? "text" : "number",
      }),
    );
    process.stdout.write(
      (rows.length > 0 ? format.format(columns, rows.length) : "") + format.end(),
    );
    return EXIT.success;
  },
};
