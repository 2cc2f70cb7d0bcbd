package released

import (
	"bytes"
	"compress/gzip"
	"database/sql"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	packedArchive = "testdata/archive/format1.db.gz"
	archiveValues = "testdata/archive/values.json"
)

var remake = flag.Bool("remake", false, "make the released archive again, with the binary that -shelfd names")

// reshaped names the tables, and the columns as table.column, that a migration moves or drops.
// Add one only if it is a cache, or if show.http shows what it held.
var reshaped = []string{"heard_products", "report_names", "sales"}

func TestArchiveOpensWhole(t *testing.T) {
	if *remake {
		remakeArchive(t)
	}
	p := newPlayer(t)
	unpackArchive(t, p.archivePath())
	values, err := os.ReadFile(archiveValues)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(values, &p.values))
	p.play("testdata/archive/show.http")
}

func TestArchiveKeepsEveryRow(t *testing.T) {
	p := newPlayer(t)
	releasedPath := filepath.Join(t.TempDir(), "released.db")
	unpackArchive(t, releasedPath)
	unpackArchive(t, p.archivePath())
	// A command migrates the archive, and starts nothing that would write to it.
	p.appliance.Run("query", "SELECT 1")

	released := openArchive(t, releasedPath)
	current := openArchive(t, p.archivePath())
	tables := column(t, released, `SELECT name FROM sqlite_schema WHERE type = 'table'`)
	require.NotEmpty(t, tables)
	for _, table := range tables {
		if slices.Contains(reshaped, table) {
			continue
		}
		var cells []string
		for _, name := range column(t, released, `SELECT name FROM pragma_table_info(?)`, table) {
			if !slices.Contains(reshaped, table+"."+name) {
				cells = append(cells, fmt.Sprintf("quote([%s])", name))
			}
		}
		query := fmt.Sprintf("SELECT concat_ws(', ', %s) FROM %s", strings.Join(cells, ", "), table)
		rows := column(t, released, query)
		assert.NotEmpty(t, rows, "make.http leaves %s empty", table)
		assert.Subset(t, column(t, current, query), rows, table)
	}
}

func column(t *testing.T, db *sql.DB, query string, args ...any) (values []string) {
	rows, err := db.Query(query, args...)
	require.NoError(t, err, query)
	defer rows.Close()
	for rows.Next() {
		var value string
		require.NoError(t, rows.Scan(&value))
		values = append(values, value)
	}
	require.NoError(t, rows.Err())
	return values
}

func unpackArchive(t *testing.T, path string) {
	packed, err := os.ReadFile(packedArchive)
	require.NoError(t, err)
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	require.NoError(t, err)
	archive, err := io.ReadAll(unpacker)
	require.NoError(t, err)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, archive, 0o600))
}

func remakeArchive(t *testing.T) {
	require.NotEmpty(t, *binary, "name the released binary with -shelfd")
	p := newPlayer(t)
	given := maps.Clone(p.values)
	p.include("testdata/archive/make.http")

	maps.DeleteFunc(p.values, func(name, _ string) bool { return given[name] != "" })
	require.NoError(t, os.WriteFile(archiveValues, []byte(format(decode(encode(p.values)), "")+"\n"), 0o644))
	archive, err := os.ReadFile(p.archivePath())
	require.NoError(t, err)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err = packer.Write(archive)
	require.NoError(t, err)
	require.NoError(t, packer.Close())
	require.NoError(t, os.WriteFile(packedArchive, packed.Bytes(), 0o644))
}
