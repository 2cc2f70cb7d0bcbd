package importer

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"shelfd/internal/tabular"
	"shelfd/store"
)

// maxCorrections is how many sets of headers are remembered.
const maxCorrections = 200

// corrections are what a person said about a file, kept for the next with the same headers.
type corrections struct {
	Columns  tabular.Mapping `json:"columns,omitempty"`
	Encoding string          `json:"encoding,omitempty"`
}

// headersOf is the same for the same column names in any order.
func headersOf(table *tabular.Table) int64 {
	var names []string
	for _, name := range table.Header {
		names = append(names, tabular.Fold(name))
	}
	slices.Sort(names)
	return hash(names...)
}

func (im *Importer) recall(ctx context.Context, f *productFile, table *tabular.Table) (corrections, error) {
	if f.request.Forget || table.HeaderRow == 0 {
		return corrections{}, nil
	}
	const query = `SELECT corrections FROM import_corrections WHERE headers = ?`
	found, err := store.All(ctx, im.archive, query, func(rows *sql.Rows, c *corrections) error {
		var text []byte
		if err := rows.Scan(&text); err != nil {
			return err
		}
		return json.Unmarshal(text, c)
	}, headersOf(table))
	if err != nil || len(found) == 0 {
		return corrections{}, err
	}
	return found[0], nil
}

func (f *productFile) openAs(encoding string) (*tabular.Table, error) {
	options := f.request.Options
	options.Encoding = encoding
	options.Known = tabular.Knows(fields, f.request.Mapping)
	return tabular.Open(f.request.File, options)
}

// isGuessed says that nothing in a file tells its encoding for sure.
func isGuessed(table *tabular.Table) bool {
	return table.Encoding != "" && !strings.HasPrefix(table.Encoding, "utf-")
}

// openCorrected opens the file in the encoding that was named for it, now or for an earlier one.
func (im *Importer) openCorrected(ctx context.Context, f *productFile) (*tabular.Table, error) {
	table, err := f.openAs(f.request.Encoding)
	if err != nil || f.request.Encoding != "" || !isGuessed(table) {
		return table, err
	}
	earlier, err := im.recall(ctx, f, table)
	if err == nil && earlier.Encoding == "" {
		return table, nil
	}
	table.Close()
	if err != nil {
		return nil, err
	}
	f.remembered = true
	return f.openAs(earlier.Encoding)
}

// correctedMapping lays the request's mapping over the remembered one.
func (im *Importer) correctedMapping(ctx context.Context, f *productFile, table *tabular.Table) (tabular.Mapping, error) {
	earlier, err := im.recall(ctx, f, table)
	taken := map[int]bool{-1: true}
	for _, name := range slices.Concat(slices.Collect(maps.Values(f.request.Mapping))...) {
		taken[table.Column(name)] = true
	}
	mapping := tabular.Mapping{}
	for field, names := range earlier.Columns {
		left := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return taken[table.Column(name)] })
		if len(left) > 0 || len(names) == 0 {
			mapping[field] = left
			f.remembered = true
		}
	}
	maps.Copy(mapping, f.request.Mapping)
	return mapping, err
}

// byName gives the mapping with columns named, not numbered, as the next file may have them in another order.
func (l *layout) byName() tabular.Mapping {
	mapping := tabular.Mapping{}
	for field := range l.mapping {
		mapping[field] = nil
		for _, column := range l.columns[field] {
			name := l.Header[column]
			if l.Column(name) != column {
				name = fmt.Sprintf("#%d", column+1)
			}
			mapping[field] = append(mapping[field], name)
		}
	}
	return mapping
}

// remember keeps the corrections to a file that has been imported.
func (im *Importer) remember(ctx context.Context, f *productFile) error {
	if f.HeaderRow == 0 || len(f.mapping) == 0 && f.request.Encoding == "" && !f.request.Forget {
		return nil
	}
	earlier, err := im.recall(ctx, f, f.Table)
	if err != nil {
		return err
	}
	learnt := map[int64]corrections{headersOf(f.Table): {Columns: f.byName(), Encoding: earlier.Encoding}}
	if f.request.Encoding != "" {
		// The next file will first be read as this one would have been.
		if plain, err := f.openAs(""); err == nil {
			defer plain.Close()
			learnt[headersOf(plain)] = corrections{Columns: learnt[headersOf(plain)].Columns, Encoding: f.request.Encoding}
		}
	}
	return im.archive.Write(ctx, func(tx *store.Tx) error {
		for headers, c := range learnt {
			text, _ := json.Marshal(c) // Texts always encode.
			_, err := tx.Exec(`INSERT OR REPLACE INTO import_corrections (headers, corrections) VALUES (?, ?)`, headers, string(text))
			if err != nil {
				return err
			}
		}
		_, err := tx.Exec(`DELETE FROM import_corrections
			WHERE id NOT IN (SELECT id FROM import_corrections ORDER BY id DESC LIMIT ?)`, maxCorrections)
		return err
	})
}
