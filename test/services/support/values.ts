/** Values that most databases have: `casts` selects them, given `binary` as its parameter, and `shared` is the row. */
export const binary = Buffer.from([0, 255]);
export const shared = [
  9007199254740991,
  "9223372036854775807",
  "12345678901234567890.1200",
  1.5,
  "2021-03-04",
  "2021-03-04T05:06:07.123456",
  "AP8=",
];
export const casts = (bytes: string, timestamp: string) =>
  `9007199254740991, 9223372036854775807, CAST(12345678901234567890.12 AS decimal(30, 4)), CAST(1.5 AS float), CAST('2021-03-04' AS date), CAST('2021-03-04 05:06:07.123456' AS ${timestamp}(6)), CAST(? AS ${bytes})`;
