-- since is Unix milliseconds.
CREATE TABLE items (
  tag     TEXT PRIMARY KEY,
  product TEXT NOT NULL,
  shelf   TEXT NOT NULL,
  state   TEXT NOT NULL,
  since   INTEGER NOT NULL,
  detail  TEXT
) STRICT, WITHOUT ROWID;

CREATE TABLE scales (
  shelf      TEXT PRIMARY KEY,
  product    TEXT NOT NULL,
  quantity   INTEGER NOT NULL,
  in_hand    INTEGER NOT NULL,
  item_grams REAL NOT NULL,
  detail     TEXT
) STRICT, WITHOUT ROWID;

CREATE TABLE memos (
  key   TEXT PRIMARY KEY,
  value TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- The latest messages of readers whose messages may be redelivered, in a ring of slots.
CREATE TABLE deliveries (
  slot      INTEGER PRIMARY KEY,
  turn      INTEGER NOT NULL,
  reader    TEXT NOT NULL,
  packet_id INTEGER NOT NULL,
  digest    INTEGER NOT NULL
) STRICT;

-- The ids of the sales already taken.
CREATE TABLE sales (
  id TEXT PRIMARY KEY
) STRICT, WITHOUT ROWID;
