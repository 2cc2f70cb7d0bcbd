-- The last name that an event gave each product. It serves once the catalogue
-- and the look-up cache have lost the product.
ALTER TABLE report_names RENAME TO product_names;

INSERT OR IGNORE INTO product_names
SELECT key, body ->> 'name', ifnull(body ->> 'variant', '') FROM heard_products
WHERE json_valid(body) AND body ->> 'name' IS NOT NULL;

-- Their prices stay too, as cached answers of no recorded source.
INSERT OR IGNORE INTO lookups (source, key, product, fetched)
SELECT '', key, body, 0 FROM heard_products WHERE json_valid(body);

DROP TABLE heard_products;
