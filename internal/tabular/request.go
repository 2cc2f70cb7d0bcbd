package tabular

import "io"

// Request is what a person says about a file that is to be imported. All of it is optional.
type Request struct {
	Options
	Mapping Mapping
	// DryRun asks for the report alone.
	DryRun bool
}

// Open opens a file and finds the fields' columns in it.
func (r Request) Open(file *io.SectionReader, fields []Field) (*Table, Columns, error) {
	r.Known = Knows(fields, r.Mapping)
	t, err := Open(file, r.Options)
	if err != nil {
		return nil, nil, err
	}
	columns, err := t.Find(fields, r.Mapping)
	if err != nil {
		t.Close()
		return nil, nil, err
	}
	return t, columns, nil
}
