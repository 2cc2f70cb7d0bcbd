-- What a person corrected in an import, for the next file with the same headers.
CREATE TABLE import_corrections (
  id          INTEGER PRIMARY KEY AUTOINCREMENT,
  headers     INTEGER NOT NULL UNIQUE, -- a hash of the column names
  corrections TEXT NOT NULL            -- JSON
) STRICT;
