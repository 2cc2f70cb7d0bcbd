-- How kiosks look: at most one row, of JSON.
CREATE TABLE brand (
  id       INTEGER PRIMARY KEY CHECK (id = 1),
  document TEXT NOT NULL
) STRICT;

-- The brand's files. One with no name is still arriving, or is being removed.
CREATE TABLE brand_media (
  id    INTEGER PRIMARY KEY AUTOINCREMENT,
  name  TEXT UNIQUE,
  bytes INTEGER NOT NULL DEFAULT 0
) STRICT;

-- A file is kept in small parts, so that no transaction is long and no read is large.
CREATE TABLE brand_media_parts (
  media  INTEGER NOT NULL REFERENCES brand_media,
  number INTEGER NOT NULL,
  data   BLOB NOT NULL,
  PRIMARY KEY (media, number)
) STRICT;
