package stock

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"

	"shelfd/internal/fault"
	"shelfd/internal/plumbing/sqlrows"
	"shelfd/store"
)

var errCountChanged = fault.New(fault.Conflict, "count_changed", "somebody has changed the count since you looked").
	WithFix("look through it again, then approve it")

// Approval is a manager's word on a count.
type Approval struct {
	Revision      *int64 `json:"revision,omitempty" doc:"The revision that was looked through. If it is another now, the answer is 409"`
	ZeroUncounted bool   `json:"zero_uncounted,omitempty" doc:"The whole shop was searched, so there are none of the uncounted products"`
}

// approve stores a count's sheet, and makes each counted quantity its product's book.
func (s *Service) approve(ctx context.Context, id int64, approval Approval, by string) (Count, error) {
	s.changing.Lock()
	defer s.changing.Unlock()
	count, err := s.openCount(ctx, id)
	if err != nil {
		return Count{}, err
	}
	if approval.Revision != nil && *approval.Revision != count.Revision {
		return Count{}, errCountChanged
	}
	final, err := s.sheetOf(ctx, count)
	if err != nil {
		return Count{}, err
	}
	if approval.ZeroUncounted {
		final.zeroUncounted()
	}
	ctx = context.WithoutCancel(ctx)
	figures := final.figures()
	if err := s.saveApproved(ctx, id, final, figures, by); err != nil {
		return Count{}, err
	}
	if err := errors.Join(s.dropEarlierFigures(ctx, id, figures), s.sweepBatches(ctx)); err != nil {
		s.log.Warn("cannot tidy up after a stock count; the next one will", "error", err)
	}
	return s.count(ctx, id)
}

// zeroUncounted leaves unsure what a reader has, or may lie on a shelf that cannot be seen.
func (s *sheet) zeroUncounted() {
	for i := range s.lines {
		switch line := &s.lines[i]; {
		case line.Status != Uncounted:
		case len(s.UnknownShelves) > 0, line.inReach > 0:
			line.Status = Unsure
		default:
			line.settle(0)
		}
	}
	s.sum()
}

func (s *sheet) figures() (figures []figure) {
	for _, line := range s.lines {
		if line.Counted != nil {
			figures = append(figures, figure{line.Product.Key, *line.Counted, s.time, max(0, *line.Counted-line.inReach)})
		}
	}
	return figures
}

// saveApproved takes many commits, of which only the last changes what anybody sees.
func (s *Service) saveApproved(ctx context.Context, id int64, final sheet, figures []figure, by string) error {
	summary, err := json.Marshal(final.Summary)
	if err != nil {
		return err
	}
	if err := s.dropDraft(ctx, id); err != nil {
		return err
	}
	if err := s.saveLines(ctx, id, final.lines); err != nil {
		return err
	}
	if err := s.saveFigures(ctx, id, figures); err != nil {
		return err
	}
	return s.exec(ctx, `UPDATE stock_counts SET approved_ms = ?, approved_by = ?, summary = ? WHERE id = ?`,
		final.time.UnixMilli(), by, string(summary), id)
}

// dropDraft removes what an approval that was cut short has left.
func (s *Service) dropDraft(ctx context.Context, id int64) error {
	const figures = `DELETE FROM book_figures WHERE count = ?1
		AND product IN (SELECT product FROM book_figures WHERE count = ?1 LIMIT ?2)`
	if err := s.deleteAll(ctx, figures, id, rowsPerCommit); err != nil {
		return err
	}
	return s.dropLines(ctx, id)
}

func (s *Service) dropLines(ctx context.Context, id int64) error {
	const lines = `DELETE FROM count_lines WHERE count = ?1 AND place IN (SELECT place FROM count_lines WHERE count = ?1 LIMIT ?2)`
	return s.deleteAll(ctx, lines, id, rowsPerCommit)
}

func (s *Service) saveLines(ctx context.Context, id int64, lines []Line) error {
	orNull := sqlrows.OrNull[string]
	place := 0
	for some := range slices.Chunk(lines, rowsPerCommit/4) {
		insert := sqlrows.NewBatch(`INSERT INTO count_lines VALUES ROWS`)
		for _, l := range some {
			place++
			p := l.Product
			insert.Add(id, place, string(p.Key), orNull(p.GTIN), orNull(p.SKU), orNull(p.Name), orNull(p.Variant),
				orNull(p.Price), orNull(p.Currency), string(l.Status), l.Book, l.Counted, orNull(l.Value))
		}
		if err := s.archive.Write(ctx, func(tx *store.Tx) error { return insert.Exec(tx) }); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) storedSheet(ctx context.Context, count Count) (sheet, error) {
	const query = `SELECT product, ifnull(gtin, ''), ifnull(sku, ''), ifnull(name, ''), ifnull(variant, ''),
		ifnull(price, ''), ifnull(currency, ''), status, book, counted, counted - book, ifnull(value, '')
		FROM count_lines WHERE count = ? ORDER BY place`
	lines, err := store.All(ctx, s.archive, query, func(rows *sql.Rows, l *Line) error {
		p := &l.Product
		return rows.Scan(&p.Key, &p.GTIN, &p.SKU, &p.Name, &p.Variant, &p.Price, &p.Currency,
			&l.Status, &l.Book, &l.Counted, &l.Difference, &l.Value)
	}, count.ID)
	return sheet{Summary: *count.Summary, time: count.Approved, lines: lines}, err
}
