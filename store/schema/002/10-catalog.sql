-- Narrows a search to the products that may match. Its rowid is a product's id, and it holds
-- the terms of all the product's versions, shown or not. See catalog_search.go.
CREATE VIRTUAL TABLE catalog_search USING fts5 (
  terms, content = '', contentless_delete = 1, detail = none, tokenize = ascii
);

INSERT INTO catalog_search (rowid, terms)
SELECT id, search_terms(group_concat(folded, ' ')) FROM catalog GROUP BY id ORDER BY id;
