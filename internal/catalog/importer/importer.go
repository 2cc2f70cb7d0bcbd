// Package importer loads a store's own product file into the catalogue, all or
// nothing. It reads the file twice: once to match its rows to the products that
// are there, and once to write those that differ.
package importer

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync"

	"shelfd/internal/tabular"
	"shelfd/store"
)

const maxRows = 5_000_000

// Request is what a person says about a product file. All of it is optional.
type Request struct {
	tabular.Request
	// Decimal is '.' or ',', for a file whose prices do not show their decimal mark.
	Decimal byte
	// DeactivateMissing marks the products that the file lacks as inactive.
	DeactivateMissing bool
}

// Progress is how far an import has come.
type Progress struct {
	Running bool `json:"running"`
	// Phase is reading, matching, writing or finishing. A dry run compares instead of writing.
	Phase string `json:"phase,omitempty"`
	// Rows counts the rows done in this phase, of Total, which is known once the file has been read.
	Rows  int `json:"rows"`
	Total int `json:"total,omitempty"`
}

// Importer imports one file at a time.
type Importer struct {
	archive *store.Store

	mu       sync.Mutex
	progress Progress
}

// New makes an Importer.
func New(archive *store.Store) *Importer { return &Importer{archive: archive} }

// Progress tells of the import under way.
func (im *Importer) Progress() Progress {
	im.mu.Lock()
	defer im.mu.Unlock()
	return im.progress
}

func (im *Importer) tell(phase string, rows, total int) {
	im.mu.Lock()
	defer im.mu.Unlock()
	im.progress = Progress{Running: phase != "", Phase: phase, Rows: rows, Total: total}
}

// Import loads a file. If it fails, or ctx ends first, the catalogue stays as it was.
func (im *Importer) Import(ctx context.Context, file *io.SectionReader, request Request) (*Report, error) {
	rows, columns, err := request.Open(file, fields())
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	r := &run{Importer: im, request: request, layout: newLayout(rows, columns, request.Mapping)}
	r.report = newReport(r.layout, request.DryRun)
	if fault := r.layout.missing(); fault != nil {
		if r.report.NeedsColumns = true; request.DryRun {
			return r.report, nil
		}
		return nil, fault
	}
	if r.change, err = im.archive.ChangeCatalog(ctx); err != nil {
		return nil, err
	}
	defer func() {
		r.change.Close(ctx)
		im.tell("", 0, 0)
	}()
	scratch, err := os.MkdirTemp(request.TempDir, "shelfd-import-*")
	if err != nil {
		return nil, fmt.Errorf("make room for the import: %w", err)
	}
	defer os.RemoveAll(scratch)
	if r.plan, err = openPlan(ctx, scratch); err != nil {
		return nil, fmt.Errorf("make room for the import: %w", err)
	}
	defer r.plan.db.Close()
	for _, step := range []func(context.Context) error{r.read, r.match, r.write, r.deactivate, r.publish} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return r.report, nil
}
