package importer

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"shelfd/internal/catalog/upload"
	"shelfd/internal/plumbing/sqlrows"
	"shelfd/store"
)

// hash stands for some texts in the plan and in Entry.Origin, so it must never change.
func hash(texts ...string) int64 {
	h := fnv.New64a()
	for _, text := range texts {
		_, _ = io.WriteString(h, text+"\x00")
	}
	return int64(h.Sum64())
}

// identity is the same for two rows only if they are one product. Where a name
// is all that there is to go by, any difference tells them apart.
func (c candidate) identity(refIsName bool) int64 {
	texts := []string{c.ShopRef, c.SKU, c.GTIN, c.Name, c.Variant, c.Attributes["barcode"]}
	if c.ShopRef+c.SKU+c.GTIN == "" || refIsName && c.SKU+c.GTIN == "" {
		texts = append(texts, c.Price, c.Brand, c.Category, c.Description, fmt.Sprint(c.Attributes))
	}
	return hash(texts...)
}

// plan matches a file's rows to the catalogue's products. It is a scratch
// database of their keys, so that neither side has to fit in memory.
type plan struct {
	db  *sql.DB
	dir string
	// incoming takes the file's rows, and existing the catalogue's products.
	incoming, existing *sql.Stmt
	// otherSKU takes a code that a row has beside its SKU, otherName a name that a row may
	// give a product, and book a product's stock.
	otherSKU, otherName, book *sql.Stmt
}

const planKeys = `origin INTEGER, ref INTEGER, sku TEXT, gtin TEXT, name INTEGER`

func openPlan(ctx context.Context, tempDir string) (*plan, error) {
	dir, err := os.MkdirTemp(tempDir, "shelfd-import-*")
	if err != nil {
		return nil, err
	}
	file := url.URL{Path: filepath.ToSlash(filepath.Join(dir, "plan.db"))}
	const pragmas = "?_pragma=journal_mode(OFF)&_pragma=synchronous(OFF)&_pragma=cache_size(-4000)"
	db, err := sql.Open("sqlite", "file:"+file.EscapedPath()+pragmas)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	db.SetMaxOpenConns(1)
	p := &plan{db: db, dir: dir}
	// One transaction, which is never committed, spares each insert a write to the file.
	_, err = db.ExecContext(ctx, `BEGIN;
		CREATE TABLE incoming (line INTEGER PRIMARY KEY, `+planKeys+`);
		CREATE TABLE existing (id INTEGER PRIMARY KEY, `+planKeys+`);
		CREATE TABLE matches (line INTEGER PRIMARY KEY, id INTEGER UNIQUE);
		CREATE TABLE repeats (line INTEGER PRIMARY KEY, first INTEGER);
		CREATE TABLE other_skus (line INTEGER, sku TEXT);
		CREATE TABLE other_names (id INTEGER, name INTEGER);
		CREATE TABLE book (id INTEGER PRIMARY KEY, quantity INTEGER, at INTEGER)`)
	for into, query := range map[**sql.Stmt]string{
		&p.incoming:  `INSERT INTO incoming VALUES (?, ?, ?, ?, ?, ?)`,
		&p.existing:  `INSERT OR REPLACE INTO existing VALUES (?, ?, ?, ?, ?, ?)`,
		&p.otherSKU:  `INSERT INTO other_skus VALUES (?, ?)`,
		&p.otherName: `INSERT INTO other_names VALUES (?, ?)`,
		&p.book:      `INSERT INTO book VALUES (?, ?, ?)`,
	} {
		if err == nil {
			*into, err = db.PrepareContext(ctx, query)
		}
	}
	if err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

func (p *plan) close() {
	p.db.Close()
	os.RemoveAll(p.dir)
}

// insertKeys runs plan.incoming for a line, or plan.existing for an id.
func insertKeys(insert *sql.Stmt, id int64, e store.Entry) error {
	hashed := func(text string) sql.NullInt64 { return sql.NullInt64{Int64: hash(text), Valid: text != ""} }
	name := e.Name
	if name != "" {
		name += "\x00" + e.Variant
	}
	// A context would cost a goroutine for each row.
	_, err := insert.Exec(id, e.Origin, hashed(e.ShopRef), sqlrows.OrNull(e.SKU), sqlrows.OrNull(e.GTIN), hashed(name))
	return err
}

// laterRows selects the line, the first line with the same value, and the value, of each row that is not that first.
func laterRows(column string) string {
	return fmt.Sprintf(`SELECT line, first, %[1]s AS value FROM incoming JOIN (
		SELECT %[1]s, min(line) AS first FROM incoming WHERE %[1]s IS NOT NULL GROUP BY 1 HAVING count(*) > 1
	) USING (%[1]s) WHERE line > first`, column)
}

// findDuplicates sets repeated rows aside, and reports the codes that different products share.
func (p *plan) findDuplicates(ctx context.Context, report *Report) error {
	_, err := p.db.ExecContext(ctx, `INSERT INTO repeats SELECT line, first FROM (`+laterRows("origin")+`);
		DELETE FROM incoming WHERE line IN (SELECT line FROM repeats)`)
	if err != nil {
		return err
	}
	return errors.Join(
		p.note(ctx, &report.Warnings, noteDuplicateGTIN, laterRows("gtin")),
		p.note(ctx, &report.Warnings, noteDuplicateSKU, laterRows("sku")))
}

func (p *plan) note(ctx context.Context, notes *upload.Notes, kind upload.Note, query string) error {
	return sqlrows.Each(ctx, p.db, query+` ORDER BY line`, func(rows *sql.Rows) error {
		var line, first int
		var value string
		if err := rows.Scan(&line, &first, &value); err != nil {
			return err
		}
		notes.Add(kind, line, fmt.Sprintf("%.80s is on line %d too", value, first))
		return nil
	})
}

// match pairs rows with products, one to one, by ever weaker evidence. Where
// several that are still single share a key, it pairs the first of each side.
func (p *plan) match(ctx context.Context) error {
	const codesAgree = `coalesce(i.sku = e.sku, TRUE) AND coalesce(i.gtin = e.gtin, TRUE)`
	for _, rule := range []struct{ key, guard string }{
		{"origin", "TRUE"},
		{"sku || ' ' || gtin", "TRUE"},
		{"sku || ' ' || name", "TRUE"},
		// The shop's own id outlasts a code that has gone to another product.
		{"ref || ' ' || name", "TRUE"},
		// Two lists may both number their products from 1.
		{"sku", "coalesce(i.gtin = e.gtin OR i.name = e.name, TRUE)"},
		{"gtin", "TRUE"},
		{"ref", "i.name = e.name OR " + codesAgree},
		{"name", codesAgree},
	} {
		_, err := p.db.ExecContext(ctx, fmt.Sprintf(`INSERT INTO matches SELECT i.line, e.id FROM (
			SELECT min(line) AS line, min(id) AS id FROM (
				SELECT %[1]s AS key, line, NULL AS id FROM incoming WHERE line NOT IN (SELECT line FROM matches)
				UNION ALL
				SELECT %[1]s, NULL, id FROM existing WHERE NOT EXISTS (SELECT 1 FROM matches m WHERE m.id = existing.id)
			) WHERE key IS NOT NULL GROUP BY key
		) pair CROSS JOIN incoming i ON i.line = pair.line CROSS JOIN existing e ON e.id = pair.id WHERE %[2]s`, rule.key, rule.guard))
		if err != nil {
			return err
		}
	}
	return nil
}

// matchOtherSKUs pairs the rows that are left with products of the same name whose SKU came from another column.
func (p *plan) matchOtherSKUs(ctx context.Context) error {
	_, err := p.db.ExecContext(ctx, `INSERT OR IGNORE INTO matches SELECT i.line, e.id
		FROM other_skus o CROSS JOIN incoming i ON i.line = o.line JOIN existing e ON e.sku = o.sku AND e.name = i.name`)
	return err
}

func (p *plan) matchOtherNames(ctx context.Context) error {
	_, err := p.db.ExecContext(ctx, `INSERT OR IGNORE INTO matches SELECT i.line, o.id FROM other_names o JOIN incoming i USING (name)`)
	return err
}

// targets gives the ids of the products that the rows on some lines replace.
// For a row that repeats another, it gives that one's line, negated.
func (p *plan) targets(ctx context.Context, first, last int) (map[int]int64, error) {
	const query = `SELECT line, id FROM matches WHERE line BETWEEN ?1 AND ?2
		UNION ALL SELECT line, -first FROM repeats WHERE line BETWEEN ?1 AND ?2`
	ids := map[int]int64{}
	err := sqlrows.Each(ctx, p.db, query, func(rows *sql.Rows) error {
		var line int
		var id int64
		err := rows.Scan(&line, &id)
		ids[line] = id
		return err
	}, first, last)
	return ids, err
}

// unmatched gives the next ids of products that the file lacks.
func (p *plan) unmatched(ctx context.Context, after int64) ([]int64, error) {
	const query = `SELECT id FROM existing WHERE id > ?
		AND NOT EXISTS (SELECT 1 FROM matches m WHERE m.id = existing.id) ORDER BY id LIMIT ?`
	var ids []int64
	err := sqlrows.Each(ctx, p.db, query, func(rows *sql.Rows) error {
		var id int64
		err := rows.Scan(&id)
		ids = append(ids, id)
		return err
	}, after, batchRows)
	return ids, err
}

// stock gives the next products' book stock, and the last of their ids.
func (p *plan) stock(ctx context.Context, after int64) (stock map[int64]store.BookStock, last int64, err error) {
	stock = map[int64]store.BookStock{}
	err = sqlrows.Each(ctx, p.db, `SELECT id, quantity, at FROM book WHERE id > ? ORDER BY id LIMIT ?`, func(rows *sql.Rows) error {
		var quantity, at int64
		err := rows.Scan(&last, &quantity, &at)
		stock[last] = store.BookStock{Quantity: quantity, At: time.Unix(at, 0)}
		return err
	}, after, 10*batchRows)
	return stock, last, err
}
