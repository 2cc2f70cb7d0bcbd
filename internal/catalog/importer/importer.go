// Package importer loads a store's own files of products and of ties, and a till's products.
//
// A product file is taken all or nothing. It is read twice: once to match its
// rows to the products that are there, and once to write those that differ.
package importer

import (
	"context"
	"sync"
	"time"

	"shelfd/internal/catalog"
	"shelfd/internal/catalog/notation"
	"shelfd/internal/catalog/pictures"
	"shelfd/internal/catalog/upload"
	"shelfd/internal/config"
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
	// DateOrder is for a file whose dates do not show it.
	DateOrder notation.DateOrder
	// KeepEdits lets a hand edit win where the file has changed the same field.
	KeepEdits bool
	// Forget drops the corrections to earlier files with these headers.
	Forget bool
	// SavedAt is when the file's stock was true. Zero is now.
	SavedAt time.Time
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
	zone     *time.Location
}

// New makes an Importer.
func New(archive *store.Store, uploads *upload.Spool, ties *catalog.Ties, pictures *pictures.Service) *Importer {
	return &Importer{archive: archive, uploads: uploads, ties: ties, pictures: pictures, zone: time.Local}
}

// Apply takes the store's time zone, in which sale prices start and end.
func (im *Importer) Apply(c config.Config) {
	im.mu.Lock()
	defer im.mu.Unlock()
	im.zone = c.Location()
}

func (im *Importer) location() *time.Location {
	im.mu.Lock()
	defer im.mu.Unlock()
	return im.zone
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
	file, err := im.openFile(ctx, request)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	report := newReport(file.layout, request.DryRun)
	report.KeepEdits = request.KeepEdits
	report.Remembered = file.remembered
	if err := file.checkColumns(); err != nil {
		if !request.DryRun {
			return nil, err
		}
		report.NeedsColumns = true
		return report, nil
	}
	r := &run{Importer: im, request: request, source: file, report: report}
	if err := r.do(ctx); err != nil {
		return nil, err
	}
	if request.DryRun {
		return report, nil
	}
	return report, im.remember(context.WithoutCancel(ctx), file)
}
