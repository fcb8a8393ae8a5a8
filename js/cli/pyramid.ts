// `zarr-wasm pyramid` builds a multiscale image.
import { pyramid as buildPyramid, type PyramidMethod, type PyramidOptions } from "../api/index.js";
import { usualConvention } from "../sources/convention.js";
import { parseAccess, TWO_ADDRESS_OPTIONS } from "./access.js";
import { type Command, type OptionLists, type OptionValues, UsageError } from "./command.js";
import { LAYOUT_OPTIONS } from "./layout-options.js";
import { runOnQueue, SUBMIT_OPTIONS, usesQueue } from "./queue/submit.js";
import { SUBSET_OPTIONS } from "./subset-options.js";
import { parseWriteRequest, WRITE_OPTIONS, type WriteRequest } from "./writing/request.js";
import { type RunContext, runWrite } from "./writing/run.js";

type Convention = PyramidOptions["convention"];
type Setting = "convention" | "levels" | "factor" | "method" | "dims" | "axes" | "scale" | "crs";

/** What the command line asks `pyramid` to do, as plain JSON. */
export interface PyramidRequest extends WriteRequest {
  pyramid: Partial<Pick<PyramidOptions, Setting>>;
}

const CONVENTIONS: Convention[] = ["ome", "geozarr"];
const METHODS: PyramidMethod[] = ["mean", "mode", "min", "max", "first", "sum"];

function parseChoice<Choice extends string>(
  option: string,
  text: string,
  choices: Choice[],
): Choice {
  if (choices.includes(text as Choice)) return text as Choice;
  throw new UsageError(`--${option} takes one of ${choices.join(", ")}, not "${text}"`);
}

function parseCount(option: string, text: string): number {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new UsageError(`--${option} takes a whole number above 0, not "${text}"`);
}

function parseScale(text: string): number {
  if (text.trim() !== "" && Number.isFinite(Number(text))) return Number(text);
  throw new UsageError(`--scale takes numbers, as in y=0.5,x=0.5, not "${text}"`);
}

function splitList(text: string): string[] {
  return text.split(",").map((item) => item.trim());
}

/** Parses `y=2,x=4`. */
function parseByName<Value>(
  option: string,
  text: string,
  parseValue: (text: string) => Value,
): Record<string, Value> {
  const entries = splitList(text).map((item) => {
    const parts = /^(?<name>[^=]+)=(?<value>.+)$/.exec(item)?.groups;
    if (!parts) throw new UsageError(`--${option} takes NAME=VALUE in a list, not "${item}"`);
    return [parts.name, parseValue(parts.value)];
  });
  return Object.fromEntries(entries);
}

/** Parses one value for all, or some by name. */
function parseOneOrByName<Value>(
  option: string,
  text: string,
  parseValue: (text: string) => Value,
): Value | Record<string, Value> {
  return text.includes("=") ? parseByName(option, text, parseValue) : parseValue(text);
}

/** Parses the operands and the options of `pyramid`. */
function parsePyramid(
  operands: string[],
  options: OptionValues,
  lists: OptionLists,
): PyramidRequest {
  const ifGiven = <Value>(option: string, parse: (text: string) => Value): Value | undefined => {
    const text = options[option];
    return text === undefined ? undefined : parse(text);
  };
  const parseFactor = (text: string): number => parseCount("factor", text);
  const parseMethod = (text: string): PyramidMethod => parseChoice("method", text, METHODS);
  const pyramid = {
    convention: ifGiven("convention", (text) => parseChoice("convention", text, CONVENTIONS)),
    levels: ifGiven("levels", (text) => parseCount("levels", text)),
    factor: ifGiven("factor", (text) => parseOneOrByName("factor", text, parseFactor)),
    method: ifGiven("method", (text) => parseOneOrByName("method", text, parseMethod)),
    dims: ifGiven("dims", splitList),
    axes: ifGiven("axes", splitList),
    scale: ifGiven("scale", (text) => parseByName("scale", text, parseScale)),
    crs: options.crs,
  };
  return { ...parseWriteRequest(operands, options, lists), pyramid };
}

/** Carries out a request on this machine, and returns the exit code. */
function runPyramid(request: PyramidRequest, context: RunContext): Promise<number> {
  return runWrite(request, context, (node, part) => {
    const convention = request.pyramid.convention ?? usualConvention(node);
    const settings = { ...request.layout, ...request.pyramid, convention };
    return (target, options) => buildPyramid(part, target, { ...settings, ...options });
  });
}

/** The `pyramid` command. */
export const pyramid: Command = {
  summary: "Store an image or a map with ever coarser copies of it",
  operands: ["SOURCE", "TARGET"],
  options: {
    convention: {
      valueName: "ome|geozarr",
      help: "By default ome for an array or an OME-Zarr image, and otherwise geozarr",
    },
    levels: { valueName: "NUMBER", help: "How many; by default, until a level fits one chunk" },
    factor: { valueName: "NUMBER", help: "How much each level shrinks: 2, or such as z=1,y=2,x=2" },
    method: {
      valueName: "METHOD",
      help: `${METHODS.join(", ")}, or such as landcover=mode; mean by default`,
    },
    dims: { valueName: "NAMES", help: "The dimensions that shrink; Y and X by default" },
    axes: { valueName: "NAMES", help: "Names for the source's axes, such as c,y,x" },
    scale: { valueName: "SIZES", help: "The size of a pixel, such as y=0.5,x=0.5" },
    crs: { valueName: "CODE", help: "For geozarr, a reference system such as EPSG:4326" },
    ...SUBSET_OPTIONS,
    ...LAYOUT_OPTIONS,
    format: { valueName: "2|3", help: "The Zarr format to write; 3 by default" },
    ...WRITE_OPTIONS,
    ...TWO_ADDRESS_OPTIONS,
    ...SUBMIT_OPTIONS,
  },
  run(operands, options, lists) {
    const request = parsePyramid(operands, options, lists);
    if (usesQueue(options, lists)) return runOnQueue(request, options, request.pyramid);
    const access = parseAccess(operands, options, lists);
    return runPyramid(request, { access, isQuiet: Boolean(options.quiet) });
  },
};
