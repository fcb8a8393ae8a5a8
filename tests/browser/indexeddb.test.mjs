import assert from "node:assert/strict";
import { test } from "node:test";
import { startBrowser } from "../support/browser.mjs";

const { browser, open, load, server } = await startBrowser();

for (const locks of [true, false]) {
  test(`two tabs writing interleaved rows lose nothing ${locks ? "with" : "without"} Web Locks, and it survives a reload`, async () => {
    const tabs = [await open(), await open()];
    const name = `rows-${locks}`;
    if (!locks) for (const tab of tabs) await tab.evaluate(() => delete Navigator.prototype.locks);
    await tabs[0].evaluate(async (name) => {
      const group = await zarr.createGroup(new zarr.IndexedDBStore(name));
      await group.createArray("rows", {
        shape: [40, 4],
        chunks: [10, 2],
        shards: [20, 2],
        dtype: "int32",
      });
      await group.createArray("log", { shape: [0], chunks: [7], dtype: "int32" });
    }, name);
    const write = async ([name, first]) => {
      const group = await zarr.openGroup(new zarr.IndexedDBStore(name));
      const rows = await group.openArray("rows");
      const log = await group.openArray("log");
      for (let row = first; row < 40; row += 2)
        await Promise.all([rows.set([row], row + 1), log.append(row + 1)]);
    };
    await Promise.all(tabs.map((tab, first) => tab.evaluate(write, [name, first])));
    await tabs[1].reload();
    await load(tabs[1]);
    const read = await tabs[1].evaluate(async (name) => {
      const group = await zarr.openGroup(new zarr.IndexedDBStore(name));
      return Promise.all(
        (await group.members()).map(async (member) => [
          ...(await (await group.openArray(member.name)).get()).data,
        ]),
      );
    }, name);
    const rows = Array.from({ length: 40 }, (_, row) => row + 1);
    assert.deepEqual(
      [read[0].sort((a, b) => a - b), read[1]],
      [rows, rows.flatMap((row) => [row, row, row, row])],
    );
  });
}

test("a tab that closes while it holds a lock does not block the rest", async () => {
  const holder = await open();
  const other = await open();
  await holder.evaluate(() =>
    new Promise((held) =>
      new zarr.IndexedDBStore("held").lock("/c/0", () => new Promise(held)),
    ).then(() => {}),
  );
  const writing = other.evaluate(async () => {
    const array = await zarr.createArray(new zarr.IndexedDBStore("held"), {
      shape: [2],
      dtype: "int8",
    });
    globalThis.blocked = await array
      .set([0], 1, { signal: AbortSignal.timeout(200) })
      .catch((error) => error.name);
    await array.set([1], 2);
    return [blocked, ...(await array.get()).data];
  });
  await other.waitForFunction(() => globalThis.blocked);
  await holder.close();
  assert.deepEqual(await writing, ["TimeoutError", 0, 2]);
});

test("layout 1 is as documented, and concurrent writes share transactions", async () => {
  const outcome = await (await open()).evaluate(async () => {
    const store = new zarr.IndexedDBStore("layout");
    await store.get("/warm");
    let transactions = 0;
    const { transaction } = IDBDatabase.prototype;
    IDBDatabase.prototype.transaction = function (...args) {
      transactions++;
      return transaction.apply(this, args);
    };
    await Promise.all(
      Array.from({ length: 50 }, (_, n) =>
        store.set(`/k${n}`, new Uint8Array(n === 0 ? 2 ** 20 + 5 : 0)),
      ),
    );
    const shared = transactions;
    const done = (request) =>
      new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
    const database = await done(indexedDB.open("layout"));
    const table = (name) => database.transaction(name).objectStore(name);
    const entry = await done(table("entries").get("/k0"));
    const pages = [
      await done(table("pages").getAllKeys()),
      (await done(table("pages").getAll())).map((page) => page.length),
    ];
    const { version } = database;
    database.close();
    (await done(indexedDB.open("layout", 2))).close();
    return {
      shared,
      version,
      entry: [entry.size, typeof entry.tag],
      pages,
      newer: await store.get("/k0").catch((error) => error.code),
    };
  });
  assert.deepEqual(outcome, {
    shared: 1,
    version: 1,
    entry: [2 ** 20 + 5, "string"],
    pages: [
      [
        ["/k0", 0],
        ["/k0", 1],
      ],
      [2 ** 20, 5],
    ],
    newer: "UNSUPPORTED",
  });
});

test("a full quota is named, and loses nothing", async () => {
  const inContext = await browser.newContext();
  const page = await open({ inContext });
  await (await inContext.newCDPSession(page)).send("Storage.overrideQuotaForOrigin", {
    origin: server.url,
    quotaSize: 1 << 20,
  });
  const outcome = await page.evaluate(async () => {
    const array = await zarr.createArray(new zarr.IndexedDBStore("small"), {
      shape: [1 << 20],
      chunks: [1 << 20],
      dtype: "float64",
    });
    await array.set([0], 1);
    const error = await array
      .set(null, Float64Array.from({ length: 1 << 20 }, Math.random))
      .catch((cause) => cause);
    return [error?.code, error?.message, await array.get([0])];
  });
  assert.deepEqual([outcome[0], outcome[2]], ["STORE_FAILED", 1]);
  assert.match(outcome[1], /quota is full/);
});

test("requests made before close do not bring back the database that is then deleted", async () => {
  const names = await (await open()).evaluate(async () => {
    for (const method of ["get", "set"]) {
      const store = new zarr.IndexedDBStore(`closed-${method}`);
      const request = store[method]("/a", method === "set" ? Uint8Array.of(1) : undefined);
      await store.close();
      const deleting = indexedDB.deleteDatabase(store.name);
      await new Promise((resolve) => deleting.addEventListener("success", resolve));
      await request;
    }
    return (await indexedDB.databases()).map(({ name }) => name);
  });
  const returned = names.filter((name) => name.startsWith("closed-"));
  assert.deepEqual(returned, []);
});
