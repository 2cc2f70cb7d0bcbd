-- What users' SQL sees of products in events and on shelves. See docs/queries.md.

CREATE INDEX catalog_key ON catalog (coalesce(gtin, 'sku:' || sku, name_key));

-- product_key is the key that the event's product has now: its codes may have changed since,
-- or the catalogue may have come later and given its SKU a barcode.
DROP VIEW events;
CREATE VIEW events AS
SELECT id, site, seq, time, kind, shelf, tag, gtin, quantity, body, coalesce(
    (SELECT p.key FROM former_keys f CROSS JOIN products p ON p.id = f.product
     WHERE f.key = e.told
       AND e.seq <= (SELECT r.seq FROM recodings r WHERE r.version >= f.version ORDER BY r.version LIMIT 1)
     ORDER BY f.version LIMIT 1),
    iif(told GLOB 'sku:*', (SELECT p.key FROM products p WHERE p.sku = substr(e.told, 5)), NULL),
    told) AS product_key
FROM (
  -- A count has no product, and its body is costly to put together.
  SELECT *, iif(kind = 'stock_count', NULL,
    coalesce(gtin, body ->> '$.product.key', 'sku:' || (body ->> '$.product.sku'))) AS told
  FROM whole_log
) e;

CREATE VIEW stock AS
SELECT shelf, coalesce(
    iif(product GLOB 'sku:*', (SELECT p.key FROM products p WHERE p.sku = substr(s.product, 5)), NULL),
    nullif(product, '')) AS product_key,
  sum(quantity) AS quantity
FROM (
  SELECT shelf, product, count(*) AS quantity FROM items WHERE state = 'on_shelf' GROUP BY shelf, product
  UNION ALL
  SELECT shelf, product, quantity FROM scales WHERE quantity > 0
) s
GROUP BY 1, 2;

-- It changes whenever the view products may have: with the catalogue, and as a sale price starts or ends.
CREATE VIEW products_edition AS
SELECT concat_ws('/', version,
  ifnull((SELECT max(timed_starts) FROM catalog WHERE timed_starts <= unixepoch()), 0),
  ifnull((SELECT max(timed_ends) FROM catalog WHERE timed_ends <= unixepoch()), 0)) AS edition
FROM catalog_mark;
