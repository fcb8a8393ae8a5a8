// The options for private servers, and which address each header is for. No message here may quote
// a header.
import type { Source } from "../api/index.js";
import { isRemote, type OpenStoreOptions, openStore, originOf } from "../sources/open-store.js";
import { isS3Address } from "../sources/s3.js";
import { type CommandOption, type OptionLists, type OptionValues, UsageError } from "./command.js";

/** How to reach a command's two addresses. It holds secrets, so it is no part of a request. */
export interface Access {
  source: OpenStoreOptions;
  target: OpenStoreOptions;
  /** For any further address, such as that of `--temp`. */
  other: OpenStoreOptions;
}

/** The options of a command that takes one address. */
export const HEADER_OPTIONS: Record<string, CommandOption> = {
  header: {
    valueName: "'NAME: VALUE'",
    help: "Send this header to a private server; may be repeated",
    isRepeatable: true,
  },
  "header-origin": {
    valueName: "URL",
    help: "The server that --header is for, if that is not the first one among the addresses",
  },
  "missing-status": {
    valueName: "STATUS",
    help: "Take this HTTP status, such as 403, to mean that a key is absent",
  },
};

/** The options of a command that takes two. */
export const TWO_ADDRESS_OPTIONS: Record<string, CommandOption> = {
  ...HEADER_OPTIONS,
  "target-header": {
    valueName: "'NAME: VALUE'",
    help: "A header for the second address alone; may be repeated",
    isRepeatable: true,
  },
};

const HEADER = /^(?<name>[\w!#$%&'*+.^`|~-]+):[ \t]*(?<value>\S.*)$/s;

function parseHeaders(option: string, lists: OptionLists): Record<string, string> {
  const headers = new Map<string, string>();
  for (const text of lists[option] ?? []) {
    const parts = HEADER.exec(text)?.groups;
    if (!parts) throw new UsageError(`--${option} takes 'NAME: VALUE', in quotes`);
    const name = parts.name.toLowerCase();
    const earlier = headers.get(name);
    headers.set(name, earlier ? `${earlier}, ${parts.value}` : parts.value);
  }
  return Object.fromEntries(headers);
}

function parseOrigin(text: string | undefined): string | undefined {
  if (text === undefined) return undefined;
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) return new URL(text).origin;
  throw new UsageError("--header-origin takes a URL such as https://example.org");
}

function parseMissingStatuses(text: string | undefined): number[] {
  if (text === undefined) return [];
  if (/^4\d\d$/.test(text)) return [Number(text)];
  throw new UsageError("--missing-status takes an HTTP status from 400 to 499, such as 403");
}

/** The origin of the first URL. S3 has credentials of its own, so it counts last. */
function firstOrigin(addresses: string[]): string | undefined {
  const urls = addresses.filter(isRemote);
  const first = urls.find((address) => !isS3Address(address)) ?? urls.at(0);
  return first === undefined ? undefined : originOf(first);
}

/** `--header` goes to one origin, whichever of the addresses lie there. */
export function parseAccess(
  addresses: string[],
  options: OptionValues,
  lists: OptionLists,
): Access {
  const headers = parseHeaders("header", lists);
  const givenOrigin = parseOrigin(options["header-origin"]);
  const headerOrigin = lists.header ? (givenOrigin ?? firstOrigin(addresses)) : undefined;
  const missingStatuses = parseMissingStatuses(options["missing-status"]);
  const source = { headers, headerOrigin, missingStatuses };
  // Without an origin, the headers are for the server that the source's references name.
  const other = headerOrigin ? source : { missingStatuses };
  if (!lists["target-header"]) return { source, target: other, other };
  const target = { headers: parseHeaders("target-header", lists), missingStatuses };
  return { source, target, other };
}

/** The store of a command's only address. */
export function openSource(
  address: string,
  options: OptionValues,
  lists: OptionLists,
): Promise<Source> {
  return openStore(address, parseAccess([address], options, lists).source);
}
