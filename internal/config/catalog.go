package config

// Catalog is the [catalog] table.
type Catalog struct{}

func defaultCatalog() Catalog { return Catalog{} }

func (c Catalog) check() error { return nil }
