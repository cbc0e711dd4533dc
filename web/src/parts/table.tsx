import type { ComponentChildren } from "preact";

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ComponentChildren;
  /** Classes: "figure" is set to the right, "text" may wrap, and a narrow screen leaves out "extra". */
  style?: string;
}

interface Props<Row> {
  label: string;
  columns: (Column<Row> | false)[];
  rows: Row[];
  keyOf: (row: Row) => string;
  classOf?: (row: Row) => string | undefined;
  /** Hears of the row under the pointer or with the focus, and null once there is none. */
  onPoint?: (row: Row | null) => void;
}

export function Table<Row>({ label, rows, keyOf, classOf, onPoint, ...props }: Props<Row>) {
  const columns = props.columns.filter((column) => column !== false);
  return (
    <div class="table">
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map(({ title, style }) => (
              <th key={title} scope="col" class={style}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody onPointerLeave={() => onPoint?.(null)} onFocusOut={() => onPoint?.(null)}>
          {rows.map((row) => (
            <tr
              key={keyOf(row)}
              class={classOf?.(row)}
              onPointerEnter={() => onPoint?.(row)}
              onFocusIn={() => onPoint?.(row)}
            >
              {columns.map(({ title, style, cell }) => (
                <td key={title} class={style}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
