package upload

import (
	"fmt"
	"slices"
)

const maxExamples = 100

// Note tells of the rows that have one thing wrong with them.
type Note struct {
	Code     string    `json:"code"`
	Message  string    `json:"message" doc:"What was found, and what was done"`
	Fix      string    `json:"mend,omitempty" doc:"What the file's owner can do about it"`
	Count    int       `json:"count" doc:"Of rows; 0 if the note is on the whole file"`
	Examples []Example `json:"examples" doc:"The first hundred rows"`
}

// Example is one row of a Note.
type Example struct {
	Line  int    `json:"line"`
	Value string `json:"value,omitempty"`
}

// FixDestroyed is the advice for a code that a spreadsheet has rounded.
const FixDestroyed = "Export the file again, and import it without saving it in a spreadsheet."

// The notes that more than one import makes.
var (
	// Overflow is for a row of which Table.Overflows is true.
	Overflow = Note{
		Code:    "too_many_cells",
		Message: "The row has more cells than there are columns",
		Fix:     "Put quotes around a cell that holds the separator.",
	}
	// UnknownProduct is for a row that was taken although the catalogue lacks its product.
	UnknownProduct = Note{
		Code:    "unknown_product",
		Message: "The catalogue does not have the product",
		Fix:     "Check the code, or import the product.",
	}
)

// Notes gathers notes by their code.
type Notes []Note

// Add counts a row under the note that has kind's code.
func (n *Notes) Add(kind Note, line int, value string) {
	i := slices.IndexFunc(*n, func(note Note) bool { return note.Code == kind.Code })
	if i < 0 {
		i = len(*n)
		*n = append(*n, kind)
	}
	note := &(*n)[i]
	note.Count++
	if note.Count <= maxExamples {
		note.Examples = append(note.Examples, Example{Line: line, Value: fmt.Sprintf("%.120s", value)})
	}
}

// AddForFile adds a note that is on the whole file, and on none of its rows.
func (n *Notes) AddForFile(note Note) {
	note.Examples = []Example{}
	*n = append(*n, note)
}

// Total counts the rows of all notes.
func (n Notes) Total() (rows int) {
	for _, note := range n {
		rows += note.Count
	}
	return rows
}
