import { show, withContext, ZarrError } from "../base/errors.js";
import { anyCore } from "../engine/builds.js";
import type { Description, NodeInfo } from "../engine/core-types.js";
import { coreLimits } from "../engine/core-types.js";
import { customCodecNames } from "../engine/custom-codecs.js";
import { jsonText } from "../engine/json-text.js";
import type { Handle } from "../hierarchy/node.js";
import { isEdited, reread, type Snapshot } from "../hierarchy/probe.js";
import type { Folder } from "../stores/folder.js";
import { product } from "./dtype.js";

/** An array as one call sees it: with all its fields or some, and narrow floats widened or not. */
export interface Form extends Description {
  /** What the core rebuilds it from, on any thread. */
  recipe: string;
  essence: string;
}

export type Fields = string | readonly string[];

const forms = new WeakMap<NodeInfo, Map<string, Form>>();

export function formOf(
  folder: Folder | undefined,
  info: NodeInfo,
  fields: Fields | undefined,
  widen: boolean,
): Form {
  if (fields !== undefined && typeof fields !== "string" && !Array.isArray(fields)) {
    throw new ZarrError(
      "INVALID_SELECTION",
      `fields must be a name or a list of names, not ${show(fields)}`,
    );
  }
  const known = forms.get(info) ?? new Map<string, Form>();
  forms.set(info, known);
  const name = jsonText(
    { fields, widen, custom: customCodecNames(), limits: coreLimits() },
    "fields",
  );
  let form = known.get(name);
  if (!form) {
    const recipe = `{"essence":${JSON.stringify(info.essence)},${name.slice(1)}`;
    try {
      form = {
        ...anyCore().withArray(recipe, (array) => array.describe()),
        recipe,
        essence: info.essence,
      } as Form;
    } catch (error) {
      throw folder ? withContext(folder.label(), error) : error;
    }
    if (known.size >= 16) known.clear();
    known.set(name, form);
  }
  return form;
}

/** The array as it is stored now, provided that it still has the same data type and rank. */
export async function rereadArray(
  folder: Folder,
  known: Snapshot,
  signal?: AbortSignal,
): Promise<Snapshot> {
  const snapshot = await reread(folder, known, signal);
  const kind = ({ info }: Snapshot): string => {
    const { dtype, shape } = formOf(folder, info, undefined, false);
    return JSON.stringify([dtype, shape.length]);
  };
  if (kind(snapshot) === kind(known)) return snapshot;
  throw new ZarrError(
    "NOT_FOUND",
    `the array at ${folder.label()} has been replaced by another; call refresh, or open it again`,
  );
}

const successors = new WeakMap<Snapshot, Snapshot>();

/** Another handle in this program may have replaced the array, whose chunks would then be misread. */
export async function latest(
  { folder, snapshot }: Handle,
  signal?: AbortSignal,
): Promise<Snapshot> {
  const known = successors.get(snapshot) ?? snapshot;
  if (isEdited(folder, known)) successors.set(snapshot, await rereadArray(folder, known, signal));
  return successors.get(snapshot) ?? known;
}

/** What a memory budget counts for a string, whose real length is not known until it is read. */
const NOMINAL_STRING_BYTES = 128;

export function nominalSize({ dtype, size }: Form): number {
  return dtype.size === null ? NOMINAL_STRING_BYTES : size;
}

/** The most that is decoded at once, for a form with every field as it is stored. */
export function chunkBytesOf(form: Form): number {
  return product((!form.sharded && form.shards) || form.chunks) * nominalSize(form);
}
