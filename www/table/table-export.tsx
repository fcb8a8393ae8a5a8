import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { tableAsCsv } from "../analysis/csv.js";
import { download } from "../download.js";
import { useAsync } from "../hooks.js";
import { Working } from "../panels/working.js";
import { Problem } from "../problems/problem.js";
import type { TableSource } from "./rows.js";

interface TableExportProps {
  table: TableSource;
  /** Without its ending. */
  fileName: string;
}

/** The button that exports a whole table, with its progress. */
export function TableExport({ table, fileName }: TableExportProps): JSX.Element {
  // Each click makes a new request, for the table as it is then.
  const [request, setRequest] = useState<{ table: TableSource }>();
  const exporting = useAsync(
    async (signal, onProgress) => {
      if (request)
        download(await tableAsCsv(request.table, { signal, onProgress }), `${fileName}.csv`);
    },
    [request],
  );
  return (
    <>
      <button
        type="button"
        aria-label="Export the table as CSV"
        onClick={() => setRequest({ table })}
      >
        CSV
      </button>
      {request && exporting.isPending && (
        <Working
          label="Exporting"
          progress={exporting.progress}
          onCancel={() => setRequest(undefined)}
        />
      )}
      {exporting.error !== undefined && <Problem error={exporting.error} />}
    </>
  );
}
