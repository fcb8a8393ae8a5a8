// The script of each worker. The build bundles it into a string.
import { alignedLength } from "../base/bytes.js";
import { ZarrError } from "../base/errors.js";
import { builtin } from "../base/platform.js";
import { settings } from "../base/settings.js";
import { releaseCoreMemory } from "../core/builds.js";
import { useSentBuild, useSentPlugin } from "../core/sent-modules.js";
import type { Location } from "../storage/location.js";
import type { BlockingFolder } from "../stores/file-system/blocking-folder.js";
import { computeTask } from "./compute-task.js";
import {
  KEPT_BYTES_AFTER_COPY,
  type Reply,
  type Request,
  type TaskReply,
  type TaskRequest,
  toErrorReport,
} from "./messages.js";
import { readTask } from "./read-task.js";
import { type Performer, runTask } from "./run-task.js";
import { isWriting, type OutputConsumer, type Task, waitsForServer } from "./task.js";
import { unpackTask } from "./task-message.js";
import { openTaskLocation } from "./worker-stores.js";
import { writeTask } from "./write-task.js";

const HEARTBEAT_MS = 500;

function performerOf(task: Task): Performer {
  if (task.compute) return computeTask;
  return isWriting(task) ? writeTask : readTask;
}

const port = (builtin("worker_threads")?.parentPort ?? globalThis) as unknown as MessagePort;
/** Those of the tasks that are under way, by id. */
const controllers = new Map<number, AbortController>();

function post(reply: Reply, transfer: ArrayBuffer[] = []): void {
  port.postMessage(reply, transfer);
}

/** Copies each output out of wasm: into the reply's buffer, or if that is full into a new one. */
function collectOutputs(reply: TaskReply, transfer: ArrayBuffer[]): OutputConsumer {
  const buffer = reply.buffers.outputs;
  let offset = 0;
  const copyOf = (output: Uint8Array): Uint8Array => {
    if (offset + output.length > buffer.byteLength) {
      const copy = output.slice();
      transfer.push(copy.buffer);
      return copy;
    }
    const copy = new Uint8Array(buffer, offset, output.length);
    copy.set(output);
    offset += alignedLength(output.length);
    return copy;
  };
  return (index, output) => {
    reply.indexes.push(index);
    reply.outputs.push(output && copyOf(output));
  };
}

/** Only a folder on disk is written from a worker. */
function putFile(location: Location, task: Task, name: string, bytes: Uint8Array | null): void {
  try {
    (location.store as BlockingFolder).put(location.prefix + name, bytes, task.claims ?? []);
  } catch (cause) {
    throw location.failure({ verb: bytes ? "write" : "delete", name }, cause);
  }
}

async function perform(task: Task, reply: TaskReply, emit: OutputConsumer, signal: AbortSignal) {
  const location = task.location && (await openTaskLocation(task.location));
  if (task.location && !location) {
    reply.isStoreUnreachable = true;
    return;
  }
  const opening = task.compute?.sources.map(
    (own) => own.location && openTaskLocation(own.location),
  );
  await runTask(task, performerOf(task), {
    signal,
    emit,
    location,
    sourceLocations: opening && (await Promise.all(opening)),
    compute: (step) => step(),
    put: (name, bytes) => void putFile(location as Location, task, name, bytes),
  });
}

async function answer(request: TaskRequest): Promise<void> {
  const { id, buffers } = request;
  const task = unpackTask(request.task, buffers.inputs);
  if (request.build) useSentBuild(request.build);
  for (const [name, module] of Object.entries(request.plugins)) useSentPlugin(name, module);
  settings.concurrency = request.concurrency;

  const reply: TaskReply = { kind: "reply", id, outputs: [], indexes: [], buffers };
  const transfer = [buffers.inputs, buffers.outputs];
  const controller = new AbortController();
  controllers.set(id, controller);
  // A codec's module may have to be downloaded too.
  const mayWait = waitsForServer(task) || task.array.codecModules.size > 0;
  const heartbeat = mayWait ? setInterval(post, HEARTBEAT_MS, { kind: "alive" }) : undefined;
  try {
    await perform(task, reply, collectOutputs(reply, transfer), controller.signal);
  } catch (error) {
    if (error instanceof ZarrError) reply.error = toErrorReport(error);
    else if (!controller.signal.aborted) throw error;
  } finally {
    clearInterval(heartbeat);
    controllers.delete(id);
  }
  post(reply, transfer);
}

/** Ends this worker. The pool runs its tasks elsewhere, in the end where the error can be seen. */
function die(error: unknown): void {
  setTimeout(() => {
    throw error;
  });
}

port.onmessage = ({ data: request }: MessageEvent<Request>) => {
  if (request.kind === "task") answer(request).catch(die);
  else if (request.kind === "abort") controllers.get(request.id)?.abort();
  else releaseCoreMemory({ keptBytes: KEPT_BYTES_AFTER_COPY });
};
post({ kind: "alive" });
