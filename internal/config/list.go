package config

// Entry is one element of a list.
type Entry interface {
	// Key is the name that tells the entry from the others.
	Key() string
	// check gives the entry's first Problem. earlier holds the entries before it, and all other settings.
	check(earlier Config) error
}

// List describes one of the config's arrays of tables.
type List[E Entry] struct {
	// Table is its name in the file, and Plural in the API.
	Table, Plural string
	// In gives the list's place in a Lists.
	In func(*Lists) *[]E

	keyName string
	limit   int
}

// The config's lists.
var (
	ReaderList      = List[Reader]{"reader", "readers", func(l *Lists) *[]Reader { return &l.Readers }, "name", 1000}
	ShelfList       = List[Shelf]{"shelf", "shelves", func(l *Lists) *[]Shelf { return &l.Shelves }, "id", 5000}
	DestinationList = List[Destination]{"destination", "destinations", func(l *Lists) *[]Destination { return &l.Destinations }, "name", 32}
	SourceList      = List[Source]{"source", "sources", func(l *Lists) *[]Source { return &l.Sources }, "name", 8}
	QueryList       = List[Query]{"query", "queries", func(l *Lists) *[]Query { return &l.Queries }, "name", 100}
)

// Each runs a check on every entry, and places the first failure at its entry.
func (l List[E]) Each(c Config, check func(E) error) error {
	for i, entry := range *l.In(&c.Lists) {
		if err := check(entry); err != nil {
			return inEntry(l.Table, i+1, err)
		}
	}
	return nil
}

func (l List[E]) check(c Config) error {
	all, taken := *l.In(&c.Lists), map[string]bool{}
	return l.Each(c, func(entry E) error {
		switch {
		case len(taken) == l.limit:
			return Wrong(l.keyName, "there may be at most %d %s; remove one", l.limit, l.Plural)
		case entry.Key() == "":
			return Wrong(l.keyName, "it is missing; give each %s its own %s", l.Table, l.keyName)
		case taken[entry.Key()]:
			return Wrong(l.keyName, "%q is used twice; give each %s its own %s", entry.Key(), l.Table, l.keyName)
		}
		earlier := c
		*l.In(&earlier.Lists) = all[:len(taken)]
		taken[entry.Key()] = true
		return first(checkName(l.keyName, entry.Key()), entry.check(earlier))
	})
}
