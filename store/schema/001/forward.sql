-- Each destination's place in the log and its state, as JSON.
CREATE TABLE destinations (
  name     TEXT PRIMARY KEY,
  progress TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- Delivery numbers that the log alone does not explain: gaps, and events kept
-- past an overflow. Each message stands for the events from first to last.
CREATE TABLE pinned_messages (
  destination TEXT NOT NULL,
  delivery    INTEGER NOT NULL,
  first       INTEGER NOT NULL,
  last        INTEGER NOT NULL,
  body        TEXT NOT NULL,
  PRIMARY KEY (destination, delivery)
) STRICT;

-- Decisions to commit, one row a branch until it is known to have ended.
-- A prepared branch with no row here is rolled back.
CREATE TABLE commit_decisions (
  tx          TEXT NOT NULL,
  destination TEXT NOT NULL,
  PRIMARY KEY (tx, destination)
) STRICT, WITHOUT ROWID;

-- What people did to in-doubt transactions.
CREATE TABLE tx_actions (
  time     TEXT NOT NULL,
  tx       TEXT NOT NULL,
  action   TEXT NOT NULL,
  decision TEXT NOT NULL,
  forced   INTEGER NOT NULL
) STRICT;
