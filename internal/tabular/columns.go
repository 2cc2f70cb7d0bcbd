package tabular

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"shelfd/internal/fault"
)

// Field is something that a caller wants from a table.
type Field struct {
	Name string
	// Headers lists, with commas, the names under which stores keep it, the surest first.
	Headers string
}

// Mapping is a person's own choice of columns for some fields. A column is
// given by name, or by position as "#3". No columns means that the file lacks the field.
type Mapping map[string][]string

// ParseMapping reads pairs such as "price=Retail price".
func ParseMapping(pairs []string) (Mapping, error) {
	mapping := Mapping{}
	for _, pair := range pairs {
		field, column, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, fault.New(fault.Unusable, "bad_mapping", "%q is not a mapping.", pair).
				WithFix(`Write it as FIELD=COLUMN, such as "sku=Article".`)
		}
		field = strings.ToLower(strings.TrimSpace(field))
		columns := mapping[field]
		column = strings.TrimSpace(column)
		if column != "" {
			columns = append(columns, column)
		}
		mapping[field] = columns
	}
	return mapping, nil
}

// Fold drops from a column name what people vary: case, width, accents, spaces and punctuation.
func Fold(name string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return unicode.ToLower(c)
		}
		return -1
	}, norm.NFKD.String(name))
}

var remark = regexp.MustCompile(`^g:|[(（\[【][^)）\]】]*[)）\]】]|(?s:※.*)|, ?(?:руб|р|грн|шт)\.?$`)

// foldBare also drops a remark in brackets, as in "Price (EUR)", and the unit in "Цена, руб."
func foldBare(name string) string { return Fold(remark.ReplaceAllString(name, "")) }

func (f Field) folded() []string {
	names := strings.Split(f.Headers, ",")
	for i, name := range names {
		names[i] = Fold(name)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// Knows makes an Options.Known from the fields' usual names and those in a mapping.
func Knows(fields []Field, mapping Mapping) func(string) bool {
	known := map[string]bool{}
	for _, field := range fields {
		for _, name := range field.folded() {
			known[name] = true
		}
		for _, name := range mapping[field.Name] {
			known[Fold(name)] = !strings.HasPrefix(name, "#")
		}
	}
	return func(cell string) bool { return len(cell) < 200 && (known[Fold(cell)] || known[foldBare(cell)]) }
}

// Columns gives each field's columns, the best first.
type Columns map[string][]int

// Has says whether the table holds a field.
func (c Columns) Has(field string) bool { return len(c[field]) > 0 }

// Get is the first text that a row has in a field's columns.
func (c Columns) Get(row Row, field string) string {
	for _, column := range c[field] {
		if cell := row.Cell(column); cell != "" {
			return cell
		}
	}
	return ""
}

// FieldOf is the field that takes a column, or empty. Of several, it is the first by name.
func (c Columns) FieldOf(column int) (found string) {
	for field, columns := range c {
		if slices.Contains(columns, column) && (found == "" || field < found) {
			found = field
		}
	}
	return found
}

// Find gives each field a column: the mapped one, or else the one with the
// surest name, and after it the next that is in use if it starts empty. Earlier fields choose first.
func (t *Table) Find(fields []Field, mapping Mapping) (Columns, error) {
	found, err := t.mapped(fields, mapping)
	if err != nil {
		return nil, err
	}
	for _, field := range fields {
		if _, chosen := mapping[field.Name]; chosen {
			continue
		}
		fitting := slices.DeleteFunc(slices.Concat(t.Fitting(field)...), func(column int) bool {
			return found.FieldOf(column) != ""
		})
		if len(fitting) > 0 {
			used := slices.IndexFunc(fitting, func(column int) bool { return len(t.Values(column)) > 0 })
			found[field.Name] = slices.Compact([]int{fitting[0], fitting[max(used, 0)]})
		}
	}
	return found, nil
}

// Fitting gives the columns that have one of a field's names, in groups of equally sure ones, the surest first.
func (t *Table) Fitting(field Field) (groups [][]int) {
	exact := map[string][]int{}
	bare := map[string][]int{}
	for column, header := range t.Header {
		folded := Fold(header)
		exact[folded] = append(exact[folded], column)
		if name := foldBare(header); name != folded {
			bare[name] = append(bare[name], column)
		}
	}
	seen := map[int]bool{}
	for _, name := range field.folded() {
		for _, group := range [][]int{exact[name], bare[name]} {
			group = slices.DeleteFunc(slices.Clone(group), func(column int) bool { return seen[column] })
			for _, column := range group {
				seen[column] = true
			}
			if len(group) > 0 {
				groups = append(groups, group)
			}
		}
	}
	return groups
}

func (t *Table) mapped(fields []Field, mapping Mapping) (Columns, error) {
	var names []string
	for _, field := range fields {
		names = append(names, field.Name)
	}
	found := Columns{}
	for field, columns := range mapping {
		if !slices.Contains(names, field) {
			return nil, fault.New(fault.Unusable, "bad_mapping", "There is no field %q.", field).
				WithFix("The fields are: %s.", strings.Join(names, ", "))
		}
		for _, name := range columns {
			column := t.Column(name)
			if column < 0 {
				return nil, fault.New(fault.Unusable, "bad_mapping", "The file has no column %q.", name).
					WithFix("Its columns are %s.", t.ColumnNames())
			}
			found[field] = append(found[field], column)
		}
	}
	return found, nil
}

// Column finds a column by name or as "#3", or gives -1.
func (t *Table) Column(name string) int {
	if position, ok := strings.CutPrefix(name, "#"); ok {
		if n, err := strconv.Atoi(position); err == nil && n >= 1 && n <= len(t.Header) {
			return n - 1
		}
	}
	if column := slices.Index(t.Header, name); column >= 0 {
		return column
	}
	folded := Fold(name)
	return slices.IndexFunc(t.Header, func(header string) bool { return folded != "" && Fold(header) == folded })
}

// Values lists what the sample holds in a column, leaving out empty cells.
func (t *Table) Values(column int) (values []string) {
	for _, row := range t.Sample {
		if cell := row.Cell(column); cell != "" {
			values = append(values, cell)
		}
	}
	return values
}

// ColumnNames lists the columns for a message.
func (t *Table) ColumnNames() string {
	const most = 60
	var names []string
	for _, name := range t.Header[:min(len(t.Header), most)] {
		names = append(names, fmt.Sprintf("%.60q", name))
	}
	if len(t.Header) > most {
		names = append(names, fmt.Sprintf("and %d more", len(t.Header)-most))
	}
	return strings.Join(names, ", ")
}

// NeedsColumns is the error for a table in which a field that cannot be done without was not found.
func (t *Table) NeedsColumns(what, field string) error {
	err := fault.New(fault.Unusable, "needs_columns",
		"No column was recognised as %s. The columns are %s.", what, t.ColumnNames())
	err.Choices = t.Header
	if t.TextSample != "" {
		return err.WithFix(`The text was read as %s; if it looks wrong, name another encoding, as in --encoding windows-1251. `+
			`Else say which column it is, as in --map "%s=COLUMN".`, t.Encoding, field)
	}
	return err.WithFix(`Say which column it is, as in --map "%s=COLUMN".`, field)
}

// Usage tells a person which columns a file has, and which were read.
type Usage struct {
	Header []string `json:"header"`
	// Columns gives the column that each field was read from.
	Columns map[string]string `json:"columns"`
}

// Usage names the columns that were found.
func (t *Table) Usage(found Columns) Usage {
	usage := Usage{t.Header, map[string]string{}}
	for field, columns := range found {
		if len(columns) > 0 {
			usage.Columns[field] = t.Header[columns[0]]
		}
	}
	return usage
}
