package sandbox

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"modernc.org/sqlite"
)

// archiveIndex is the archive's place among a connection's databases, after main and temp.
const archiveIndex = 2

// guard decides what a user's statement may do.
type guard struct {
	// active is set while a user's statement is compiled or run.
	active bool
	// public holds the views that users may read and the tables under them. It is filled while learning is set.
	public   map[string]bool
	learning bool
	// private names the archive's other tables by the root pages of them and their indexes.
	private map[int64]string
	// denied says what was last refused.
	denied string
}

// installGuard learns what lies under the views, so that any table added later is private by default.
func (c *Conn) installGuard(ctx context.Context, views []string) error {
	g := &c.guard
	g.public = map[string]bool{}
	g.private = map[int64]string{1: "sqlite_schema"}
	err := c.conn.Raw(func(conn any) error {
		registerer, ok := conn.(sqlite.AuthorizerRegisterer)
		if !ok {
			return errors.New("the SQLite driver takes no authorizer")
		}
		return registerer.RegisterAuthorizer(g.authorize)
	})
	if err != nil {
		return err
	}
	g.learning = true
	err = c.Exec(ctx, "SELECT * FROM "+strings.Join(views, ", ")+" LIMIT 0")
	g.learning = false
	if err != nil {
		return err
	}
	const roots = "SELECT rootpage, tbl_name FROM " + Schema + ".sqlite_schema WHERE rootpage > 0"
	return c.Each(ctx, roots, func(rows *sql.Rows) error {
		var page int64
		var table string
		err := rows.Scan(&page, &table)
		if !g.public[table] {
			g.private[page] = table
		}
		return err
	})
}

func (g *guard) authorize(
	action sqlite.AuthorizerActionCode, table, column, database, _ string,
) sqlite.AuthorizerReturnCode {
	if g.learning && action == sqlite.AuthRead {
		g.public[table] = true
	}
	if !g.active {
		return sqlite.AuthorizerOK
	}
	switch action {
	case sqlite.AuthSelect, sqlite.AuthRecursive, sqlite.AuthFunction:
		return sqlite.AuthorizerOK
	case sqlite.AuthRead:
		// With no column, the name may be a CTE's. checkProgram sees to real tables.
		if column == "" || g.readable(database, table) {
			return sqlite.AuthorizerOK
		}
		g.denied = "reading " + table
	default:
		g.denied = "anything but reading"
	}
	return sqlite.AuthorizerDeny
}

func (g *guard) readable(database, table string) bool {
	switch database {
	case Schema:
		return g.public[table]
	case "main": // it holds only SQLite's own virtual tables
		return strings.HasPrefix(table, "json")
	}
	return !strings.HasPrefix(table, "sqlite_")
}

// checkProgram looks at the tables that the compiled statement opens, because
// SQLite does not ask the authorizer about columns named in USING or NATURAL JOIN.
func (c *Conn) checkProgram(ctx context.Context, query string, args []any) error {
	return c.Each(ctx, "EXPLAIN "+query, func(rows *sql.Rows) error {
		var opcode string
		var page, database int64
		var unused sql.RawBytes
		if err := rows.Scan(&unused, &opcode, &unused, &page, &database, &unused, &unused, &unused); err != nil {
			return err
		}
		table := c.guard.private[page]
		if (opcode == "OpenRead" || opcode == "ReopenIdx") && database == archiveIndex && table != "" {
			return refused("reading " + table)
		}
		return nil
	}, args...)
}

// CheckSelect refuses at sight what is no SELECT, and the virtual tables that show the archive's raw pages.
func CheckSelect(tokens Tokens) error {
	if first := tokens.At(0); !first.Is("SELECT", "WITH", "VALUES") {
		return refused("a statement that starts with " + strings.ToUpper(first.Text))
	}
	return CheckNames(tokens)
}

// CheckNames is the part of CheckSelect for SQL that its owner makes a SELECT of.
func CheckNames(tokens Tokens) error {
	for _, t := range tokens {
		if name := strings.ToLower(t.Text); name == "sqlite_dbpage" || name == "dbstat" {
			return refused("reading " + name)
		}
	}
	return nil
}
