package store

import (
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
)

func openAt(t *testing.T, dir string) *Store {
	t.Helper()
	s, err := Open(dir, Options{Site: "test"})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, s.Close()) })
	return s
}

func appendTags(tags ...string) func(*Tx) error {
	return func(tx *Tx) error {
		batch := make([]events.Event, len(tags))
		for i, tag := range tags {
			batch[i] = events.Event{Kind: events.Appeared, Tag: tag, Time: events.Time{Time: time.Unix(1700000000, 0)}}
		}
		return tx.Append(batch)
	}
}

func storedTags(t *testing.T, s *Store) (tags []string) {
	t.Helper()
	records, err := s.After(t.Context(), 0, 1000)
	require.NoError(t, err)
	for i, record := range records {
		require.EqualValues(t, i+1, record.Seq)
		tags = append(tags, record.Tag)
	}
	return tags
}

func TestEventsAndStateSurviveReopening(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "odd name #1?%20")
	s := openAt(t, dir)
	state := events.State{
		Items:  []events.Item{{Tag: "A", Product: "sku:1", Shelf: "s", State: events.ItemInHand, Since: time.UnixMilli(5).UTC(), Detail: []byte(`{"a":1}`)}},
		Scales: []events.Scale{{Shelf: "jam", Quantity: 4, InHand: 1, ItemGrams: 250}},
		Memos:  []events.Memo{{Key: "k", Value: []byte(`1`)}},
	}
	require.NoError(t, s.Write(t.Context(), func(tx *Tx) error { return errors.Join(appendTags("A")(tx), tx.SaveState(state)) }))
	epoch := s.Epoch()
	require.NoError(t, s.Close())

	s = openAt(t, dir)
	require.NoError(t, s.Write(t.Context(), appendTags("B")))
	require.Equal(t, []string{"A", "B"}, storedTags(t, s))
	saved, err := s.State(t.Context())
	require.NoError(t, err)
	require.Equal(t, state, saved)
	records, err := s.Before(t.Context(), 2, 5)
	require.NoError(t, err)
	require.JSONEq(t, `{"id":"`+epoch+`-1","site":"test","seq":1,"time":"2023-11-14T22:13:20.000Z","kind":"appeared","tag":"A"}`, string(records[0].Body))
}

func TestOnlyThisArchivesIDsAreKnown(t *testing.T) {
	s := openAt(t, t.TempDir())
	require.NoError(t, s.Write(t.Context(), appendTags("A")))
	seq, err := s.SeqOf(t.Context(), s.Epoch()+"-1")
	require.NoError(t, err)
	require.EqualValues(t, 1, seq)
	for _, id := range []string{"", "1", "otherepo-1", s.Epoch() + "-2"} {
		_, err := s.SeqOf(t.Context(), id)
		require.ErrorIs(t, err, ErrNotKept, id)
	}
}

func TestFollowersAreWokenOnlyByNewEvents(t *testing.T) {
	s := openAt(t, t.TempDir())
	changed := s.Changed()
	require.NoError(t, s.Write(t.Context(), func(tx *Tx) error { return tx.SetPosition("f", 0) }))
	select {
	case <-changed:
		t.Fatal("woken by a commit without events")
	default:
	}
	require.NoError(t, s.Write(t.Context(), appendTags("A")))
	<-changed
	require.EqualValues(t, 1, s.Head())
}

func TestAFailedJobLeavesItsGroupWholeAndNoGapInSeq(t *testing.T) {
	s := openAt(t, t.TempDir())
	refused := errors.New("refused")
	group := []*job{
		{work: appendTags("A")},
		{work: func(tx *Tx) error { return errors.Join(appendTags("lost")(tx), refused) }},
		{work: appendTags("B")},
	}
	require.NoError(t, s.writer.commit(group))
	require.ErrorIs(t, group[1].err, refused)
	require.Equal(t, []string{"A", "B"}, storedTags(t, s))
}

func TestNothingIsCommittedAfterTheDiskFills(t *testing.T) {
	s := openAt(t, t.TempDir())
	require.NoError(t, s.writer.exec("PRAGMA max_page_count = 1"))
	careless := func(tx *Tx) error {
		_ = appendTags(strings.Repeat("x", 1<<20))(tx)
		_ = tx.SetSetting("after", "the failure")
		return nil
	}
	require.ErrorContains(t, s.Write(t.Context(), careless), "full")
	value, err := s.Setting(t.Context(), "after")
	require.NoError(t, err)
	require.Empty(t, value)

	require.NoError(t, s.writer.exec("PRAGMA max_page_count = 100000"))
	require.NoError(t, s.Write(t.Context(), appendTags("A")))
	require.Equal(t, []string{"A"}, storedTags(t, s))
}

func TestASecondWriterIsRefused(t *testing.T) {
	s := openAt(t, t.TempDir())
	_, err := Open(s.Dir(), Options{})
	require.ErrorIs(t, err, ErrLocked)
}

func TestALaterFormatIsRefusedUntouched(t *testing.T) {
	s := openAt(t, t.TempDir())
	require.NoError(t, s.Close())
	db, err := sql.Open("sqlite", s.Path())
	require.NoError(t, err)
	_, err = db.Exec("PRAGMA user_version = 999")
	require.NoError(t, errors.Join(err, db.Close()))
	before, err := os.ReadFile(s.Path())
	require.NoError(t, err)

	_, err = Open(s.Dir(), Options{})
	require.ErrorIs(t, err, ErrLaterFormat)
	after, err := os.ReadFile(s.Path())
	require.NoError(t, err)
	require.Equal(t, before, after)
	require.NoFileExists(t, s.Path()+"-wal")
}
