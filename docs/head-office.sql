-- PostgreSQL views over the shelfd_events that many stores fill. Days are in the session's time zone.
-- product_key is a product's barcode, or with none its SKU or name.

-- How far each store has reported, and how many gaps it has.
CREATE OR REPLACE VIEW shelfd_sites AS
SELECT site, count(*) AS events, max(time) AS last_event, count(*) FILTER (WHERE kind = 'gap') AS gaps
FROM shelfd_events
GROUP BY site;

-- Pick-ups and sales by store, day and product. A retraction cancels its pick-up, and staff's restocking is left out.
-- A sale counts on the till's own day.
CREATE OR REPLACE VIEW shelfd_daily AS
SELECT site, coalesce((body ->> 'happened')::timestamptz, time)::date AS day, gtin, max(body #>> '{product,name}') AS name,
  sum(coalesce(quantity, 1) * CASE kind WHEN 'picked_up' THEN 1 WHEN 'retracted' THEN -1 ELSE 0 END) AS pick_ups,
  sum(coalesce(quantity, 1) * CASE kind WHEN 'sold' THEN 1 WHEN 'returned' THEN -1 ELSE 0 END) AS sold,
  coalesce(gtin, body #>> '{product,key}') AS product_key
FROM shelfd_events
WHERE kind IN ('picked_up', 'retracted', 'sold', 'returned') AND body -> 'restocking' IS NULL
GROUP BY site, day, gtin, product_key;

-- The same across the chain. A product that is often lifted and seldom sold has a low conversion.
CREATE OR REPLACE VIEW shelfd_products AS
SELECT gtin, max(name) AS name, count(DISTINCT site) AS sites, sum(pick_ups) AS pick_ups, sum(sold) AS sold,
  round(sum(sold) / nullif(sum(pick_ups), 0), 2) AS conversion, product_key
FROM shelfd_daily
GROUP BY gtin, product_key;

-- Each shelf's latest count, one row a product.
CREATE OR REPLACE VIEW shelfd_stock AS
SELECT site, shelf, time AS counted, line #>> '{product,gtin}' AS gtin, line #>> '{product,name}' AS name, (line ->> 'quantity')::int AS quantity,
  coalesce(line #>> '{product,gtin}', line #>> '{product,key}') AS product_key
FROM (
  SELECT DISTINCT ON (site, shelf) site, shelf, time, body
  FROM shelfd_events
  WHERE kind = 'stock_count'
  ORDER BY site, shelf, time DESC, seq DESC
) AS latest, jsonb_array_elements(body -> 'counts') AS line;
