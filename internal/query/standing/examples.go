package standing

import (
	_ "embed"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

//go:embed examples.toml
var examplesFile []byte

// Example is a ready-made query. Declaring its Name and SQL switches it on.
type Example struct {
	Name        string      `toml:"name" json:"name"`
	Title       string      `toml:"title" json:"title"`
	Description string      `toml:"description" json:"description"`
	SQL         string      `toml:"-" json:"sql" doc:"The template with each threshold at its default"`
	Template    string      `toml:"template" json:"template" doc:"The SQL, with {name} in the place of each threshold"`
	Thresholds  []Threshold `toml:"thresholds" json:"thresholds,omitempty"`
}

// Threshold is a number that a manager may set in an Example.
type Threshold struct {
	Name    string `toml:"name" json:"name" enum:"count,seconds,minutes,price"`
	Default int    `toml:"default" json:"default"`
	Min     int    `toml:"min" json:"min"`
	Max     int    `toml:"max" json:"max"`
}

func (e Example) withDefaults() string {
	sql := e.Template
	for _, threshold := range e.Thresholds {
		sql = strings.ReplaceAll(sql, "{"+threshold.Name+"}", strconv.Itoa(threshold.Default))
	}
	return sql
}

// Examples lists the ready-made queries.
func Examples() ([]Example, error) {
	var file struct {
		Examples []Example `toml:"example"`
	}
	err := toml.Unmarshal(examplesFile, &file)
	for i, example := range file.Examples {
		file.Examples[i].SQL = example.withDefaults()
	}
	return file.Examples, err
}
