package shelves

import (
	"context"
	"database/sql"
	"maps"

	"shelfd/events"
	"shelfd/store"
)

// Dismissal selects missing or unpaid items to dismiss and alerts to acknowledge: by id, or all of a kind.
type Dismissal struct {
	IDs  []string `json:"ids"`
	Kind TaskKind `json:"kind" doc:"missing, unpaid or alert"`
}

// Dismiss takes tasks off the list. One that has already gone is no error: a colleague was quicker.
func (s *Service) Dismiss(ctx context.Context, d Dismissal) error {
	byID := d.Kind == "" && len(d.IDs) > 0
	if !byID && d.Kind != Missing && d.Kind != Unpaid && d.Kind != Alert {
		return refuse(`give the tasks' ids, or the kind "missing", "unpaid" or "alert"`).
			WithFix("other tasks clear when the shelf is put right")
	}
	chosen := map[string]bool{}
	for _, id := range d.IDs {
		chosen[id] = true
	}
	err := s.alerts.save(ctx, func(a alert) bool { return d.Kind == Alert || chosen[alertID(a)] })
	if err != nil {
		return err
	}
	return s.dismissMissing(ctx, func(task Task) bool { return d.Kind == task.Kind || chosen[task.ID] })
}

func (s *Service) dismissMissing(ctx context.Context, chosen func(Task) bool) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	current, err := s.views.current(ctx)
	if err != nil {
		return err
	}
	added := map[string]int64{}
	for _, task := range append(lossTasks(current, Missing), lossTasks(current, Unpaid)...) {
		if chosen(task) {
			added[task.Tag] = task.Since.UnixMilli()
		}
	}
	if len(added) == 0 {
		return nil
	}
	lapsed := s.model.lapsedDismissals()
	err = s.archive.Write(ctx, func(tx *store.Tx) error { return saveDismissed(tx, lapsed, added) })
	if err != nil {
		return err
	}
	s.model.changeDismissed(lapsed, added)
	return nil
}

func (m *Model) isDismissed(item events.Item) bool {
	since, ok := m.dismissed[item.Tag]
	return ok && since == item.Since.UnixMilli()
}

// lapsedDismissals lists the dismissed tags that are no longer missing.
func (m *Model) lapsedDismissals() (tags []string) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for tag := range m.dismissed {
		counted := m.lineOf[tag]
		if counted == nil || !m.isDismissed(m.shelves[counted.shelf].missing[tag]) {
			tags = append(tags, tag)
		}
	}
	return tags
}

func (m *Model) changeDismissed(lapsed []string, added map[string]int64) {
	m.update(func() {
		for _, tag := range lapsed {
			delete(m.dismissed, tag)
		}
		maps.Copy(m.dismissed, added)
		for tag := range added {
			if counted := m.lineOf[tag]; counted != nil {
				m.edit(counted.shelf)
			}
		}
	})
}

func saveDismissed(tx *store.Tx, lapsed []string, added map[string]int64) error {
	for _, tag := range lapsed {
		if _, err := tx.Exec(`DELETE FROM dismissed_items WHERE tag = ?`, tag); err != nil {
			return err
		}
	}
	for tag, since := range added {
		if _, err := tx.Exec(`INSERT OR REPLACE INTO dismissed_items VALUES (?, ?)`, tag, since); err != nil {
			return err
		}
	}
	return nil
}

func loadDismissed(ctx context.Context, archive *store.Store) (map[string]int64, error) {
	type row struct {
		tag   string
		since int64
	}
	rows, err := store.All(ctx, archive, `SELECT tag, since FROM dismissed_items`, func(rows *sql.Rows, r *row) error {
		return rows.Scan(&r.tag, &r.since)
	})
	dismissed := map[string]int64{}
	for _, r := range rows {
		dismissed[r.tag] = r.since
	}
	return dismissed, err
}
