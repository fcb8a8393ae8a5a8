// A folder that was dropped on the page or chosen in a file input. Its files are listed once.
import { FileIndex } from "../file-index.js";
import { readBlob } from "../store.js";
import type { Directory } from "./directory.js";

interface ListedFile {
  path: string;
  /** Opens the file, which is not done until it is read. */
  file: () => File | Promise<File>;
}

function openFileEntry(entry: FileSystemFileEntry): Promise<File> {
  return new Promise((resolve, reject) => entry.file(resolve, reject));
}

function readNextBatch(reader: FileSystemDirectoryReader): Promise<FileSystemEntry[]> {
  return new Promise((resolve, reject) => reader.readEntries(resolve, reject));
}

/** All the files at or below an entry of a drop. */
async function listDroppedFiles(entry: FileSystemEntry): Promise<ListedFile[]> {
  if (entry.isFile) {
    return [{ path: entry.fullPath, file: () => openFileEntry(entry as FileSystemFileEntry) }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const filesByChild: ListedFile[][] = [];
  // A reader gives its entries in batches, until an empty one.
  while (true) {
    const children = await readNextBatch(reader);
    if (children.length === 0) return filesByChild.flat();
    filesByChild.push(...(await Promise.all(children.map(listDroppedFiles))));
  }
}

function listInputFiles(files: File[]): ListedFile[] {
  return files.map((file) => ({ path: file.webkitRelativePath || file.name, file: () => file }));
}

/** Opens a dropped folder, or the files of a `webkitdirectory` input. */
export async function openReadOnlyDirectory(
  source: FileSystemDirectoryEntry | File[],
): Promise<Directory> {
  const files = Array.isArray(source) ? listInputFiles(source) : await listDroppedFiles(source);
  const index = new FileIndex(files);
  return {
    async read(key, range) {
      const openFile = index.find(key);
      if (!openFile) return undefined;
      return readBlob(await openFile(), range);
    },
    list: (prefix) => index.list(prefix),
  };
}
