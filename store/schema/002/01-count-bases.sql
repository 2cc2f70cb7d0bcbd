-- A long stock count is stored as its difference from a base, which is an earlier count of its shelf.
CREATE TABLE count_bases (
  seq   INTEGER PRIMARY KEY, -- of the count that it was taken from
  shelf TEXT NOT NULL,
  body  BLOB NOT NULL
) STRICT;
CREATE INDEX count_bases_shelf ON count_bases (shelf, seq);

-- With a base, a body is a JSON list of pieces: a string, or [start, length] in the base's bytes, from 1.
ALTER TABLE log ADD COLUMN base INTEGER;

CREATE VIEW whole_log AS
SELECT seq, id, site, time, kind, shelf, tag, gtin, quantity,
       iif(base IS NULL, body, (
         SELECT group_concat(iif(piece.type = 'text', piece.value,
                  CAST(substr(count_bases.body, piece.value ->> 0, piece.value ->> 1) AS TEXT)), '' ORDER BY piece.key)
         FROM count_bases, json_each(log.body) AS piece
         WHERE count_bases.seq = log.base)) AS body
FROM log;
