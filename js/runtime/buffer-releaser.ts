// Frees buffers as soon as they have been used. The garbage collector would let tens of megabytes
// pile up first, which a budget would have to allow for.
import { IS_WORKERD } from "../base/workerd.js";

/** Smaller buffers are not worth the trouble. */
const LEAST_BYTES = 64 << 10;

let closedPort: MessagePort | undefined;

/** The caller must own the whole buffer. One that is sent to a closed port is freed at once. */
export function releaseBuffer({ buffer }: Uint8Array): void {
  if (IS_WORKERD || buffer.byteLength < LEAST_BYTES) return;
  if (!closedPort) {
    closedPort = new MessageChannel().port1;
    closedPort.close();
  }
  closedPort.postMessage(null, [buffer as ArrayBuffer]);
}

/** Collects the buffers that a store has given away, until their chunks have been decoded. */
export class BufferReleaser {
  readonly #buffers: Uint8Array[] = [];

  add(bytes: Uint8Array): void {
    this.#buffers.push(bytes);
  }

  releaseAll(): void {
    for (const bytes of this.#buffers.splice(0)) releaseBuffer(bytes);
  }
}
