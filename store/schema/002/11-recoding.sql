-- The keys that found a product until a version changed its codes, or removed it.
-- Like the versions themselves, a row counts once catalog_mark has reached it.
CREATE TABLE former_keys (
  key     TEXT NOT NULL,
  version INTEGER NOT NULL,
  product INTEGER NOT NULL,
  PRIMARY KEY (key, version)
) STRICT, WITHOUT ROWID;
CREATE INDEX former_keys_product ON former_keys (product);
CREATE INDEX former_keys_version ON former_keys (version);

-- Where the log stood when the mark passed some former keys, and reached this version.
CREATE TABLE recodings (
  version INTEGER PRIMARY KEY,
  seq     INTEGER NOT NULL
) STRICT;
