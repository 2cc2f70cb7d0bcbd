package upload

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"shelfd/internal/fault"
	"shelfd/internal/tabular"
)

const maxUploads = 3

var errBusy = fault.New(fault.Conflict, "import_running", "three files are being imported already").
	WithFix("try again when one has finished")

// Spool keeps uploaded files on disk while they are read, which takes more than one pass.
type Spool struct {
	dir   string
	slots chan struct{}
}

// OpenSpool takes a directory in the data directory, and removes what a crash left there.
func OpenSpool(dataDir string) (*Spool, error) {
	dir := filepath.Join(dataDir, "uploads.tmp")
	return &Spool{dir: dir, slots: make(chan struct{}, maxUploads)}, os.RemoveAll(dir)
}

// Handler makes a route's handler of an import. The file and its TempDir are removed when load returns.
func Handler[Report any](
	s *Spool, load func(context.Context, Request) (*Report, error),
) func(context.Context, Input) (*Report, error) {
	return func(ctx context.Context, in Input) (*Report, error) {
		mapping, err := tabular.ParseMapping(in.Map)
		if err != nil {
			return nil, err
		}
		select {
		case s.slots <- struct{}{}:
			defer func() { <-s.slots }()
		default:
			return nil, errBusy
		}
		file, err := s.create()
		if err != nil {
			return nil, fmt.Errorf("make room for the file: %w", err)
		}
		scratch := filepath.Dir(file.Name())
		defer os.RemoveAll(scratch)
		defer file.Close()
		size, err := io.Copy(file, in.Body)
		if err != nil {
			return nil, fmt.Errorf("receive the file: %w", err)
		}
		return load(ctx, Request{
			Options: tabular.Options{Encoding: in.Encoding, Sheet: in.Sheet, HeaderRow: int(in.HeaderRow), TempDir: scratch},
			File:    io.NewSectionReader(file, 0, size),
			Mapping: mapping,
			DryRun:  in.DryRun,
		})
	}
}

// Dir gives a directory for scratch files, which the next start empties.
func (s *Spool) Dir() (string, error) { return s.dir, os.MkdirAll(s.dir, 0o700) }

// create makes an empty file in a directory of its own.
func (s *Spool) create() (*os.File, error) {
	dir, err := s.Dir()
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp(dir, "")
	if err != nil {
		return nil, err
	}
	return os.Create(filepath.Join(scratch, "upload"))
}
