package tabular

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

const maxUploads = 3

// ErrSpoolBusy means that too many files are being imported at once.
var ErrSpoolBusy = errors.New("three files are being imported already; try again when one has finished")

// Spool keeps uploaded files on disk while they are read, which takes more than one pass.
type Spool struct {
	dir   string
	slots chan struct{}
}

// OpenSpool takes a directory for itself, and removes what a crash left there.
func OpenSpool(dir string) (*Spool, error) {
	return &Spool{dir, make(chan struct{}, maxUploads)}, os.RemoveAll(dir)
}

// Hold gives use a copy of body and a scratch directory, and then removes both.
func (s *Spool) Hold(body io.Reader, use func(file *io.SectionReader, scratch string) error) error {
	select {
	case s.slots <- struct{}{}:
		defer func() { <-s.slots }()
	default:
		return ErrSpoolBusy
	}
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return fmt.Errorf("make room for the file: %w", err)
	}
	scratch, err := os.MkdirTemp(s.dir, "")
	if err != nil {
		return fmt.Errorf("make room for the file: %w", err)
	}
	defer os.RemoveAll(scratch)
	file, err := os.Create(filepath.Join(scratch, "upload"))
	if err != nil {
		return fmt.Errorf("make room for the file: %w", err)
	}
	defer file.Close()
	size, err := io.Copy(file, body)
	if err != nil {
		return fmt.Errorf("receive the file: %w", err)
	}
	return use(io.NewSectionReader(file, 0, size), scratch)
}
