package config

// QueryList is the list of queries.
var QueryList = List[Query]{
	Table: "query", Plural: "queries", keyName: "name", limit: 100,
	In: func(l *Lists) *[]Query { return &l.Queries },
}

// Query is a [[query]] entry.
type Query struct {
	Name string `toml:"name" json:"name"`
	SQL  string `toml:"sql" json:"sql"`
}

// Key is the query's name.
func (q Query) Key() string { return q.Name }

func (q Query) check(Config) error { return needed("sql", q.SQL, "write the query") }
