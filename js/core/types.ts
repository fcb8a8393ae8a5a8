// The types that cross the boundary. They are generated from the structs in src/wasm.
export type {
  ArrayDescription,
  ArrayFootprint,
  ArraySpec,
  CfCoding,
  Choice,
  ConsolidatedChange,
  ConversionSpec,
  CopyDescription,
  CoreSelection,
  CoreSelector,
  Descendant,
  ElementDescription,
  MetadataFile,
  NodeDescription,
  ViewGrain,
  ViewTile,
} from "./generated/full.js";
