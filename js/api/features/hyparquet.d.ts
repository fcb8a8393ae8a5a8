// The library builds without its optional peer. js/stores/references/parquet-file.ts has the types
// of the part that it uses.
declare module "hyparquet";
