-- Format 1 kept some ids as their device or their user spelled them. This is tagid.Canonical.
CREATE TEMP TABLE respelled (old TEXT PRIMARY KEY, new TEXT NOT NULL);

INSERT INTO respelled
WITH stored(tag) AS (
  SELECT tag FROM items WHERE tag GLOB '*[^0-9A-F]*'
  UNION SELECT tag FROM tag_ties WHERE tag GLOB '*[^0-9A-F]*'
), grouped(tag, hex) AS (
  SELECT tag, replace(replace(upper(iif(tag LIKE '0x%', substr(tag, 3), tag)), ' ', ':'), '-', ':') || ':' FROM stored
), joined(tag, hex, digits) AS (
  SELECT tag, hex, replace(hex, ':', '') FROM grouped
)
SELECT tag, digits FROM joined
WHERE digits NOT GLOB '*[^0-9A-F]*'
  AND (length(digits) = length(tag) OR length(digits) >= 8 AND length(digits) % 2 = 0)
  AND hex NOT GLOB ':*' AND hex NOT GLOB '*::*' AND hex NOT GLOB '*:?:*' AND hex NOT GLOB '*:[^:][^:][^:][^:][^:]*';

-- Where one tag was stored under two spellings, the row that was already canonical counts.
UPDATE OR IGNORE items SET tag = new FROM respelled WHERE tag = old;
DELETE FROM items WHERE tag IN (SELECT old FROM respelled);
UPDATE OR IGNORE tag_ties SET tag = new FROM respelled WHERE tag = old;
DELETE FROM tag_ties WHERE tag IN (SELECT old FROM respelled);
UPDATE OR IGNORE dismissed_items SET tag = new FROM respelled WHERE tag = old;
UPDATE OR IGNORE report_lifted SET tag = new FROM respelled WHERE tag = old;

DROP TABLE respelled;
