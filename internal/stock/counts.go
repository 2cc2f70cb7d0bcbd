package stock

import (
	"context"
	"database/sql"
	"encoding/json"
	"strings"
	"time"
	"unicode/utf8"

	"shelfd/internal/fault"
	"shelfd/store"
)

const (
	maxNameLength = 200
	listedCounts  = 200
)

var (
	errNoCount = fault.New(fault.NotFound, "no_count", "there is no such stock count").
			WithFix("it may have been discarded, so choose one from the list")
	errCountOpen = fault.New(fault.Conflict, "count_open", "a stock count is under way already").
			WithFix("join it, or have a manager approve or discard it")
	errApproved = fault.New(fault.Conflict, "count_approved", "the stock count has been approved, and cannot change").
			WithFix("start a new one")
	errNeedsManager = fault.New(fault.Forbidden, "count_needs_manager", "only an administrator can discard what has been counted").
			WithFix("ask one")
)

// Count is a stock count. At most one is open.
type Count struct {
	ID         int64     `json:"id"`
	Name       string    `json:"name"`
	Readers    bool      `json:"readers" doc:"Whether what the fixed readers see is counted too"`
	Revision   int64     `json:"revision" doc:"Grows when a batch is added or taken back"`
	Started    time.Time `json:"started"`
	StartedBy  string    `json:"started_by"`
	Approved   time.Time `json:"approved,omitzero" doc:"Left out while it is open"`
	ApprovedBy string    `json:"approved_by,omitempty"`
	Summary    *Summary  `json:"summary,omitempty" doc:"As it was approved"`
}

func (c Count) isOpen() bool { return c.Approved.IsZero() }

func (s *Service) findCounts(ctx context.Context, rest string, args ...any) ([]Count, error) {
	query := `SELECT id, name, readers, revision, started_ms, started_by, ifnull(approved_ms, 0), ifnull(approved_by, ''), summary
		FROM stock_counts ` + rest
	return store.All(ctx, s.archive, query, func(rows *sql.Rows, c *Count) error {
		var started, approved int64
		var summary []byte
		err := rows.Scan(&c.ID, &c.Name, &c.Readers, &c.Revision, &started, &c.StartedBy, &approved, &c.ApprovedBy, &summary)
		c.Started = time.UnixMilli(started).UTC()
		if err != nil || summary == nil {
			return err
		}
		c.Approved = time.UnixMilli(approved).UTC()
		return json.Unmarshal(summary, &c.Summary)
	}, args...)
}

func (s *Service) count(ctx context.Context, id int64) (Count, error) {
	found, err := s.findCounts(ctx, `WHERE id = ?`, id)
	if err != nil {
		return Count{}, err
	}
	if len(found) == 0 {
		return Count{}, errNoCount
	}
	return found[0], nil
}

func (s *Service) openCount(ctx context.Context, id int64) (Count, error) {
	count, err := s.count(ctx, id)
	if err == nil && !count.isOpen() {
		return Count{}, errApproved
	}
	return count, err
}

func checkName(field, name string) error {
	if utf8.RuneCountInString(name) > maxNameLength {
		return fault.InvalidField(field, "it is longer than %d characters", maxNameLength).WithFix("shorten it")
	}
	return nil
}

func (s *Service) start(ctx context.Context, name string, readers bool, by string) (Count, error) {
	if err := checkName("name", name); err != nil {
		return Count{}, err
	}
	s.changing.Lock()
	defer s.changing.Unlock()
	open, err := s.findCounts(ctx, `WHERE approved_ms IS NULL`)
	if err != nil {
		return Count{}, err
	}
	if len(open) > 0 {
		return Count{}, errCountOpen
	}
	var id int64
	err = s.archive.Write(ctx, func(tx *store.Tx) error {
		return tx.QueryRow(`INSERT INTO stock_counts (name, readers, revision, started_ms, started_by)
			VALUES (?, ?, 0, ?, ?) RETURNING id`, strings.TrimSpace(name), readers, time.Now().UnixMilli(), by).Scan(&id)
	})
	if err != nil {
		return Count{}, err
	}
	return s.count(ctx, id)
}

// discard removes a count. The book keeps what an approved one gave it. Staff may remove only one that holds nothing.
func (s *Service) discard(ctx context.Context, id int64, isManager bool) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	count, err := s.count(ctx, id)
	if err != nil {
		return err
	}
	batches, err := s.latestBatches(ctx, id)
	if err != nil {
		return err
	}
	if !isManager && (!count.isOpen() || len(batches) > 0) {
		return errNeedsManager
	}
	ctx = context.WithoutCancel(ctx)
	if count.isOpen() {
		if err := s.dropDraft(ctx, id); err != nil {
			return err
		}
	}
	if err := s.exec(ctx, `DELETE FROM stock_counts WHERE id = ?`, id); err != nil {
		return err
	}
	if err := s.dropLines(ctx, id); err != nil {
		return err
	}
	return s.sweepBatches(ctx)
}

// sheetOf gives an open count as it stands now, and an approved one as it was approved.
func (s *Service) sheetOf(ctx context.Context, count Count) (sheet, error) {
	if !count.isOpen() {
		return s.storedSheet(ctx, count)
	}
	batches, err := s.batchContents(ctx, count.ID)
	if err != nil {
		return sheet{}, err
	}
	return s.compare(ctx, count.Readers, batches)
}
