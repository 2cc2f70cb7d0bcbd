-- How far each till's location has been read. Times are Unix milliseconds.
CREATE TABLE tills (
  place        TEXT PRIMARY KEY, -- the kind and the location, so that a new name or token goes on from here
  began_ms     INTEGER NOT NULL,
  cursor_ms    INTEGER NOT NULL, -- by the vendor's clock
  last_sale_ms INTEGER,
  location     TEXT NOT NULL -- its name, to show while the till cannot be reached
) STRICT, WITHOUT ROWID;

-- The id that each receipt was given, where the one in the vendor's export file is not unique.
CREATE TABLE till_receipts (
  ref TEXT PRIMARY KEY,
  id  TEXT NOT NULL UNIQUE
) STRICT, WITHOUT ROWID;
