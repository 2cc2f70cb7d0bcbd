-- One row for each version of a product. An import appends its versions past
-- catalog_mark, in many small commits, and shows them all at once by moving the mark.
CREATE TABLE catalog (
  version     INTEGER PRIMARY KEY,
  replaced_by INTEGER,
  id          INTEGER NOT NULL, -- the product's first version
  origin      INTEGER NOT NULL, -- a hash of what identified it in its file
  shop_ref    TEXT,             -- the web shop's or till's own id
  gtin        TEXT,
  other_gtin  TEXT,             -- the second reading of an eight-digit barcode
  sku         TEXT,
  name_key    TEXT,             -- its key, if it came with neither GTIN nor SKU
  inactive    INTEGER NOT NULL,
  folded      TEXT NOT NULL,    -- what a search looks through
  name        TEXT,
  variant     TEXT,
  price       TEXT,
  sale_price  TEXT,
  currency    TEXT,             -- NULL is the store's
  brand       TEXT,
  category    TEXT,
  picture_url TEXT,
  description TEXT,
  attributes  TEXT NOT NULL
) STRICT;

CREATE INDEX catalog_id ON catalog (id);
CREATE INDEX catalog_gtin ON catalog (gtin) WHERE gtin IS NOT NULL;
CREATE INDEX catalog_other_gtin ON catalog (other_gtin) WHERE other_gtin IS NOT NULL;
CREATE INDEX catalog_sku ON catalog (sku) WHERE sku IS NOT NULL;
CREATE INDEX catalog_name_key ON catalog (name_key) WHERE name_key IS NOT NULL;
CREATE INDEX catalog_replaced ON catalog (replaced_by) WHERE replaced_by IS NOT NULL;

CREATE TABLE catalog_mark (version INTEGER NOT NULL) STRICT;
INSERT INTO catalog_mark VALUES (0);

-- The + keeps the planner from choosing the range over a better index.
CREATE VIEW catalog_shown AS
SELECT * FROM catalog
WHERE +version <= (SELECT version FROM catalog_mark)
  AND coalesce(replaced_by > (SELECT version FROM catalog_mark), TRUE);

CREATE VIEW products AS
SELECT id, coalesce(gtin, 'sku:' || sku, name_key) AS key, gtin, sku, name, variant,
       price, CAST(price AS REAL) AS amount, sale_price, currency, brand, category,
       description, attributes, NOT inactive AS active
FROM catalog_shown;

CREATE TABLE tag_ties (
  tag     TEXT PRIMARY KEY,
  product TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- A picture's id is a hash of its bytes.
CREATE TABLE pictures (
  id         TEXT PRIMARY KEY,
  media_type TEXT NOT NULL,
  bytes      BLOB NOT NULL
) STRICT;

CREATE TABLE picture_uploads (
  product INTEGER PRIMARY KEY,
  picture TEXT NOT NULL
) STRICT;
CREATE INDEX picture_uploads_picture ON picture_uploads (picture);

-- retry_at is Unix milliseconds, or NULL when the address is not to be tried again.
CREATE TABLE picture_fetches (
  url      TEXT PRIMARY KEY,
  picture  TEXT,
  fault    TEXT,
  retry_at INTEGER
) STRICT, WITHOUT ROWID;
CREATE INDEX picture_fetches_picture ON picture_fetches (picture);
