// How S3's ListObjectsV2 and Azure's List Blobs are asked, and how their XML is read.
import { parseXml, XmlElement, XmlError } from "@rgrove/parse-xml";
import { decodeSegment } from "../addresses.js";

/** One page of a listing. */
export interface Page {
  /** The prefix that the server says it has listed. */
  prefix: string;
  keys: string[];
  /** The folders of a shallow listing, each with a trailing slash. */
  folders: string[];
  /** What asks for the next page. It is empty on the last. */
  token: string;
  /** Whether the server says that more follows. */
  isTruncated: boolean;
}

export interface Dialect {
  /** The query parameters that ask for a listing. */
  parameters: string;
  /** The name of the parameter that takes a page's token. */
  tokenParameter: string;
  rootName: string;
  readPage(root: XmlElement): Page;
}

/** The child elements of this name, whatever their namespace. */
function childrenNamed(parent: XmlElement | undefined, name: string): XmlElement[] {
  const elements = parent?.children.filter((child) => child instanceof XmlElement) ?? [];
  return elements.filter((element) => localName(element) === name);
}

function localName(element: XmlElement): string {
  return element.name.replace(/^.*:/, "");
}

/** The text of the element that these names lead down to. It is empty if there is none. */
function textAt(parent: XmlElement | undefined, ...names: string[]): string {
  let element = parent;
  for (const name of names) element = childrenNamed(element, name).at(0);
  return element?.text ?? "";
}

export const S3: Dialect = {
  parameters: "list-type=2",
  tokenParameter: "continuation-token",
  rootName: "ListBucketResult",
  readPage: (root) => ({
    prefix: textAt(root, "Prefix"),
    keys: childrenNamed(root, "Contents").map((object) => textAt(object, "Key")),
    folders: childrenNamed(root, "CommonPrefixes").map((folder) => textAt(folder, "Prefix")),
    token: textAt(root, "NextContinuationToken"),
    isTruncated: textAt(root, "IsTruncated").trim() === "true",
  }),
};

/** Azure percent-encodes a name that XML cannot hold. */
function blobName(entry: XmlElement): string {
  const name = childrenNamed(entry, "Name").at(0);
  return name?.attributes.Encoded === "true" ? decodeSegment(name.text) : (name?.text ?? "");
}

/** A Data Lake account lists each folder as an empty blob. */
function isFolderBlob(blob: XmlElement): boolean {
  const isMarked = textAt(blob, "Metadata", "hdi_isfolder") === "true";
  return isMarked || textAt(blob, "Properties", "ResourceType") === "directory";
}

export const AZURE: Dialect = {
  parameters: "restype=container&comp=list&include=metadata",
  tokenParameter: "marker",
  rootName: "EnumerationResults",
  readPage(root) {
    const entries = childrenNamed(root, "Blobs").at(0);
    const blobs = childrenNamed(entries, "Blob").filter((blob) => !isFolderBlob(blob));
    const token = textAt(root, "NextMarker");
    return {
      prefix: textAt(root, "Prefix"),
      keys: blobs.map(blobName),
      folders: childrenNamed(entries, "BlobPrefix").map(blobName),
      token,
      isTruncated: token !== "",
    };
  },
};

/** The page, or else what is wrong with the text. */
export function parsePage(dialect: Dialect, text: string): Page | { problem: string } {
  let root: XmlElement | null;
  try {
    root = parseXml(text).root;
  } catch (error) {
    if (!(error instanceof XmlError)) throw error;
    // The error's own message quotes the text, which may quote the request.
    return { problem: `is not well-formed XML, at line ${error.line}, column ${error.column}` };
  }
  if (!root || localName(root) !== dialect.rootName) return { problem: "is not a listing" };
  return dialect.readPage(root);
}
