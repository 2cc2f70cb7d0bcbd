-- What the manager has chosen to show on kiosks, or to hide. A field with no row has its default.
CREATE TABLE kiosk_fields (
  field TEXT PRIMARY KEY,
  shown INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- Format 1 did not note where brands came from, but Shopify's files have them only as Vendor.
INSERT INTO settings SELECT 'doubtful_brand_column', 'Vendor'
WHERE EXISTS (SELECT 1 FROM catalog WHERE shop_ref GLOB 'shopify:*' AND brand IS NOT NULL);
