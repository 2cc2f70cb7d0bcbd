package shelves

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"shelfd/events"
	"shelfd/internal/sqlrows"
	"shelfd/store"
)

const (
	follower = "floor"
	// maxOpenAlerts bounds the alerts that wait to be acknowledged. Older ones stay in the log.
	maxOpenAlerts = 1000
	maxHeard      = 50_000
	journalStep   = 20_000
	journalEvery  = time.Minute
)

// journal is what the floor keeps from the log, which has no index and is
// pruned: open alerts, and the products that only a remote look-up names.
// It is saved now and then, with its position; a crash only means reading again.
type journal struct {
	opened     bool
	seq, saved int64
	// alerts is oldest first. It is replaced, never changed, because views share it.
	alerts  []events.Event
	heard   map[events.ProductKey]product
	unsaved map[events.ProductKey]bool
}

func (j *journal) hear(p product) {
	p.Key = keyOf(&p)
	old, ok := j.heard[p.Key]
	if !ok && len(j.heard) >= maxHeard || old.Name == p.Name && old.Variant == p.Variant && old.Price == p.Price && old.SalePrice == p.SalePrice {
		return
	}
	j.heard[p.Key], j.unsaved[p.Key] = p, true
}

// Run keeps the journal close to the end of the log until ctx ends, so that no look has far to read.
func (s *Service) Run(ctx context.Context) error {
	ticker := time.NewTicker(journalEvery)
	defer ticker.Stop()
	for {
		if err := s.CatchUp(ctx); err != nil && ctx.Err() == nil {
			s.log.Warn("cannot store the open alerts; trying again in a minute", "error", err)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}
	}
}

// CatchUp reads the journal to the end of the log and stores it, which frees the log for retention.
func (s *Service) CatchUp(ctx context.Context) error { return s.saveJournal(ctx, nil) }

func (s *Service) openJournal(ctx context.Context) error {
	seq, _, err := s.archive.Position(ctx, follower)
	if err != nil {
		return err
	}
	alerts, err := store.All(ctx, s.archive, `SELECT body FROM open_alerts ORDER BY seq`, scanJSON[events.Event])
	if err != nil {
		return err
	}
	heard, err := store.All(ctx, s.archive, `SELECT body FROM heard_products`, scanJSON[product])
	if err != nil {
		return err
	}
	s.journal = journal{opened: true, seq: seq, saved: seq, alerts: alerts, heard: map[events.ProductKey]product{}, unsaved: map[events.ProductKey]bool{}}
	for _, p := range heard {
		s.journal.heard[p.Key] = p
	}
	return nil
}

// One event stands for each GTIN in a step, so a busy log costs no more decoding than a quiet one.
const selectJournal = `SELECT body FROM log WHERE seq IN (
	SELECT max(seq) FROM log WHERE seq > ?1 AND seq <= ?2 AND (kind = 'alert' OR gtin IS NOT NULL)
	GROUP BY iif(kind = 'alert', seq, gtin)) ORDER BY seq`

// readJournal reads to the end of the log. The caller holds the mutex.
func (s *Service) readJournal(ctx context.Context) error {
	if !s.journal.opened {
		if err := s.openJournal(ctx); err != nil {
			return fmt.Errorf("read the open alerts: %w", err)
		}
	}
	for j, head := &s.journal, s.archive.Head(); j.seq < head; {
		end := min(j.seq+journalStep, head)
		found, err := store.All(ctx, s.archive, selectJournal, scanJSON[events.Event], j.seq, end)
		if err != nil {
			return fmt.Errorf("read alerts from the log: %w", err)
		}
		alerts := slices.Clip(j.alerts)
		for _, event := range found {
			if event.Kind == events.Alert {
				alerts = append(alerts, event)
			} else if event.Product != nil && event.Product.Name != "" {
				j.hear(*event.Product)
			}
		}
		j.alerts, j.seq = alerts[max(0, len(alerts)-maxOpenAlerts):], end
	}
	return nil
}

// saveJournal stores the journal, less the alerts that acknowledged selects.
func (s *Service) saveJournal(ctx context.Context, acknowledged func(events.Event) bool) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if err := s.readJournal(ctx); err != nil {
		return err
	}
	j := &s.journal
	alerts := j.alerts
	if acknowledged != nil {
		alerts = slices.DeleteFunc(slices.Clone(alerts), acknowledged)
	}
	if j.seq == j.saved && len(alerts) == len(j.alerts) && len(j.unsaved) == 0 {
		return nil
	}
	unsaved := slices.Collect(maps.Keys(j.unsaved))
	listed, err := s.archive.Products(ctx, unsaved)
	if err != nil {
		return err
	}
	unlisted := slices.DeleteFunc(unsaved, func(key events.ProductKey) bool { return listed[key].Name != "" })
	if err := s.archive.Write(ctx, func(tx *store.Tx) error { return j.save(tx, alerts, unlisted) }); err != nil {
		return err
	}
	j.alerts, j.saved = alerts, j.seq
	clear(j.unsaved)
	return nil
}

func (j *journal) save(tx *store.Tx, alerts []events.Event, products []events.ProductKey) error {
	// A Tx keeps its first error, so one check at the end serves.
	var open []int64
	for _, alert := range alerts {
		open = append(open, alert.Seq)
		if alert.Seq > j.saved {
			_, _ = tx.Exec(`INSERT OR IGNORE INTO open_alerts VALUES (?, ?)`, alert.Seq, jsonText(alert))
		}
	}
	_, _ = tx.Exec(`DELETE FROM open_alerts WHERE seq NOT IN (SELECT value FROM json_each(?))`, sqlrows.JSONList(open))
	for _, key := range products {
		_, _ = tx.Exec(`INSERT OR REPLACE INTO heard_products VALUES (?, ?)`, string(key), jsonText(j.heard[key]))
	}
	return tx.SetPosition(follower, j.seq)
}

// jsonText is null, which the tables refuse, for a value that cannot be encoded.
func jsonText[T any](value T) sql.NullString {
	text, err := json.Marshal(value)
	return sql.NullString{String: string(text), Valid: err == nil}
}
