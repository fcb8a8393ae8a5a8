// Models of other systems' disks, laid over Node's `fs` here and in the library's workers.
import fs from "node:fs";
import threads from "node:worker_threads";
import * as zarr from "zarr-wasm";

// A model is sent to workers as text, so it may use nothing but its arguments. `intercept(name,
// hooks)` hooks both forms of a call, `note()` counts an effect, and `real` is the plain `fs`.

/**
 * Windows, on which another program has every file open for a moment. Each call that this stops
 * fails `failures` times before it gets through.
 */
export function windows({ intercept, note }, { failures = 2, only } = {}) {
  const CLAIM = /\.zarr-wasm-lock\/[^/]+$/;
  const calls = [
    { name: "rename", code: "EPERM", paths: /./ },
    { name: "unlink", code: "EBUSY", paths: /./ },
    // Nobody has a file open that is only just being made.
    { name: "open", code: "EBUSY", paths: /(?<!-tmp)$/ },
    // These meet a lock's folder that another process is listing or deleting.
    { name: "mkdir", code: "EPERM", paths: CLAIM },
    { name: "stat", code: "EPERM", paths: CLAIM },
    { name: "rmdir", code: "EACCES", paths: CLAIM },
    { name: "readdir", code: "EPERM", paths: /\.zarr-wasm-lock$/ },
  ];
  const failedByCall = new Map();
  for (const { name, code, paths } of calls) {
    const before = (path) => {
      if ((only && name !== only) || !paths.test(path)) return;
      const call = `${name} ${path}`;
      const failed = failedByCall.get(call) ?? 0;
      failedByCall.set(call, failed < failures ? failed + 1 : 0);
      if (failed >= failures) return;
      note();
      throw Object.assign(new Error(`${code}: the file is in use, ${call}`), { code });
    };
    intercept(name, { before });
  }
}

/**
 * macOS on exFAT or SMB, which keeps the extended attributes of `name` in the file `._name`. The
 * kernel moves and deletes that twin with its owner, and lets a folder go that holds only twins.
 */
export function appleDouble({ intercept, note, real }) {
  const twinOf = (path) => path.replace(/([^/]+)\/?$/, "._$1");
  const isTwin = (path) => /(^|\/)\._[^/]*$/.test(path);
  const attempt = (call) => {
    try {
      call();
    } catch (error) {
      // There is no twin, or another writer has removed the folder.
      if (error.code !== "ENOENT" && error.code !== "ENOTDIR") throw error;
    }
  };
  const addTwin = (path) => {
    if (isTwin(path)) return;
    note();
    attempt(() => real.writeFileSync(twinOf(path), "AppleDouble"));
  };
  const removeTwin = (path) => attempt(() => real.unlinkSync(twinOf(path)));
  const removeOrphans = (folder) => {
    const names = real.readdirSync(folder);
    if (names.every(isTwin)) for (const name of names) real.unlinkSync(`${folder}/${name}`);
  };
  // exFAT lists in the order of creation, and a twin is made after its owner.
  const rankOf = (entry) => Number(isTwin(entry.name ?? entry));
  intercept("readdir", { reorder: (entries) => entries.sort((a, b) => rankOf(a) - rankOf(b)) });
  intercept("writeFile", { after: addTwin });
  intercept("mkdir", { after: addTwin });
  intercept("unlink", { after: removeTwin });
  intercept("rm", { after: removeTwin });
  intercept("rmdir", { before: (path) => attempt(() => removeOrphans(path)), after: removeTwin });
  intercept("rename", {
    after: (from, to) => attempt(() => real.renameSync(twinOf(from), twinOf(to))),
  });
}

/** Hooks the calls on paths in `folder`. Returns a function that undoes that. */
function install(fs, model, { folder, platform, options, counts, thread }) {
  const real = { ...fs };
  const realPromises = { ...fs.promises };
  const realPlatform = process.platform;
  // Node's own functions call one another, and so does a model.
  let isInsideCall = false;
  const inside = (call) => {
    isInsideCall = true;
    try {
      return call();
    } finally {
      isInsideCall = false;
    }
  };
  const isModelled = ([path]) => !isInsideCall && String(path).startsWith(folder);
  const intercept = (name, { before, after, reorder }) => {
    fs[`${name}Sync`] = (...args) => {
      if (!isModelled(args)) return real[`${name}Sync`](...args);
      return inside(() => {
        before?.(...args);
        const result = real[`${name}Sync`](...args);
        after?.(...args);
        return reorder?.(result) ?? result;
      });
    };
    fs.promises[name] = async (...args) => {
      if (!isModelled(args)) return realPromises[name](...args);
      inside(() => before?.(...args));
      const result = await realPromises[name](...args);
      inside(() => after?.(...args));
      return reorder?.(result) ?? result;
    };
  };
  model({ intercept, real, note: () => Atomics.add(counts, thread, 1) }, options);
  Object.defineProperty(process, "platform", { value: platform });
  return () => {
    for (const name of Object.keys(realPromises).filter((own) => `${own}Sync` in real)) {
      fs[`${name}Sync`] = real[`${name}Sync`];
      fs.promises[name] = realPromises[name];
    }
    Object.defineProperty(process, "platform", { value: realPlatform });
  };
}

/** Replaces the workers that are running by `count` that start afresh. */
function restartWorkers(count) {
  zarr.configure({ workers: 0 });
  zarr.configure({ workers: count });
}

/**
 * Lays a model over `folder` until the test ends. Returns a function that says how often the model
 * has had an effect, as `{ here, inWorkers }`.
 */
export function useModel(test, model, { folder, platform, ...options }) {
  const counts = new Int32Array(new SharedArrayBuffer(8));
  const settings = { folder, platform, options, counts };
  const uninstall = install(fs, model, { ...settings, thread: 0 });
  const { Worker } = threads;
  const prelude = `(${install})(require("fs"), ${model}, require("worker_threads").workerData);`;
  threads.Worker = class extends Worker {
    constructor(source, given) {
      super(prelude + source, { ...given, workerData: { ...settings, thread: 1 } });
    }
  };
  restartWorkers(2);
  test.after(() => {
    uninstall();
    threads.Worker = Worker;
    restartWorkers(undefined);
  });
  return () => ({ here: counts[0], inWorkers: counts[1] });
}
