package importer

import (
	"cmp"
	"maps"
	"slices"

	"shelfd/internal/catalog"
	"shelfd/store"
)

// stated says which facts a row speaks of. The others stay as they are stored.
type stated struct {
	price, sale, wasPrice                 bool
	brand, category, description, picture bool
	active, style                         bool
	// variant says that having none is a statement too.
	variant bool
	// saleMayBePrice lets a product with no price take the sale price for it.
	saleMayBePrice bool
	// attributes names those that the file has a column for.
	attributes map[int]string
}

// merge gives the product that a row makes of a stored one, which for a new product is zero.
func (r *run) merge(old store.Entry, c candidate) store.Entry {
	old = c.withUnnotedEdit(old)
	e := r.keepEdits(old, c.layOver(asImported(old), old.Price != ""))
	if above := catalog.CompareSale(e); above >= 0 {
		if above > 0 && c.stated.sale {
			r.report.Warnings.Add(noteSaleAbove, c.line, title(e))
		}
		catalog.SetSale(&e, store.TimedSale{})
	}
	catalog.DropStaleWasPrice(&e)
	return e
}

// withUnnotedEdit finds a name that was edited under a release which noted no edits:
// the row is the one that made the product, and yet their names differ.
func (c candidate) withUnnotedEdit(old store.Entry) store.Entry {
	_, noted := old.Edits[fieldName]
	if noted || old.Origin != c.Origin || c.Name == "" || c.Name == old.Name {
		return old
	}
	edits := map[string]string{fieldName: c.Name}
	maps.Copy(edits, old.Edits)
	old.Edits = edits
	return old
}

// asImported gives a product as it would be without its hand edits.
func asImported(e store.Entry) store.Entry {
	if len(e.Edits) == 0 {
		return e
	}
	return catalog.WithFacts(e, e.Edits)
}

// importedIdentity gives a product with the name and codes that its file knows it by, and says whether an edit changed them.
func importedIdentity(e store.Entry) (store.Entry, bool) {
	earlier := map[string]string{}
	for _, name := range []string{fieldGTIN, fieldSKU, fieldName, fieldVariant} {
		// A product that was made by hand has no origin, and no file knows it.
		if text, edited := e.Edits[name]; edited && e.Origin != 0 {
			earlier[name] = text
		}
	}
	if len(earlier) == 0 {
		return e, false
	}
	return catalog.WithFacts(e, earlier), true
}

// keepEdits puts old's hand edits back into what an import made of it, wherever the import brings nothing new.
func (r *run) keepEdits(old, imported store.Entry) store.Entry {
	if len(old.Edits) == 0 {
		return imported
	}
	byHand := catalog.Facts(old)
	given := catalog.Facts(imported)
	kept := map[string]string{}
	edits := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(old.Edits)) {
		if given[name] == byHand[name] {
			continue
		}
		clashes := given[name] != old.Edits[name]
		if clashes {
			r.report.Clashes.add(describe(old, name, old, imported))
		} else if given[name] != "" {
			r.report.Kept.add(describe(old, name, old, imported))
		}
		if !clashes || r.request.KeepEdits {
			kept[name] = byHand[name]
			edits[name] = given[name]
		}
	}
	e := catalog.WithFacts(imported, kept)
	e.Edits = edits
	if _, ok := kept[fieldGTIN]; ok {
		e.OtherGTIN = old.OtherGTIN
	}
	return e
}

// layOver lays what a row says over a product. hasPrice says that it has one, if only by hand.
func (c candidate) layOver(old store.Entry, hasPrice bool) store.Entry {
	e := old
	e.Origin = c.Origin
	e.ShopRef = cmp.Or(c.ShopRef, old.ShopRef)
	// A code that is missing or destroyed never wipes out a good one.
	e.SKU = cmp.Or(c.SKU, old.SKU)
	if c.GTIN != "" {
		e.GTIN = c.GTIN
		e.OtherGTIN = c.OtherGTIN
	}
	e.Name = cmp.Or(c.Name, old.Name)
	if c.stated.variant || c.Variant != "" && (c.Variant != old.Variant || c.Options != nil) {
		e.Variant = c.Variant
		e.Options = c.Options
	}
	take := func(stated bool, into *string, value string) {
		if stated {
			*into = value
		}
	}
	take(c.stated.style || c.Style != "" && (old.Style == "" || old.Style == old.Name), &e.Style, c.Style)
	take(c.stated.price, &e.Price, c.Price)
	take(c.stated.price || !hasPrice && c.stated.sale, &e.Currency, c.Currency)
	take(c.stated.wasPrice, &e.WasPrice, c.WasPrice)
	take(c.stated.brand, &e.Brand, c.Brand)
	take(c.stated.category, &e.Category, c.Category)
	take(c.stated.description, &e.Description, c.Description)
	take(c.stated.picture, &e.PictureURL, c.PictureURL)
	if c.stated.saleMayBePrice && !hasPrice {
		e.Price = c.SalePrice
	} else if c.stated.sale {
		catalog.SetSale(&e, catalog.Sale(c.Entry))
	}
	if c.stated.active {
		e.Inactive = c.Inactive
	}
	e.Attributes = c.attributesOver(old.Attributes)
	return e
}

func (c candidate) attributesOver(old map[string]string) map[string]string {
	merged := maps.Clone(old)
	for _, name := range c.stated.attributes {
		delete(merged, name)
	}
	if c.GTIN != "" {
		delete(merged, "barcode")
	}
	if len(merged) == 0 || len(merged)+len(c.Attributes) > catalog.MaxAttributes {
		return c.Attributes
	}
	maps.Copy(merged, c.Attributes)
	return merged
}
