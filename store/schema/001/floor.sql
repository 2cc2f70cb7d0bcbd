-- What belongs on each shelf. A refill_below of 0 asks for a refill at any shortfall.
CREATE TABLE plans (
  shelf        TEXT NOT NULL,
  product      TEXT NOT NULL,
  quantity     INTEGER NOT NULL,
  refill_below INTEGER NOT NULL,
  PRIMARY KEY (shelf, product)
) STRICT, WITHOUT ROWID;

-- Missing items that staff have dismissed. since tells one disappearance from the next.
CREATE TABLE dismissed_items (
  tag   TEXT PRIMARY KEY,
  since INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- Alerts that nobody has acknowledged. They outlive their events' retention.
CREATE TABLE open_alerts (
  seq  INTEGER PRIMARY KEY,
  body TEXT NOT NULL
) STRICT;

-- Products as events last named them, for those that only a remote look-up knows.
CREATE TABLE heard_products (
  key  TEXT PRIMARY KEY,
  body TEXT NOT NULL
) STRICT, WITHOUT ROWID;
