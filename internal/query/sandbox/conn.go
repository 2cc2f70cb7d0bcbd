// Package sandbox runs users' SQL against the archive. A statement can only
// read, sees only the public views, and ends at its limits of time and size.
package sandbox

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
	"modernc.org/sqlite/vtab"

	"shelfd/internal/plumbing/sqlheap"
	"shelfd/internal/plumbing/sqlrows"
)

const (
	// Schema is the name under which a connection knows the archive.
	Schema = "shelfd"

	maxValueBytes = 8 << 20
	// maxHeapBytes bounds what SQLite takes to compile or run one statement.
	maxHeapBytes = 64 << 20
)

// Archive opens sandboxed connections to one archive file.
type Archive struct {
	path   string
	driver *sqlite.Driver
}

// New makes an Archive. It lives as long as the process, because the driver never forgets its functions.
func New(path string) *Archive {
	a := &Archive{path: path, driver: &sqlite.Driver{}}
	registerDecimals(a.driver)
	return a
}

// AddModule offers a kind of virtual table. Call it before the first Open.
func (a *Archive) AddModule(name string, module vtab.Module) error {
	return a.driver.RegisterModule(name, module)
}

// connector gives each connection an empty database of its own, to which the archive is attached.
type connector struct {
	driver    *sqlite.Driver
	tempStore string
}

func (c connector) Connect(context.Context) (driver.Conn, error) {
	return c.driver.Open("file::memory:?_pragma=busy_timeout(5000)&_pragma=temp_store(" + c.tempStore + ")")
}

func (c connector) Driver() driver.Driver { return c.driver }

// Conn is one sandboxed connection. It is not safe for concurrent use.
type Conn struct {
	db    *sql.DB
	conn  *sql.Conn
	heap  sqlheap.Heap
	guard guard
	kept  kept
}

// Open makes a connection whose users may read the given views of the archive,
// and whatever its owner creates with Exec.
func (a *Archive) Open(ctx context.Context, views ...string) (*Conn, error) {
	return a.open(ctx, "DEFAULT", views)
}

// OpenInMemory is Open for a connection that writes no file, not even for its own tables or a large sort.
func (a *Archive) OpenInMemory(ctx context.Context, views ...string) (*Conn, error) {
	return a.open(ctx, "MEMORY", views)
}

func (a *Archive) open(ctx context.Context, tempStore string, views []string) (_ *Conn, err error) {
	c := &Conn{db: sql.OpenDB(connector{a.driver, tempStore})}
	if c.conn, err = c.db.Conn(ctx); err != nil {
		return nil, errors.Join(err, c.db.Close())
	}
	c.kept = kept{c.conn, map[string]*sql.Stmt{}}
	if err := c.setUp(ctx, a.path, views); err != nil {
		c.Close()
		return nil, fmt.Errorf("open the archive for a query: %w", err)
	}
	return c, nil
}

func (c *Conn) setUp(ctx context.Context, path string, views []string) (err error) {
	if c.heap, err = sqlheap.Of(c.conn); err != nil {
		return err
	}
	file := url.URL{Path: filepath.ToSlash(path)}
	if err := c.Exec(ctx, "ATTACH ? AS "+Schema, "file:"+file.EscapedPath()+"?mode=ro"); err != nil {
		return err
	}
	// Many connections may be open at once on a small box.
	const smallCaches = `PRAGMA ` + Schema + `.cache_size = -500;
		PRAGMA temp.cache_size = -1000;
		PRAGMA temp.journal_mode = MEMORY`
	if err := c.Exec(ctx, smallCaches); err != nil {
		return err
	}
	if _, err := sqlite.Limit(c.conn, sqlite3.SQLITE_LIMIT_LENGTH, maxValueBytes); err != nil {
		return err
	}
	if err := c.viewPricesAsDecimals(ctx); err != nil {
		return err
	}
	return c.installGuard(ctx, views)
}

// viewPricesAsDecimals makes "price > 9" and "ORDER BY price" mean what they say, though prices are text.
func (c *Conn) viewPricesAsDecimals(ctx context.Context) error {
	var columns []string
	err := c.Each(ctx, "SELECT name FROM pragma_table_info('products', '"+Schema+"')", func(rows *sql.Rows) error {
		var name string
		err := rows.Scan(&name)
		column := Quote(name)
		if strings.HasSuffix(name, "price") {
			column += " COLLATE decimal AS " + column
		}
		columns = append(columns, column)
		return err
	})
	if err != nil {
		return err
	}
	return c.Exec(ctx, "CREATE TEMP VIEW products AS SELECT "+strings.Join(columns, ", ")+" FROM "+Schema+".products")
}

// OfferStock makes the table stock, if the statement names it. It is a copy, so that the state under it stays private.
func (c *Conn) OfferStock(ctx context.Context, statement Tokens) error {
	for i, token := range statement {
		if token.Names("stock") && !statement.At(i-1).Is(".") {
			return c.explain(ctx, c.Exec(ctx, `CREATE TEMP TABLE stock (shelf TEXT, product_key, quantity INTEGER);
				INSERT INTO temp.stock SELECT * FROM `+Schema+`.stock`))
		}
	}
	return nil
}

// Exec runs the owner's own SQL, which is not guarded.
func (c *Conn) Exec(ctx context.Context, query string, args ...any) error {
	_, err := c.conn.ExecContext(ctx, query, args...)
	return err
}

// Each runs the owner's own query, which is not guarded, and visits its rows.
func (c *Conn) Each(ctx context.Context, query string, visit func(*sql.Rows) error, args ...any) error {
	return sqlrows.Each(ctx, c.conn, query, visit, args...)
}

// Close frees the connection. Close its statements first.
func (c *Conn) Close() {
	// Nothing was written, so nothing can be lost.
	for _, statement := range c.kept.statements {
		_ = statement.Close()
	}
	_ = c.conn.Close()
	_ = c.db.Close()
}
