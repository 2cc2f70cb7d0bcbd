// Package importer loads a store's own files of products and of ties.
//
// A product file is taken all or nothing. It is read twice: once to match its
// rows to the products that are there, and once to write those that differ.
package importer

import (
	"context"
	"fmt"
	"sync"

	"shelfd/internal/catalog"
	"shelfd/internal/catalog/pictures"
	"shelfd/internal/catalog/upload"
	"shelfd/store"
)

const maxRows = 5_000_000

// Request is a product file, and what a person says about it.
type Request struct {
	upload.Request
	// Decimal is '.' or ',', for a file whose prices do not show their decimal mark.
	Decimal byte
	// DeactivateMissing marks the products that the file lacks as inactive.
	DeactivateMissing bool
}

// Progress is how far an import has come.
type Progress struct {
	Running bool   `json:"running"`
	Phase   string `json:"phase,omitempty" enum:"reading,matching,comparing,writing,finishing"`
	Rows    int    `json:"rows" doc:"The rows done in this phase"`
	Total   int    `json:"total,omitempty" doc:"Known once the file has been read"`
}

// Importer imports one product file at a time.
type Importer struct {
	archive  *store.Store
	uploads  *upload.Spool
	ties     *catalog.Ties
	pictures *pictures.Service

	mu       sync.Mutex
	progress Progress
}

// New makes an Importer.
func New(archive *store.Store, uploads *upload.Spool, ties *catalog.Ties, pictures *pictures.Service) *Importer {
	return &Importer{archive: archive, uploads: uploads, ties: ties, pictures: pictures}
}

// Progress tells of the import under way.
func (im *Importer) Progress() Progress {
	im.mu.Lock()
	defer im.mu.Unlock()
	return im.progress
}

func (im *Importer) setProgress(phase string, rows, total int) {
	im.mu.Lock()
	defer im.mu.Unlock()
	im.progress = Progress{Running: phase != "", Phase: phase, Rows: rows, Total: total}
}

// Import loads a product file. If it fails, or ctx ends first, the catalogue stays as it was.
func (im *Importer) Import(ctx context.Context, request Request) (*Report, error) {
	table, columns, err := request.Open(fields)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	layout := newLayout(table, columns, request.Mapping)
	report := newReport(layout, request.DryRun)
	if err := layout.checkColumns(); err != nil {
		if !request.DryRun {
			return nil, err
		}
		report.NeedsColumns = true
		return report, nil
	}
	change, err := im.archive.ChangeCatalog(ctx)
	if err != nil {
		return nil, err
	}
	defer im.setProgress("", 0, 0)
	defer change.Close(ctx)
	plan, err := openPlan(ctx, request.TempDir)
	if err != nil {
		return nil, fmt.Errorf("make room for the import: %w", err)
	}
	defer plan.close()
	r := &run{Importer: im, request: request, layout: layout, report: report, plan: plan, change: change}
	for _, step := range []func(context.Context) error{r.read, r.match, r.write, r.deactivate, r.publish} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return report, nil
}
