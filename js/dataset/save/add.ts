// Putting new variables into a dataset that is already stored. Nothing that is there is changed.
import { show, ZarrError } from "../../base/errors.js";
import type { ArrayBlueprint } from "../../copy/array-blueprint.js";
import { runCopy } from "../../copy/run.js";
import { updateAttributes } from "../../ops/hierarchy/edit.js";
import { type OpenNode, refreshed } from "../../ops/hierarchy/group.js";
import { membersOf } from "../../ops/hierarchy/group-members.js";
import { withAppendsLocked } from "../../ops/hierarchy/settle.js";
import type { Location } from "../../storage/location.js";
import { type DatasetData, sizesOf, type Variables } from "../dataset-data.js";
import { checkAdditionsFit } from "../edit.js";
import { gatheredVariables, namesIn } from "../gathering.js";
import { inStoredForms } from "./adapt.js";
import { encodeVariables, withCoordinatesListed } from "./create.js";
import type { SaveSettings } from "./options.js";
import { placeVariables } from "./placement.js";
import { renumberedVariables } from "./renumber.js";
import { openSettledDataset, type TargetDataset } from "./target-dataset.js";

/** The dataset without the data variables that it was opened with from this very group. */
export function withoutOwnMembers(data: DatasetData, location: Location): DatasetData {
  const isMember = (name: string): boolean => {
    const opened = data.openedVariables?.get(name);
    return opened?.id === location.id(`${name}/`);
  };
  const isUnchanged = (name: string): boolean =>
    data.openedVariables?.get(name)?.expression === data.variables.get(name)?.expression;
  const isLeftAlone = (name: string): boolean =>
    isMember(name) && isUnchanged(name) && !data.variables.get(name)?.isCoord;
  return {
    ...data,
    variables: new Map([...data.variables].filter(([name]) => !isLeftAlone(name))),
    omitted: new Map([...(data.omitted ?? [])].filter(([name]) => !isMember(name))),
  };
}

/** The variables as they would be stored. A stack that is stored already counts by its levels. */
async function variablesFor(target: TargetDataset, data: DatasetData, signal?: AbortSignal) {
  const stacks = [...data.stacks];
  const storedStacks = new Map(stacks.filter(([dim]) => target.variables.has(dim)));
  const newStacks = new Map(stacks.filter(([dim]) => !storedStacks.has(dim)));
  const context = { target, signal };
  const variables = await renumberedVariables({ ...data, stacks: storedStacks }, context);
  return inStoredForms(gatheredVariables({ ...data, variables, stacks: newStacks }), context);
}

function checkSizesAgree(added: Variables, target: TargetDataset): void {
  const storedSizes = sizesOf(target.variables, "INVALID_METADATA");
  for (const [dim, length] of sizesOf(added)) {
    const storedLength = storedSizes.get(dim) ?? length;
    if (storedLength === length) continue;
    const message = `${show(dim)} has length ${length}, but is stored with ${storedLength}`;
    throw new ZarrError("INVALID_VALUE", message);
  }
}

/** Parts the coordinates that are stored already from the new variables, and compares them. */
async function newVariables(target: TargetDataset, variables: Variables, signal?: AbortSignal) {
  const members = await membersOf(target.group, signal, () => undefined);
  const taken = new Set([...members.map(({ name }) => name), ...target.omitted.keys()]);
  const known: Variables = new Map();
  const added: Variables = new Map();
  for (const [name, variable] of variables) {
    if (variable.isCoord && target.variables.has(name)) {
      known.set(name, variable);
    } else if (taken.has(name) || target.variables.has(name)) {
      throw new ZarrError(
        "ALREADY_EXISTS",
        `${target.group.location.label()} already has ${show(name)}, and nothing was added; ` +
          "drop or rename it, or write over its values with { region }",
      );
    } else {
      added.set(name, variable);
    }
  }
  checkSizesAgree(added, target);
  checkAdditionsFit(target.variables, added);
  await placeVariables(known, { target, starts: new Map(), isAppending: false, signal });
  return added;
}

/** Each array is a copy of its own, and so appears only once it is whole. */
async function copyEach(group: Location, arrays: ArrayBlueprint[], settings: SaveSettings) {
  const { mode, encoding, chunks, path, ...runSettings } = settings;
  for (const array of arrays) {
    const blueprint = { groups: [], arrays: [{ ...array, path: "" }], isConsolidated: false };
    await runCopy({ target: group.child(array.path), blueprint }, runSettings);
  }
}

/** The group lists the coordinates that no new data variable does. */
async function listCoordinates(group: OpenNode, names: string[], signal?: AbortSignal) {
  if (names.length === 0) return;
  const { coordinates } = group.metadata.attrs;
  const all = new Set([...(typeof coordinates === "string" ? namesIn(coordinates) : []), ...names]);
  await updateAttributes(group, { coordinates: [...all].join(" ") }, signal);
}

/** Appends wait meanwhile, since they would not lengthen a variable that is still being written. */
export function saveAdding(
  data: DatasetData,
  location: Location,
  settings: SaveSettings,
): Promise<OpenNode> {
  const { signal } = settings;
  location.checkWritable();
  return withAppendsLocked(location, signal, async (transaction) => {
    const target = await openSettledDataset(location, settings, transaction);
    const { variables, unlisted } = withCoordinatesListed(await variablesFor(target, data, signal));
    const added = await newVariables(target, variables, signal);
    const coordinatesFirst = [...added].sort(
      ([, a], [, b]) => Number(b.isCoord) - Number(a.isCoord),
    );
    const zarrFormat = target.group.metadata.format;
    const arrays = await encodeVariables(new Map(coordinatesFirst), { ...settings, zarrFormat });
    await copyEach(location, arrays, settings);
    await listCoordinates(
      target.group,
      unlisted.filter((name) => added.has(name)),
      signal,
    );
    return refreshed(target.group, signal);
  });
}
