-- What each receipt stands for. Its highest version counts, and undoing an import removes that import's versions.
-- Times are Unix milliseconds.
CREATE TABLE receipts (
  id        TEXT NOT NULL,
  version   INTEGER NOT NULL,
  import    INTEGER,
  learnt_ms INTEGER NOT NULL,
  time_ms   INTEGER, -- the till's own, if it gave one
  day_only  INTEGER NOT NULL,
  partial   INTEGER NOT NULL, -- some of its rows were skipped
  lines     TEXT NOT NULL, -- JSON; an empty list once it is cancelled
  PRIMARY KEY (id, version)
) STRICT, WITHOUT ROWID;

CREATE INDEX receipts_by_import ON receipts (import) WHERE import IS NOT NULL;
CREATE INDEX receipts_by_time ON receipts (min(ifnull(time_ms, learnt_ms), learnt_ms));
CREATE INDEX old_rows ON receipts (learnt_ms) WHERE version = 0 AND id GLOB 'row-*';

CREATE TABLE sales_imports (
  id        INTEGER PRIMARY KEY AUTOINCREMENT,
  time_ms   INTEGER NOT NULL,
  name      TEXT NOT NULL,
  first_day TEXT NOT NULL,
  last_day  TEXT NOT NULL,
  receipts  INTEGER NOT NULL,
  undone    INTEGER NOT NULL
) STRICT;

-- Format 1 kept only ids. They become version 0, with the lines that the log still has.
INSERT INTO receipts
SELECT body ->> 'sale', 0, NULL, unixepoch(min(time)) * 1000, NULL, 0, 0,
  json_group_array(json_object(
    'products', iif(body ->> '$.product.key' IS NULL, json_array(), json_array(body ->> '$.product.key')),
    'tag', iif(body ->> '$.product.key' IS NULL, tag, NULL),
    'quantity', ifnull(quantity, 1) * iif(kind = 'sold', 1, -1)))
FROM log
WHERE kind IN ('sold', 'returned') AND json_valid(body) AND body ->> 'sale' IN (SELECT id FROM sales)
GROUP BY 1;

INSERT OR IGNORE INTO receipts
SELECT id, 0, NULL, ifnull((SELECT unixepoch(time) FROM log ORDER BY seq LIMIT 1), unixepoch()) * 1000, NULL, 0, 0, '[]'
FROM sales;

DROP TABLE sales;
