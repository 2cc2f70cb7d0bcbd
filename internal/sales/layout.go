package sales

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"shelfd/internal/catalog/upload"
	"shelfd/internal/tabular"
)

//go:embed layouts/*.toml
var layoutFiles embed.FS

// fieldNames is in the order in which the fields choose their columns.
var fieldNames = []string{
	"tag", "gtin", "sku", "quantity", "receipt", "register", "date", "time", "status", "name", "variant",
}

// layout describes one shop system's export. Lists of column names have commas, the surest name first.
type layout struct {
	Title string `toml:"title"`
	// Recognise holds sets of columns. A file that has all of one set has this layout.
	Recognise [][]string `toml:"recognise"`
	// UniqueReceipts says that no value of the layout's own receipt column is ever used again.
	UniqueReceipts bool `toml:"unique_receipts"`
	// ReceiptCellsOnce says that a receipt's date and status may stand on only one of its rows.
	ReceiptCellsOnce bool              `toml:"receipt_cells_once"`
	Columns          map[string]string `toml:"columns"`
	Status           flag              `toml:"status"`
	Flags            []flag            `toml:"flags"`
}

// layouts is every layout that is built in.
type layouts struct {
	general layout
	systems []layout
}

var builtInLayouts = sync.OnceValues(func() (layouts, error) { return loadLayouts(layoutFiles) })

func loadLayouts(files fs.FS) (layouts, error) {
	var all layouts
	names, err := fs.Glob(files, "layouts/*.toml")
	if err != nil {
		return all, err
	}
	for _, name := range names {
		l, err := loadLayout(files, name)
		if err != nil {
			return all, fmt.Errorf("read %s: %w", name, err)
		}
		if path.Base(name) == "general.toml" {
			all.general = l
		} else {
			all.systems = append(all.systems, l)
		}
	}
	return all, nil
}

func loadLayout(files fs.FS, name string) (l layout, _ error) {
	file, err := files.Open(name)
	if err != nil {
		return l, err
	}
	defer file.Close()
	if err := toml.NewDecoder(file).DisallowUnknownFields().Decode(&l); err != nil {
		return l, err
	}
	for field := range l.Columns {
		if !slices.Contains(fieldNames, field) {
			return l, fmt.Errorf("there is no field %q", field)
		}
	}
	return l, nil
}

// fields gives each field the names that it has in the systems, and then its general ones.
func (all layouts) fields(systems ...layout) []tabular.Field {
	codes := map[string]string{"gtin": upload.GTINHeaders, "sku": upload.SKUHeaders}
	var fields []tabular.Field
	for _, name := range fieldNames {
		var headers []string
		for _, l := range systems {
			headers = append(headers, l.Columns[name])
		}
		headers = append(headers, all.general.Columns[name], codes[name])
		fields = append(fields, tabular.Field{Name: name, Headers: strings.Join(headers, ",")})
	}
	return fields
}

// recognise gives the table's layout, or an empty one.
func (all layouts) recognise(t *tabular.Table) layout {
	lacks := func(name string) bool { return len(columnsNamed(t, name)) == 0 }
	for _, l := range all.systems {
		for _, set := range l.Recognise {
			if !slices.ContainsFunc(set, lacks) {
				return l
			}
		}
	}
	return layout{}
}

// columnsNamed finds a column for each name in a list that the table has.
func columnsNamed(t *tabular.Table, names string) []int {
	var columns []int
	for name := range strings.SplitSeq(names, ",") {
		// Only a mapping can make Find fail.
		found, _ := t.Find([]tabular.Field{{Name: name, Headers: name}}, nil)
		columns = append(columns, found[name]...)
	}
	return columns
}
