// Where S3 is and how to sign for it, by the environment variables that AWS's own tools read.
import { AwsV4Signer } from "aws4fetch";
import { ZarrError } from "../api/index.js";

/** Environment variables, such as `process.env`. */
export type Environment = Record<string, string | undefined>;

interface Credentials {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}

const DEFAULT_REGION = "us-east-1";
const S3_ADDRESS = /^s3:\/\/(?<bucket>[\w.-]+)(?<key>\/.*|)$/is;
/** Amazon's hosts for S3, with the bucket in front or without it. */
const AMAZON_HOST =
  /^(?:(?<bucket>.+)\.)?s3(?:[.-](?<region>[a-z]{2}(?:-[a-z]+)+-\d+))?\.amazonaws\.com(?:\.cn)?$/;

function readCredentials(environment: Environment): Credentials | undefined {
  const accessKeyId = environment.AWS_ACCESS_KEY_ID?.trim();
  const secretAccessKey = environment.AWS_SECRET_ACCESS_KEY?.trim();
  const sessionToken = environment.AWS_SESSION_TOKEN?.trim() || undefined;
  if (!accessKeyId && !secretAccessKey) return undefined;
  if (!accessKeyId || !secretAccessKey) {
    const absent = accessKeyId ? "AWS_SECRET_ACCESS_KEY" : "AWS_ACCESS_KEY_ID";
    throw new ZarrError("INVALID_VALUE", `${absent} is not set, although its other half is`);
  }
  // `Headers` would refuse these too, but with a message that quotes them.
  if (/[^ -~]/.test(accessKeyId + (sessionToken ?? ""))) {
    const problem = "holds a line break, or text that is not ASCII";
    throw new ZarrError("INVALID_VALUE", `AWS_ACCESS_KEY_ID or AWS_SESSION_TOKEN ${problem}`);
  }
  return { accessKeyId, secretAccessKey, sessionToken };
}

function readRegion(environment: Environment): string | undefined {
  const region = environment.AWS_REGION || environment.AWS_DEFAULT_REGION || undefined;
  if (region === undefined || /^[\w-]+$/.test(region)) return region;
  throw new ZarrError("INVALID_VALUE", "AWS_REGION must be a name such as eu-west-1");
}

function readEndpoint(environment: Environment): URL | undefined {
  if (environment.AWS_IGNORE_CONFIGURED_ENDPOINT_URLS?.toLowerCase() === "true") return undefined;
  const name = environment.AWS_ENDPOINT_URL_S3 ? "AWS_ENDPOINT_URL_S3" : "AWS_ENDPOINT_URL";
  const text = environment[name];
  if (!text) return undefined;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  throw new ZarrError("INVALID_VALUE", `${name} must be an http or https URL without a password`);
}

/** Encodes a key as S3 signs it, and keeps its slashes. */
function encodeKey(key: string): string {
  const percentEncode = (character: string): string =>
    `%${character.charCodeAt(0).toString(16).toUpperCase()}`;
  return encodeURIComponent(key)
    .replace(/[!'()*]/g, percentEncode)
    .replaceAll("%2F", "/");
}

/** Whether an address has the form `s3://bucket/key`. */
export function isS3Address(address: string): boolean {
  return S3_ADDRESS.test(address);
}

/** Amazon S3, or the server that stands in for it. */
export class S3Service {
  readonly #credentials: Credentials | undefined;
  readonly #region: string | undefined;
  readonly #endpoint: URL | undefined;
  readonly #signingKeys = new Map<string, ArrayBuffer>();

  constructor(environment: Environment) {
    this.#credentials = readCredentials(environment);
    this.#region = readRegion(environment);
    this.#endpoint = readEndpoint(environment);
  }

  /** The texts that must never be shown. There are none if requests go unsigned. */
  get secrets(): string[] {
    return Object.values(this.#credentials ?? {}).filter((secret) => secret !== undefined);
  }

  /** `path` is encoded, and is empty or starts with a slash. */
  #urlInBucket(bucket: string, path: string): string {
    if (this.#endpoint) {
      const { origin, pathname } = this.#endpoint;
      return `${origin}${pathname.replace(/\/+$/, "")}/${bucket}${path}`;
    }
    const region = this.#region;
    const domain = region?.startsWith("cn-") ? "amazonaws.com.cn" : "amazonaws.com";
    const regionalHost = `s3.${region}.${domain}`;
    // Other services' regions, such as `auto`, have no host at Amazon.
    const host = AMAZON_HOST.test(regionalHost) ? regionalHost : "s3.amazonaws.com";
    // Amazon's certificate does not cover a bucket name with dots in it.
    if (bucket.includes(".")) return `https://${host}/${bucket}${path}`;
    return `https://${bucket}.${host}${path}`;
  }

  /** The URL of an `s3://` address. */
  urlOf(address: string): string {
    const { bucket, key } = S3_ADDRESS.exec(address)?.groups ?? {};
    return this.#urlInBucket(bucket, encodeKey(key));
  }

  /**
   * The library turns an `s3://` address in kerchunk references into a URL at Amazon's global host.
   * This moves such a URL to the configured endpoint or region, and leaves any other as it is.
   */
  relocate(url: URL): URL {
    const host = AMAZON_HOST.exec(url.host)?.groups;
    if (!host || host.region || url.search) return url;
    if (host.bucket) return new URL(this.#urlInBucket(host.bucket, url.pathname));
    const [, bucket, ...segments] = url.pathname.split("/");
    const path = `/${segments.join("/")}`;
    return bucket.includes(".") ? new URL(this.#urlInBucket(bucket, path)) : url;
  }

  /** The region to sign a request for, or undefined if the credentials are not for its server. */
  #signingRegion(url: URL): string | undefined {
    if (this.#endpoint) {
      return url.origin === this.#endpoint.origin ? (this.#region ?? DEFAULT_REGION) : undefined;
    }
    const host = url.protocol === "https:" ? AMAZON_HOST.exec(url.host)?.groups : undefined;
    return host && (host.region ?? DEFAULT_REGION);
  }

  /** The headers with a signature, if the URL is this service's and has no signature yet. */
  async sign(method: string, url: URL, headers: Headers): Promise<Headers> {
    const region = this.#signingRegion(url);
    const isPresigned =
      url.searchParams.has("X-Amz-Signature") || url.searchParams.has("Signature");
    if (!this.#credentials || !region || isPresigned) return headers;
    const signer = new AwsV4Signer({
      ...this.#credentials,
      method,
      url: url.href,
      headers,
      service: "s3",
      region,
      cache: this.#signingKeys,
    });
    const signed = await signer.sign();
    return signed.headers;
  }
}
