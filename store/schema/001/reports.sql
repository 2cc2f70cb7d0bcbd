-- Roll-ups of the log, which outlive its events. A period is a day in the
-- store's time zone, written 20260314, or a whole month, written 20260300.
CREATE TABLE report_totals (
    dimension TEXT NOT NULL, -- store, hour, product, shelf or hold
    period    INTEGER NOT NULL,
    key       TEXT NOT NULL,
    picked_up INTEGER NOT NULL,
    holds     INTEGER NOT NULL,
    held_ms   INTEGER NOT NULL,
    sold      INTEGER NOT NULL,
    returned  INTEGER NOT NULL,
    out_ms    INTEGER NOT NULL,
    PRIMARY KEY (dimension, period, key)
) WITHOUT ROWID;

-- Two products handled in one visit; a sorts before b.
CREATE TABLE report_pairs (
    period INTEGER NOT NULL,
    a      TEXT NOT NULL,
    b      TEXT NOT NULL,
    visits INTEGER NOT NULL,
    a_wins INTEGER NOT NULL,
    b_wins INTEGER NOT NULL,
    PRIMARY KEY (period, a, b)
) WITHOUT ROWID;

-- Counted pick-ups that have not ended, so that a retraction undoes the right one.
CREATE TABLE report_lifted (
    tag      TEXT PRIMARY KEY,
    time_ms  INTEGER NOT NULL,
    product  TEXT NOT NULL,
    shelf    TEXT NOT NULL,
    quantity INTEGER NOT NULL
) WITHOUT ROWID;

-- The products in each shelf's latest count, as a JSON list.
CREATE TABLE report_shelves (
    shelf    TEXT PRIMARY KEY,
    products TEXT NOT NULL
) WITHOUT ROWID;

-- On how many shelves a product stands and, if on none, since when.
CREATE TABLE report_stock (
    product  TEXT PRIMARY KEY,
    shelves  INTEGER NOT NULL,
    since_ms INTEGER NOT NULL
) WITHOUT ROWID;

-- Names as events gave them, for products that the local catalogue lacks.
CREATE TABLE report_names (
    product TEXT PRIMARY KEY,
    name    TEXT NOT NULL,
    variant TEXT NOT NULL
) WITHOUT ROWID;

-- Events by a hash of their tag or product. Blocks of seq keep random inserts
-- within a few pages, and make pruning a range.
CREATE TABLE history (
    block   INTEGER NOT NULL,
    subject INTEGER NOT NULL,
    seq     INTEGER NOT NULL,
    PRIMARY KEY (block, subject, seq)
) WITHOUT ROWID;
