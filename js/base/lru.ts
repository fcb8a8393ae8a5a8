/** A map that drops its least recently used entries to stay within `maxBytes`. */
export class Lru<Value> {
  bytes = 0;
  readonly #entries = new Map<string, [Value, number]>();

  constructor(readonly maxBytes: number) {}

  get(key: string): Value | undefined {
    const entry = this.#entries.get(key);
    if (entry && this.#entries.delete(key)) this.#entries.set(key, entry);
    return entry?.[0];
  }

  set(key: string, value: Value, bytes: number): void {
    this.delete(key);
    if (bytes > this.maxBytes) return;
    this.bytes += bytes;
    for (const oldest of this.#entries.keys()) {
      if (this.bytes <= this.maxBytes) break;
      this.delete(oldest);
    }
    this.#entries.set(key, [value, bytes]);
  }

  delete(key: string): void {
    this.bytes -= this.#entries.get(key)?.[1] ?? 0;
    this.#entries.delete(key);
  }

  clear(): void {
    this.#entries.clear();
    this.bytes = 0;
  }
}
