package brand

import (
	"context"
	"time"
)

const (
	// A file that the brand does not use is kept for keepUnused, since someone may be about to save it.
	keepUnused = 12 * time.Hour
	sweepEvery = 10 * time.Minute
)

// Run removes the files that nobody uses, until ctx ends.
func (s *Service) Run(ctx context.Context) error {
	for {
		discarded := s.discards.Next()
		if err := s.sweep(ctx); err != nil && ctx.Err() == nil {
			s.log.Warn("unused kiosk media could not be removed", "error", err)
		}
		select {
		case <-discarded:
		case <-time.After(sweepEvery):
		case <-ctx.Done():
			return nil
		}
	}
}

func (s *Service) sweep(ctx context.Context) error {
	for {
		id, found := s.nextToErase()
		if !found {
			return nil
		}
		if err := s.erase(ctx, id); err != nil {
			s.mu.Lock()
			s.discarded = append(s.discarded, id)
			s.mu.Unlock()
			return err
		}
	}
}

// nextToErase gives up a broken upload, or else the oldest unused file if it has expired or its room is needed.
// Unused files have as much room as the brand itself, so that a whole new brand fits beside the old.
func (s *Service) nextToErase() (id int64, found bool) {
	s.changing.Lock()
	defer s.changing.Unlock()
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.discarded) > 0 {
		id = s.discarded[0]
		s.discarded = s.discarded[1:]
		return id, true
	}
	used := s.current.Load().used
	unusedBytes := s.arriving.Load()
	var oldest MediaName
	for name, f := range s.files {
		if used[name] {
			continue
		}
		unusedBytes += f.bytes
		if oldest == "" || f.touched.Before(s.files[oldest].touched) {
			oldest = name
		}
	}
	f, found := s.files[oldest]
	if !found || unusedBytes <= s.room && s.now().Sub(f.touched) < keepUnused {
		return 0, false
	}
	delete(s.files, oldest)
	return f.id, true
}
