package shelves

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"shelfd/events"
	"shelfd/internal/plumbing/sqlrows"
	"shelfd/store"
)

const (
	// alertFollower is the name under which archives store the cursor.
	alertFollower = "floor"
	// maxOpenAlerts bounds the alerts that wait to be acknowledged. Older ones stay in the log.
	maxOpenAlerts = 1000
	// alertStep is how much of the log is searched for alerts in one read.
	alertStep = 20_000
	// alertSettles is how long the model may take to hear of the events that raised an alert.
	alertSettles = 5 * time.Second
)

// alertList follows the log for alerts, which standing queries write, and keeps them until they are acknowledged
// or their cause has passed. It is saved now and then, with its cursor; a crash only means reading again.
type alertList struct {
	archive *store.Store
	model   *Model

	// saving is held over a flush, and guards saved, the stored cursor.
	saving sync.Mutex
	saved  int64

	mutex  sync.Mutex
	cursor int64
	// open is oldest first. It is replaced, never changed, because the model shares it.
	open []alert
}

func openAlerts(ctx context.Context, archive *store.Store, model *Model) (*alertList, error) {
	cursor, _, err := archive.Position(ctx, alertFollower)
	if err != nil {
		return nil, err
	}
	open, err := store.All(ctx, archive, `SELECT body FROM open_alerts ORDER BY seq`, scanAlert)
	if err != nil {
		return nil, err
	}
	model.setAlerts(open, nil)
	return &alertList{archive: archive, model: model, saved: cursor, cursor: cursor, open: open}, nil
}

func scanAlert(rows *sql.Rows, a *alert) error {
	var body sql.RawBytes
	if err := rows.Scan(&body); err != nil {
		return err
	}
	var event events.Event
	err := json.Unmarshal(body, &event)
	*a = newAlert(event)
	return err
}

// setAlerts takes the open alerts, and those among them that are news.
func (m *Model) setAlerts(open []alert, news []events.Event) {
	m.update(func() {
		m.alerts = open
		m.remember(news)
	})
}

// catchUp reads to the end of the log.
func (a *alertList) catchUp(ctx context.Context) error {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	for head := a.archive.Head(); a.cursor < head; {
		span := store.Span{After: a.cursor, Through: min(a.cursor+alertStep, head), Kinds: []events.Kind{events.Alert}}
		news, err := a.read(ctx, span)
		if err != nil {
			return fmt.Errorf("read alerts from the log: %w", err)
		}
		a.cursor = span.Through
		if len(news) > 0 {
			all := slices.Clone(a.open)
			for _, event := range news {
				all = append(all, newAlert(event))
			}
			all = withoutRepeats(all)
			a.open = all[max(0, len(all)-maxOpenAlerts):]
			a.model.setAlerts(a.open, news)
		}
	}
	return nil
}

func (a *alertList) read(ctx context.Context, span store.Span) ([]events.Event, error) {
	var alerts []events.Event
	for record, err := range a.archive.Records(ctx, span) {
		if err != nil {
			return nil, err
		}
		alert, err := record.Event()
		if err != nil {
			return nil, err
		}
		alerts = append(alerts, alert)
	}
	return alerts, nil
}

// save stores the list, less the alerts that acknowledged selects. They leave the screens once that is on disk.
func (a *alertList) save(ctx context.Context, acknowledged func(alert) bool) error {
	a.saving.Lock()
	defer a.saving.Unlock()
	if err := a.catchUp(ctx); err != nil {
		return err
	}
	a.mutex.Lock()
	open := a.open
	cursor := a.cursor
	a.mutex.Unlock()

	kept := slices.DeleteFunc(slices.Clone(open), acknowledged)
	if cursor == a.saved && len(kept) == len(open) {
		return nil
	}
	if err := a.archive.Write(ctx, func(tx *store.Tx) error { return a.write(tx, kept, cursor) }); err != nil {
		return err
	}
	a.saved = cursor
	if len(kept) == len(open) {
		return nil
	}

	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.open = slices.DeleteFunc(slices.Clone(a.open), func(each alert) bool {
		return each.Seq <= cursor && acknowledged(each)
	})
	a.model.setAlerts(a.open, nil)
	return nil
}

func (a *alertList) write(tx *store.Tx, open []alert, cursor int64) error {
	var seqs []int64
	for _, alert := range open {
		seqs = append(seqs, alert.Seq)
		if alert.Seq <= a.saved {
			continue
		}
		body, err := json.Marshal(alert.Event)
		if err != nil {
			return err
		}
		if _, err := tx.Exec(`INSERT OR IGNORE INTO open_alerts VALUES (?, ?)`, alert.Seq, string(body)); err != nil {
			return err
		}
	}
	const deleteOthers = `DELETE FROM open_alerts WHERE seq NOT` + sqlrows.InList
	if _, err := tx.Exec(deleteOthers, sqlrows.JSONList(seqs)); err != nil {
		return err
	}
	return tx.SetPosition(alertFollower, cursor)
}

func (a *alertList) list() []alert {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	return a.open
}

// retireAlerts drops for good the alerts whose causes have passed, which views only hide, and stores the rest.
func (s *Service) retireAlerts(ctx context.Context) error {
	if err := s.alerts.catchUp(ctx); err != nil {
		return err
	}
	over := map[int64]bool{}
	if open := s.alerts.list(); slices.ContainsFunc(open, alert.readyMade) {
		current, err := s.views.current(ctx)
		if err != nil {
			return err
		}
		now := s.model.now()
		for _, a := range open {
			over[a.Seq] = a.lapsed(now) || now.Sub(a.Time.Time) > alertSettles && current.passed(a)
		}
	}
	return s.alerts.save(ctx, func(a alert) bool { return over[a.Seq] })
}
