package stock

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/fault"
	"shelfd/internal/plumbing/wait"
)

const (
	fetchEvery = time.Hour
	retryAfter = 5 * time.Minute
)

// SourceStatus says how the last fetch of book quantities from a source went.
type SourceStatus struct {
	Name     string       `json:"name"`
	Fetched  time.Time    `json:"fetched,omitzero" doc:"The last success since the start"`
	Products int          `json:"products"`
	Skipped  int          `json:"skipped" doc:"Rows with no code, no whole quantity or a time that cannot be read"`
	Failing  bool         `json:"failing,omitempty"`
	Fault    *fault.Error `json:"fault,omitempty" doc:"For administrators"`
}

// bookSource is the one source that gives book quantities, if there is one.
type bookSource struct {
	changed wait.Signal
	// fetching is held for the length of a fetch.
	fetching sync.Mutex

	mutex    sync.Mutex
	settings config.Source
	status   *SourceStatus
}

func (s *bookSource) current() (config.Source, *SourceStatus) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.settings, s.status
}

// Apply takes the source that has a stock statement.
func (s *Service) Apply(c config.Config) {
	var next config.Source
	var status *SourceStatus
	if at := slices.IndexFunc(c.Sources, func(source config.Source) bool { return source.Stock != "" }); at >= 0 {
		next = c.Sources[at]
		status = &SourceStatus{Name: next.Name}
	}
	s.source.mutex.Lock()
	defer s.source.mutex.Unlock()
	if !sameFetch(s.source.settings, next) {
		s.source.settings = next
		s.source.status = status
		s.source.changed.Fire()
	}
}

func sameFetch(a, b config.Source) bool {
	return a.Name == b.Name && a.URL == b.URL && a.Stock == b.Stock
}

// Run fetches the book quantities at the start, every hour, and when the source changes.
func (s *Service) Run(ctx context.Context) error {
	for {
		changed := s.source.changed.Next()
		rest := fetchEvery
		if err := s.fetchBook(ctx); err != nil && ctx.Err() == nil {
			s.log.Warn("cannot fetch the book quantities; trying again in five minutes", "error", err)
			rest = retryAfter
		}
		select {
		case <-ctx.Done():
			return nil
		case <-changed:
		case <-time.After(rest):
		}
	}
}

// fetchBook does nothing without a source. After a failure the last figures stand, and go on moving with sales.
func (s *Service) fetchBook(ctx context.Context) error {
	s.source.fetching.Lock()
	defer s.source.fetching.Unlock()
	settings, last := s.source.current()
	if last == nil {
		return nil
	}
	status, err := s.fetchFrom(ctx, settings)
	if err != nil {
		status = *last
		status.Failing = true
		status.Fault = fault.From(err)
	}
	s.source.mutex.Lock()
	defer s.source.mutex.Unlock()
	if sameFetch(s.source.settings, settings) && ctx.Err() == nil {
		s.source.status = &status
	}
	return err
}

func (s *Service) fetchFrom(ctx context.Context, settings config.Source) (SourceStatus, error) {
	status := SourceStatus{Name: settings.Name, Fetched: time.Now().UTC()}
	rows, err := readSource(ctx, settings)
	if err != nil {
		message, fix := fault.Parts(err)
		return status, fault.New(fault.Remote, "stock_source_failed", "source %s: %s", settings.Name, message).WithFix("%s", fix)
	}
	figures := map[events.ProductKey]figure{}
	for some := range slices.Chunk(rows, describedAtOnce) {
		keys, err := s.keysOf(ctx, some)
		if err != nil {
			return status, err
		}
		for i, row := range some {
			f, readable := row.figure(keys[i], status.Fetched)
			if !readable {
				status.Skipped++
				continue
			}
			// A product may have a row for each bin.
			earlier := figures[f.product]
			f.quantity += earlier.quantity
			f.at = slices.MaxFunc([]time.Time{f.at, earlier.at}, time.Time.Compare)
			figures[f.product] = f
		}
	}
	status.Products = len(figures)
	return status, s.saveFigures(ctx, fromSource, slices.Collect(maps.Values(figures)))
}

// keysOf gives each row the key of its product in the catalogue, or else the surest that its codes make.
func (s *Service) keysOf(ctx context.Context, rows []sourceRow) ([]events.ProductKey, error) {
	candidates := make([][]events.ProductKey, len(rows))
	for i, row := range rows {
		candidates[i], _ = row.ref.Keys() // a wrong barcode may be a SKU
	}
	listed, err := s.archive.Identify(ctx, slices.Concat(candidates...))
	keys := make([]events.ProductKey, len(rows))
	for i, own := range candidates {
		for _, key := range own {
			keys[i] = cmp.Or(keys[i], listed[key].Key)
		}
		keys[i] = cmp.Or(keys[i], cmp.Or(own...))
	}
	return keys, err
}
