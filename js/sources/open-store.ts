// Turns a path or a URL into what the API takes, with the credentials that a private server needs.
import {
  FetchStore,
  ReferenceStore,
  type Source,
  type Store,
  ZarrError,
  ZipStore,
} from "../api/index.js";
import { privateFetch, type StoreCredentials } from "./private-fetch.js";
import { onlyOriginInReferences } from "./reference-servers.js";
import { type Environment, isS3Address, S3Service } from "./s3.js";

/** How to reach a private store. */
export interface OpenStoreOptions {
  /** They go to the address's own server, and to no other that it redirects or refers to. */
  headers?: Record<string, string>;
  /** The server that gets the headers instead, such as one that kerchunk references point at. */
  headerOrigin?: string;
  /** The statuses besides 404 by which a server says that a key of a folder is absent. */
  missingStatuses?: number[];
  /** Where the `AWS_*` variables are. The default is `process.env`. */
  environment?: Environment;
}

// The API knows these names too, but only in an address that comes without credentials.
const METADATA_FILE_AT_END = /\/(zarr\.json|\.zarray|\.zgroup|\.zattrs|\.zmetadata)(?=$|\?)/;
const ZIP_NAME = /\.zip$/i;
const OME_ZIP_NAME = /\.ozx$/i;
const REFERENCES_NAME = /(?<!(^|[/\\])zarr)\.(json|parq(uet)?[/\\]?)$/i;
const NODE_KEYS = ["/zarr.json", "/.zarray", "/.zgroup"];
const CREDENTIAL_VARIABLES = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];

/** Whether an address is a URL of something that is not on this machine's disk. */
export function isRemote(address: string): boolean {
  return /^[a-z][\w+.-]+:\/\//i.test(address) && !/^file:/i.test(address);
}

/** An address without the query and the fragment that it may have if it is a URL. */
export function withoutQuery(address: string): string {
  return isRemote(address) ? address.split(/[?#]/)[0] : address;
}

/** The origin that the requests for a remote address go to. */
export function originOf(address: string, environment: Environment = process.env): string {
  const url = isS3Address(address) ? new S3Service(environment).urlOf(address) : address;
  return new FetchStore(url).url.origin;
}

function parseHeaders(headers: Record<string, string> | undefined): Headers {
  try {
    return new Headers(headers);
  } catch {
    // The cause is left out, since it quotes the header.
    const reason = "it may hold a line break, or text that is not Latin-1";
    throw new ZarrError("INVALID_VALUE", `a header is not valid; ${reason}`);
  }
}

/** Why a zip or a reference set does not open, or undefined if it does. */
async function failureToOpen(store: Store): Promise<ZarrError | undefined> {
  try {
    await store.get("/");
    return undefined;
  } catch (error) {
    if (error instanceof ZarrError) return error;
    throw error;
  }
}

/** A folder can have any name, so one that is named like a file of some format may be neither. */
async function fileOrFolder(file: Store, folder: Store): Promise<Store> {
  const failure = await failureToOpen(file);
  if (!failure) return file;
  if (failure.code === "NOT_FOUND") return folder;
  const answers = await Promise.allSettled(NODE_KEYS.map(async (key) => folder.get(key)));
  const hasNode = answers.some((answer) => answer.status === "fulfilled" && answer.value);
  return hasNode ? folder : file;
}

/** On disk, only kerchunk references can lead to a server. */
async function openLocal(path: string, options: Required<OpenStoreOptions>): Promise<Source> {
  if (!REFERENCES_NAME.test(path)) return path;
  const hasHeaders = Object.keys(options.headers).length > 0;
  const hasAwsVariables = Object.keys(options.environment).some((name) => name.startsWith("AWS_"));
  if (!hasHeaders && !hasAwsVariables) return path;
  const s3 = new S3Service(options.environment);
  const access: StoreCredentials = {
    headers: parseHeaders(options.headers),
    headerOrigin: undefined,
    s3,
  };
  const fetch = privateFetch({ ...access, followsReferences: true });
  const store = new ReferenceStore(path, { fetch });
  // It is a folder or nothing yet, or else the API will say what is wrong with it.
  if (await failureToOpen(store)) return path;
  if (!hasHeaders) return store;
  const headerOrigin = options.headerOrigin || (await onlyOriginInReferences(path));
  const withHeaders = privateFetch({ ...access, headerOrigin, followsReferences: true });
  return new ReferenceStore(path, { fetch: withHeaders });
}

/** A web server chooses what its references point at, so they cannot use our keys to S3. */
function withoutCredentials(environment: Environment): Environment {
  const entries = Object.entries(environment);
  return Object.fromEntries(entries.filter(([name]) => !CREDENTIAL_VARIABLES.includes(name)));
}

async function openRemote(address: string, options: Required<OpenStoreOptions>): Promise<Source> {
  const { environment, missingStatuses } = options;
  const s3 = isS3Address(address) ? new S3Service(environment) : undefined;
  const url = (s3?.urlOf(address) ?? address).replace(METADATA_FILE_AT_END, "/");
  const name = withoutQuery(url);
  const isReferences = REFERENCES_NAME.test(name);
  const hasSecrets = Object.keys(options.headers).length > 0 || Boolean(s3?.secrets.length);
  // Without a hook, the library can let its workers fetch.
  if (!hasSecrets && !isReferences && missingStatuses.length === 0) return url;

  const headers = parseHeaders(options.headers);
  const access = { headers, headerOrigin: options.headerOrigin || originOf(url), s3 };
  const fetch = privateFetch(access);
  if (ZIP_NAME.test(name)) return new ZipStore(url, { fetch });
  const folder = new FetchStore(url, { fetch, missingStatuses });
  if (OME_ZIP_NAME.test(name)) return fileOrFolder(new ZipStore(url, { fetch }), folder);
  if (!isReferences) return folder;

  const endpointNames = ["AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"];
  if (!hasSecrets && !endpointNames.some((variable) => environment[variable])) return url;
  const followReferences = privateFetch({
    ...access,
    s3: s3 ?? new S3Service(withoutCredentials(environment)),
    followsReferences: true,
  });
  return fileOrFolder(new ReferenceStore(url, { fetch: followReferences }), folder);
}

/**
 * What to give the API for a path or a URL, to read or to write. Requests for an `s3://` address
 * are signed if the environment has AWS's keys.
 *
 * @example
 * const group = await openGroup(await openStore("s3://bucket/weather.zarr"));
 */
export function openStore(address: string, options: OpenStoreOptions = {}): Promise<Source> {
  const { headers = {}, headerOrigin = "", missingStatuses = [] } = options;
  const { environment = process.env } = options;
  const settings = { headers, headerOrigin, missingStatuses, environment };
  return isRemote(address) ? openRemote(address, settings) : openLocal(address, settings);
}
