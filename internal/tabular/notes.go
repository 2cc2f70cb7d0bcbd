package tabular

import (
	"fmt"
	"slices"
)

const maxExamples = 100

// Note tells of the rows that have one thing wrong with them.
type Note struct {
	Code string `json:"code"`
	// Message says what was found and done, and Mend what the file's owner can do about it.
	Message string `json:"message"`
	Mend    string `json:"mend,omitempty"`
	Count   int    `json:"count"`
	// Examples holds the first hundred.
	Examples []Example `json:"examples"`
}

// Example is one row of a Note.
type Example struct {
	Line  int    `json:"line"`
	Value string `json:"value,omitempty"`
}

// Notes gathers notes by their code.
type Notes []Note

// Add counts a row under the note that has kind's code.
func (n *Notes) Add(kind Note, line int, value string) {
	i := slices.IndexFunc(*n, func(note Note) bool { return note.Code == kind.Code })
	if i < 0 {
		i, *n = len(*n), append(*n, kind)
	}
	note := &(*n)[i]
	if note.Count++; note.Count <= maxExamples {
		note.Examples = append(note.Examples, Example{line, fmt.Sprintf("%.120s", value)})
	}
}

// Total counts the rows of all notes.
func (n Notes) Total() (rows int) {
	for _, note := range n {
		rows += note.Count
	}
	return rows
}

// Overflow is the note for a row of which Table.Overflows is true.
func Overflow() Note {
	return Note{
		Code: "too_many_cells", Message: "The row has more cells than there are columns",
		Mend: "Put quotes around a cell that holds the separator.",
	}
}
