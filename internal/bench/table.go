package bench

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
)

// Table holds figures for cases, each figure measured once a run.
type Table struct {
	Name, Title string
	// Labels name what tells the cases apart, and Columns the figures, each with its unit.
	Labels, Columns []string
	rows            []*row
	plots           []plot
}

type row struct {
	labels []string
	// samples holds one list a column.
	samples [][]float64
}

// Figure is one quantity over the runs.
type Figure struct {
	Median float64 `json:"median"`
	Min    float64 `json:"min"`
	Max    float64 `json:"max"`
	Runs   int     `json:"runs"`
}

// add notes one run's values of a case. NaN stands for a value that there is not.
func (t *Table) add(labels []string, values ...float64) {
	r := t.row(labels)
	if r == nil {
		r = &row{labels, make([][]float64, len(t.Columns))}
		t.rows = append(t.rows, r)
	}
	for i, value := range values {
		if !math.IsNaN(value) && !math.IsInf(value, 0) {
			r.samples[i] = append(r.samples[i], value)
		}
	}
}

func (t *Table) row(labels []string) *row {
	if at := slices.IndexFunc(t.rows, func(r *row) bool { return slices.Equal(r.labels, labels) }); at >= 0 {
		return t.rows[at]
	}
	return nil
}

func (t *Table) figure(column string, labels ...string) Figure {
	return figureOf(t.row(labels).samples[slices.Index(t.Columns, column)])
}

func figureOf(samples []float64) Figure {
	if len(samples) == 0 {
		return Figure{}
	}
	sorted := slices.Sorted(slices.Values(samples))
	n := len(samples)
	return Figure{Median: (sorted[(n-1)/2] + sorted[n/2]) / 2, Min: sorted[0], Max: sorted[n-1], Runs: n}
}

// quantile is the least value that the share q of the values does not exceed, or NaN if there are none.
func quantile(values []float64, q float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	slices.Sort(values)
	return values[max(0, int(math.Ceil(q*float64(len(values))))-1)]
}

func (f Figure) String() string {
	low := number(f.Min)
	high := number(f.Max)
	switch {
	case f.Runs == 0:
		return "-"
	case low == high:
		return low
	}
	return fmt.Sprintf("%s (%s to %s)", number(f.Median), low, high)
}

// number writes about three digits, and at most two decimals.
func number(value float64) string {
	size := math.Abs(value)
	if size >= 1000 {
		unit := math.Pow(10, math.Floor(math.Log10(size))-2)
		return humanize.Comma(int64(math.Round(value/unit) * unit))
	}
	scale := 100.0
	if size >= 100 {
		scale = 1
	} else if size >= 10 {
		scale = 10
	}
	// Or turns a negative zero into a plain one.
	return strconv.FormatFloat(cmp.Or(math.Round(value*scale)/scale, 0), 'f', -1, 64)
}

// WriteText writes the table for a person: each figure's median and, if they differ, its least and greatest.
func (t *Table) WriteText(w io.Writer) error {
	fmt.Fprintf(w, "%s\n\n", t.Title)
	grid := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	header := strings.Join(slices.Concat(t.Labels, t.Columns), "\t")
	fmt.Fprintln(grid, strings.ToUpper(strings.ReplaceAll(header, "_", " ")))
	for _, r := range t.rows {
		cells := slices.Clone(r.labels)
		for _, samples := range r.samples {
			cells = append(cells, figureOf(samples).String())
		}
		fmt.Fprintln(grid, strings.Join(cells, "\t"))
	}
	fmt.Fprintln(grid)
	return grid.Flush()
}

// Line is one case of a table, as WriteJSON writes it.
type Line struct {
	Table   string            `json:"table"`
	Case    map[string]string `json:"case"`
	Figures map[string]Figure `json:"figures"`
}

// WriteJSON writes one Line a case.
func (t *Table) WriteJSON(w io.Writer) error {
	for _, r := range t.rows {
		line := Line{t.Name, map[string]string{}, map[string]Figure{}}
		for i, label := range t.Labels {
			line.Case[label] = r.labels[i]
		}
		for i, column := range t.Columns {
			if len(r.samples[i]) > 0 {
				line.Figures[column] = figureOf(r.samples[i])
			}
		}
		if err := json.NewEncoder(w).Encode(line); err != nil {
			return err
		}
	}
	return nil
}
