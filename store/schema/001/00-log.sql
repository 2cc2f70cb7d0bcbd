-- The log has no index but seq: a random-key index would triple the cost of a commit.
CREATE TABLE log (
  seq      INTEGER PRIMARY KEY,
  id       TEXT NOT NULL,
  site     TEXT NOT NULL,
  time     TEXT NOT NULL,
  kind     TEXT NOT NULL,
  shelf    TEXT,
  tag      TEXT,
  gtin     TEXT,
  quantity INTEGER,
  body     TEXT NOT NULL
) STRICT;

CREATE VIEW events AS
SELECT id, site, seq, time, kind, shelf, tag, gtin, quantity, body FROM log;

-- How far each follower has read. Retention never passes one.
CREATE TABLE positions (
  follower TEXT PRIMARY KEY,
  seq      INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE settings (
  key   TEXT PRIMARY KEY,
  value TEXT NOT NULL
) STRICT, WITHOUT ROWID;
