-- What remote sources answered. A NULL product is a miss. source is a digest of
-- the source's settings, fetched is Unix milliseconds, and turn orders rows by age.
CREATE TABLE lookups (
  turn    INTEGER PRIMARY KEY,
  source  TEXT NOT NULL,
  key     TEXT NOT NULL,
  product TEXT,
  fetched INTEGER NOT NULL,
  UNIQUE (source, key)
) STRICT;
