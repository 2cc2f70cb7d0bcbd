package remotedb

import (
	"strconv"
	"strings"
)

// Dialect is a family of servers that speak the same SQL.
type Dialect string

// The dialects. MySQL covers MariaDB.
const (
	Postgres Dialect = "postgres"
	MySQL    Dialect = "mysql"
)

// DialectOf gives the dialect that a URL's scheme names, or "" if it names no database.
func DialectOf(address string) Dialect {
	scheme, _, _ := strings.Cut(address, "://")
	switch strings.ToLower(scheme) {
	case "postgres", "postgresql":
		return Postgres
	case "mysql", "mariadb":
		return MySQL
	}
	return ""
}

// Quote makes any text one identifier.
func (d Dialect) Quote(name string) string {
	mark := `"`
	if d == MySQL {
		mark = "`"
	}
	return mark + strings.ReplaceAll(name, mark, mark+mark) + mark
}

// QuoteTable quotes a name written as table or schema.table.
func (d Dialect) QuoteTable(name string) string {
	if schema, table, qualified := strings.Cut(name, "."); qualified {
		return d.Quote(schema) + "." + d.Quote(table)
	}
	return d.Quote(name)
}

// Placeholder stands for a statement's nth argument, counting from 1.
func (d Dialect) Placeholder(n int) string {
	if d == MySQL {
		return "?"
	}
	return "$" + strconv.Itoa(n)
}
