package store

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
)

const (
	// A stock count up to this size is stored whole.
	maxWholeCount = 1024
	// A shelf gets a new base once a count's difference is over this share of it, which keeps the sum of both near its least.
	baseShare = 16
	// minCopy is the shortest text that is worth a piece of its own.
	minCopy = 16
)

// packCount gives the body to store for a stock count, and the base that the view whole_log restores it from.
func (tx *Tx) packCount(seq int64, shelf string, body []byte) (packed []byte, baseSeq int64, err error) {
	if len(body) <= maxWholeCount {
		return body, 0, nil
	}
	var base []byte
	err = tx.QueryRow(`SELECT seq, body FROM count_bases WHERE shelf = ? ORDER BY seq DESC LIMIT 1`, shelf).Scan(&baseSeq, &base)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return nil, 0, err
	}
	packed = difference(base, body)
	if len(packed) <= max(maxWholeCount, len(body)/baseShare) {
		return packed, baseSeq, nil
	}
	_, err = tx.Exec(`INSERT INTO count_bases VALUES (?, ?, ?)`, seq, shelf, body)
	return fmt.Appendf(nil, "[[1,%d]]", len(body)), seq, err
}

// pruneBases deletes each base that was replaced before the oldest event.
func (tx *Tx) pruneBases() error {
	_, err := tx.Exec(`WITH oldest (seq) AS (SELECT min(seq) FROM log)
		DELETE FROM count_bases WHERE seq < (SELECT seq FROM oldest) AND EXISTS (
			SELECT 1 FROM count_bases AS newer
			WHERE newer.shelf = count_bases.shelf AND newer.seq > count_bases.seq AND newer.seq <= (SELECT seq FROM oldest))`)
	return err
}

// piece is text of its own, or else a span of the base.
type piece struct {
	text       []byte
	start, end int
}

func (p piece) MarshalJSON() ([]byte, error) {
	if p.text != nil {
		return json.Marshal(string(p.text))
	}
	return json.Marshal([]int{p.start + 1, p.end - p.start})
}

// difference spells body as a JSON list of pieces.
func difference(base, body []byte) []byte {
	starts := map[string]int{}
	at := 0
	for part := range countParts(base) {
		starts[string(part)] = at
		at += len(part)
	}
	pieces := []piece{{text: []byte{}}}
	for part := range countParts(body) {
		last := &pieces[len(pieces)-1]
		start, inBase := starts[string(part)]
		switch {
		case last.text == nil && bytes.HasPrefix(base[last.end:], part):
			last.end += len(part)
		case inBase && len(part) >= minCopy:
			pieces = append(pieces, piece{start: start, end: start + len(part)})
		case last.text != nil:
			last.text = append(last.text, part...)
		default:
			pieces = append(pieces, piece{text: bytes.Clone(part)})
		}
	}
	packed, _ := json.Marshal(pieces) // neither kind of piece can fail
	return packed
}

// countParts cuts a count into its products, which seldom change, and their quantities. Any cuts would be correct.
func countParts(body []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for line := range bytes.SplitAfterSeq(body, []byte(`{"product":`)) {
			product, _, _ := bytes.Cut(line, []byte(`"quantity":`))
			for _, part := range [][]byte{product, line[len(product):]} {
				if len(part) > 0 && !yield(part) {
					return
				}
			}
		}
	}
}
