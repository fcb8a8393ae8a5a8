// Connects to the queue in Redis.
import { Queue } from "bullmq";
import { Redis } from "ioredis";
import { ZarrError } from "../api/index.js";

/** How to reach the job queue in Redis. */
export interface QueueOptions {
  /** The server's URL, such as `redis://host:6379`, or `rediss://:password@host:6380/2` for TLS. */
  redis: string;
  /**
   * The queue's name. Workers take only the jobs of their own queue. The default is `zarr-wasm`.
   */
  queue?: string;
  /**
   * Is called for each problem that does not end the work, such as a lost connection. The default
   * is `console.warn`.
   */
  onWarning?: (message: string) => void;
}

export interface Connection {
  client: Redis;
  queue: Queue;
  /** Passes on an error of Redis, unless it only repeats the last. */
  reportError(error: Error): void;
  close(): Promise<void>;
}

const DEFAULT_QUEUE = "zarr-wasm";
const CONNECT_TIMEOUT_MS = 10_000;

export function warnOnConsole(message: string): void {
  console.warn(`zarr-wasm: ${message}`);
}

/** The server's name for messages. The URL itself is never shown, since it may hold a password. */
function serverOf(address: string): string {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (url && /^rediss?:$/.test(url.protocol) && url.host && /^(\/\d*)?$/.test(url.pathname)) {
    return `Redis at ${url.host}`;
  }
  throw new ZarrError("INVALID_VALUE", "redis must be a URL such as redis://host:6379");
}

/** A failure to reach any of a host's addresses has no message of its own. */
function causeOf(error: NodeJS.ErrnoException): string {
  return error.message || error.code || error.name;
}

/** The first connection must succeed. One that is lost later is retried until it is back. */
async function connectClient(address: string, server: string): Promise<Redis> {
  const client = new Redis(address, { lazyConnect: true, maxRetriesPerRequest: null });
  const { promise: failure, stop } = watchForFailure(client);
  try {
    await Promise.race([failure, client.connect()]);
    return client;
  } catch (error) {
    // Further attempts may still report their own failures while the client shuts down.
    client.on("error", () => {});
    client.disconnect();
    throw new ZarrError("STORE_FAILED", `cannot use ${server}: ${causeOf(error as Error)}`);
  } finally {
    stop();
  }
}

/** Rejects with the client's first error, which says more than that the connection was closed. */
function watchForFailure(client: Redis): { promise: Promise<never>; stop(): void } {
  let fail: (error: Error) => void = () => {};
  const promise = new Promise<never>((_, reject) => {
    fail = reject;
  });
  const timer = setTimeout(() => fail(new Error("it does not answer")), CONNECT_TIMEOUT_MS);
  client.on("error", fail);
  const stop = (): void => {
    clearTimeout(timer);
    client.off("error", fail);
  };
  return { promise, stop };
}

export async function connect(options: QueueOptions): Promise<Connection> {
  const { redis, queue: name = DEFAULT_QUEUE, onWarning = warnOnConsole } = { ...options };
  const server = serverOf(redis);
  if (!/^[\w.-]+$/.test(name)) {
    throw new ZarrError("INVALID_VALUE", "a queue's name has only letters, digits, _, . and -");
  }
  const client = await connectClient(redis, server);
  let lastCause = "";
  const reportError = (error: Error): void => {
    if (causeOf(error) !== lastCause) onWarning(`${server}: ${causeOf(error)}`);
    lastCause = causeOf(error);
  };
  client.on("error", reportError);
  const queue = new Queue(name, { connection: client });
  queue.on("error", reportError);
  const close = async (): Promise<void> => {
    await queue.close();
    client.disconnect();
  };
  return { client, queue, reportError, close };
}

/** Runs `use` with a connection of its own, so that nothing is left for the caller to close. */
export async function withQueue<T>(
  options: QueueOptions,
  use: (queue: Queue) => Promise<T>,
): Promise<T> {
  const { queue, close } = await connect(options);
  try {
    return await use(queue);
  } finally {
    await close();
  }
}
