package standing

import (
	_ "embed"

	"github.com/pelletier/go-toml/v2"
)

//go:embed examples.toml
var examplesFile []byte

// Example is a ready-made query. Declaring its Name and SQL switches it on.
type Example struct {
	Name        string `toml:"name" json:"name"`
	Title       string `toml:"title" json:"title"`
	Description string `toml:"description" json:"description"`
	SQL         string `toml:"sql" json:"sql"`
}

// Examples lists the ready-made queries.
func Examples() ([]Example, error) {
	var file struct {
		Examples []Example `toml:"example"`
	}
	err := toml.Unmarshal(examplesFile, &file)
	return file.Examples, err
}
