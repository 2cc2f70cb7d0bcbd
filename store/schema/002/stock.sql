-- Stock counts. Times are Unix milliseconds. What is long is written in many commits, and shown by the last.
CREATE TABLE stock_counts (
  id          INTEGER PRIMARY KEY AUTOINCREMENT,
  name        TEXT NOT NULL,
  readers     INTEGER NOT NULL, -- what the fixed readers see is counted too
  revision    INTEGER NOT NULL,
  started_ms  INTEGER NOT NULL,
  started_by  TEXT NOT NULL,
  approved_ms INTEGER,
  approved_by TEXT,
  summary     TEXT              -- JSON, as it was approved
) STRICT;

-- One scan, handheld's batch or file of the open count.
CREATE TABLE count_batches (
  id       INTEGER PRIMARY KEY AUTOINCREMENT,
  count    INTEGER NOT NULL,
  ref      TEXT,
  name     TEXT NOT NULL,
  added_by TEXT NOT NULL,
  time_ms  INTEGER NOT NULL,
  totals   INTEGER NOT NULL, -- its quantities replace what was counted before
  tags     INTEGER NOT NULL,
  units    INTEGER NOT NULL,
  entries  INTEGER NOT NULL,
  shown    INTEGER NOT NULL
) STRICT;
CREATE INDEX count_batches_ref ON count_batches (ref) WHERE ref IS NOT NULL;

CREATE TABLE count_parts (
  batch INTEGER NOT NULL,
  body  TEXT NOT NULL -- JSON: some of its tags and quantities
) STRICT;
CREATE INDEX count_parts_batch ON count_parts (batch);

CREATE TABLE count_lines (
  count    INTEGER NOT NULL,
  place    INTEGER NOT NULL,
  product  TEXT NOT NULL,
  gtin     TEXT,
  sku      TEXT,
  name     TEXT,
  variant  TEXT,
  price    TEXT,
  currency TEXT,
  status   TEXT NOT NULL,
  book     INTEGER,
  counted  INTEGER,
  value    TEXT,
  PRIMARY KEY (count, place)
) STRICT, WITHOUT ROWID;

-- Book quantities from a source, whose count is 0, and from counts. One from the open count is not yet in force.
CREATE TABLE book_figures (
  product  TEXT NOT NULL,
  count    INTEGER NOT NULL,
  quantity INTEGER NOT NULL,
  at_ms    INTEGER NOT NULL,
  beyond   INTEGER NOT NULL, -- how many of them no fixed reader had
  PRIMARY KEY (product, count)
) STRICT, WITHOUT ROWID;

-- What users' SQL sees. See docs/stock.md.
CREATE VIEW counted_stock AS
SELECT c.id AS count_id, c.name AS count_name,
  strftime('%Y-%m-%dT%H:%M:%fZ', c.approved_ms / 1000.0, 'unixepoch') AS approved_at, c.approved_by,
  l.product AS product_key, l.gtin, l.sku, l.name, l.variant, l.status, l.book, l.counted,
  l.counted - l.book AS difference, CAST(l.value AS REAL) AS value, l.currency
FROM stock_counts c JOIN count_lines l ON l.count = c.id
WHERE c.approved_ms IS NOT NULL;
