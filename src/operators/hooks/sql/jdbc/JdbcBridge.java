import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.*;
import java.math.*;
import java.sql.*;
import java.time.*;
import java.time.format.DateTimeFormatter;
import java.util.*;
import java.util.concurrent.*;

/** The other end of the bridge for JDBC (see bridge.ts). A JDK of version 11 or later runs it from source. */
public class JdbcBridge {
  static final PrintWriter replies = new PrintWriter(new BufferedWriter(new OutputStreamWriter(System.out, UTF_8)));
  static Connection connection;
  static boolean inTransaction;
  static volatile Statement running;

  public static void main(String[] args) throws IOException {
    // Some drivers print.
    System.setOut(System.err);
    TimeZone.setDefault(TimeZone.getTimeZone("UTC"));
    ExecutorService worker = Executors.newSingleThreadExecutor();
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line; (line = requests.readLine()) != null; ) {
      String[] words = line.split(" ");
      if (words[0].equals("cancel")) cancel();
      else worker.execute(() -> answer(words));
    }
    // The task is done or dead. A driver that hangs must not keep this process.
    CompletableFuture.delayedExecutor(5, TimeUnit.SECONDS).execute(() -> Runtime.getRuntime().halt(1));
    cancel();
    worker.execute(() -> answer(new String[] {"close"}));
    worker.execute(() -> System.exit(0));
  }

  static void cancel() {
    try {
      Statement statement = running;
      if (statement != null) statement.cancel();
    } catch (SQLException finishedMeanwhile) {
      // The caller closes the session next, whatever happened.
    }
  }

  static void answer(String[] words) {
    try {
      Object[] fields = Arrays.stream(words).skip(1).map(JdbcBridge::decode).toArray();
      replies.println("{\"done\":" + perform(words[0], fields) + "}");
    } catch (SQLException error) {
      String code = error.getSQLState() == null ? "" : ",\"code\":" + quote(error.getSQLState());
      replies.println("{\"error\":" + quote(String.valueOf(error.getMessage())) + code + "}");
    } catch (Throwable error) {
      replies.println("{\"error\":" + quote(error.toString()) + "}");
    }
    replies.flush();
  }

  static Object decode(String field) {
    byte[] bytes = Base64.getDecoder().decode(field.substring(1));
    String text = new String(bytes, UTF_8);
    switch (field.charAt(0)) {
      case 'n': return null;
      case 'x': return bytes;
      case 'b': return Boolean.valueOf(text);
      case 'f': return Double.valueOf(text);
      case 't': return Timestamp.from(Instant.parse(text));
      case 'i':
        int bits = new BigInteger(text).bitLength();
        if (bits < 32) return Integer.valueOf(text);
        return bits < 64 ? (Object) Long.valueOf(text) : new BigDecimal(text);
      default: return text;
    }
  }

  static Integer perform(String command, Object[] fields) throws Exception {
    switch (command) {
      case "execute":
        // H2 turns autocommit on again when a script commits what it began.
        if (inTransaction) connection.setAutoCommit(false);
        return execute((String) fields[0], Arrays.copyOfRange(fields, 1, fields.length));
      case "open":
        inTransaction = false;
        connection = open((String) fields[0], (String) fields[1], (String) fields[2], (String) fields[3]);
        break;
      case "close":
        // Some drivers commit on closing.
        if (!connection.getAutoCommit()) connection.rollback();
        connection.close();
        break;
      case "BEGIN":
        connection.setAutoCommit(false);
        inTransaction = true;
        break;
      default:
        inTransaction = false;
        if (command.equals("COMMIT")) connection.commit();
        else connection.rollback();
        connection.setAutoCommit(true);
    }
    return null;
  }

  static Connection open(String driverClass, String url, String user, String password) throws Exception {
    Properties properties = new Properties();
    if (user != null) properties.setProperty("user", user);
    if (password != null) properties.setProperty("password", password);
    DriverManager.setLoginTimeout(30);
    try {
      if (!driverClass.isEmpty()) Class.forName(driverClass);
      DriverManager.getDriver(url);
    } catch (ClassNotFoundException | SQLException missing) {
      throw new SQLException("No driver takes this URL. Check driver_path and driver_class. (" + missing + ")");
    }
    return DriverManager.getConnection(url, properties);
  }

  static Integer execute(String text, Object[] values) throws SQLException {
    boolean bound = values.length > 0;
    try (Statement statement = bound ? connection.prepareStatement(text) : connection.createStatement()) {
      for (int i = 0; i < values.length; i++) ((PreparedStatement) statement).setObject(i + 1, values[i]);
      statement.setFetchSize(1000);
      running = statement;
      try {
        return sendResults(statement, bound ? ((PreparedStatement) statement).execute() : statement.execute(text));
      } finally {
        sendNotices(statement);
      }
    } finally {
      running = null;
    }
  }

  static Integer sendResults(Statement statement, boolean hasRows) throws SQLException {
    Integer changed = null;
    // A batch has several results, and the error of a later statement shows only when its result is read.
    for (int count; ; hasRows = statement.getMoreResults()) {
      if (hasRows) sendRows(statement.getResultSet());
      else if ((count = statement.getUpdateCount()) >= 0) changed = count;
      else return changed;
    }
  }

  static void sendNotices(Statement statement) {
    try {
      sendNotices(statement.getWarnings());
    } catch (SQLException unavailable) {
      // This must not replace the statement's own outcome.
    }
  }

  static void sendNotices(SQLWarning first) {
    for (SQLWarning each = first; each != null; each = each.getNextWarning()) {
      boolean warning = String.valueOf(each.getSQLState()).startsWith("01");
      String text = quote((warning ? "WARNING: " : "NOTICE: ") + each.getMessage());
      replies.println("{\"notice\":{\"text\":" + text + ",\"warning\":" + warning + "}}");
    }
  }

  static void sendRows(ResultSet rows) throws SQLException {
    ResultSetMetaData columns = rows.getMetaData();
    StringJoiner names = new StringJoiner(",", "{\"columns\":[", "]}");
    for (int i = 1; i <= columns.getColumnCount(); i++) names.add(quote(columns.getColumnLabel(i)));
    replies.println(names);
    while (rows.next()) {
      StringJoiner cells = new StringJoiner(",", "{\"row\":[", "]}");
      for (int i = 1; i <= columns.getColumnCount(); i++) cells.add(cell(rows, i, columns));
      replies.println(cells);
    }
  }

  static String cell(ResultSet rows, int i, ResultSetMetaData columns) throws SQLException {
    Object value = rows.getObject(i);
    // The older classes lose fractions of a second, and do not say whether they have a zone.
    if (value instanceof Time) return quote(rows.getString(i));
    boolean zoned = value instanceof Timestamp && columns.getColumnTypeName(i).equals("timestamptz");
    String json = zoned ? json(((Timestamp) value).toInstant().atOffset(ZoneOffset.UTC)) : json(value);
    return json != null ? json : quote(rows.getString(i));
  }

  /** Null for a type that only the driver can put into words. */
  static String json(Object value) throws SQLException {
    if (value == null || value instanceof Boolean) return String.valueOf(value);
    if (value instanceof BigDecimal) return quote(((BigDecimal) value).toPlainString());
    if (value instanceof Double || value instanceof Float) {
      return Double.isFinite(((Number) value).doubleValue()) ? value.toString() : quote(value.toString());
    }
    if (value instanceof Number) {
      return Math.abs(((Number) value).doubleValue()) < 0x1p53 ? value.toString() : quote(value.toString());
    }
    if (value instanceof String) return quote((String) value);
    if (value instanceof Clob) return quote(((Clob) value).getSubString(1, (int) ((Clob) value).length()));
    if (value instanceof Blob) return json(((Blob) value).getBytes(1, (int) ((Blob) value).length()));
    if (value instanceof byte[]) return quote(Base64.getEncoder().encodeToString((byte[]) value));
    if (value instanceof java.sql.Date) return quote(value.toString());
    if (value instanceof Timestamp) return json(((Timestamp) value).toLocalDateTime());
    if (value instanceof LocalDateTime) return quote(DateTimeFormatter.ISO_LOCAL_DATE_TIME.format((LocalDateTime) value));
    if (value instanceof OffsetDateTime) return quote(DateTimeFormatter.ISO_OFFSET_DATE_TIME.format((OffsetDateTime) value));
    if (value instanceof Array) return json(((Array) value).getArray());
    if (!(value instanceof Object[])) return null;
    StringJoiner items = new StringJoiner(",", "[", "]");
    for (Object item : (Object[]) value) {
      String json = json(item);
      items.add(json != null ? json : quote(item.toString()));
    }
    return items.toString();
  }

  static String quote(String text) {
    StringBuilder quoted = new StringBuilder("\"");
    for (char c : String.valueOf(text).toCharArray()) {
      boolean plain = c >= ' ' && c != '"' && c != '\\' && c != 0x2028 && c != 0x2029;
      if (plain) quoted.append(c);
      else quoted.append(String.format("\\u%04x", (int) c));
    }
    return quoted.append('"').toString();
  }
}
