-- Stretches of the log that have moved to files on other disks.
CREATE TABLE spill_segments (
  last     INTEGER PRIMARY KEY,
  first    INTEGER NOT NULL,
  dir      TEXT NOT NULL,
  given_up INTEGER NOT NULL,
  -- Each event's kind, as one byte that indexes a JSON list. Deliveries can then be counted without the disk.
  kind_names TEXT NOT NULL,
  kinds      BLOB NOT NULL
) STRICT;

-- The disks that have been used. If one lacks its folder later, it is gone and not new.
CREATE TABLE spill_disks (
  dir      TEXT PRIMARY KEY,
  given_up INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
