export type SqlDialect = "postgresql" | "mysql" | "sqlite" | "mssql" | "trino" | "hive" | "jdbc";

/** The language of a template's output, which decides how an interpolated value is kept as text. */
export type Quoting =
  | "text"
  /** As `text`, in an argument that may be any JSON: there `{{ value | native }}` keeps its type. */
  | "data"
  | "shell"
  | "url"
  | "header"
  | "html"
  | "json"
  | "slack"
  /** The session's mode: whether `\` escapes inside ordinary string literals, and whether MySQL's `"` quotes a name. */
  | {
      sql: SqlDialect;
      backslashEscapes?: boolean;
      ansiQuotes?: boolean;
      /** Whether an earlier script may have changed that mode. */
      modeChanged?: boolean;
    };
