package store_test

import (
	"slices"
	"testing"

	"shelfd/events"
	"shelfd/store"
)

func TestAFollowerReadsItsSpanAndWakesForWhatFollows(t *testing.T) {
	archive, err := store.Open(t.TempDir(), store.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer archive.Close()
	awake := func(wake <-chan struct{}) bool {
		select {
		case <-wake:
			return true
		default:
			return false
		}
	}

	waiting := archive.Beyond(0)
	if awake(waiting) {
		t.Error("woken by an empty log")
	}
	batch := []events.Event{{Kind: events.Sold}, {Kind: events.PickedUp}, {Kind: events.Sold}, {Kind: events.Sold}}
	if err := archive.Write(t.Context(), func(tx *store.Tx) error { return tx.Append(batch) }); err != nil {
		t.Fatal(err)
	}
	if !awake(waiting) || !awake(archive.Beyond(3)) || awake(archive.Beyond(4)) {
		t.Error("only followers that are behind should wake")
	}

	sales := store.Span{After: 1, Through: 4, Kinds: []events.Kind{events.Sold}}
	var seqs []int64
	for record, err := range archive.Records(t.Context(), sales) {
		if err != nil {
			t.Fatal(err)
		}
		seqs = append(seqs, record.Seq)
	}
	if !slices.Equal(seqs, []int64{3, 4}) {
		t.Errorf("read %v, want 3 and 4", seqs)
	}
	if count, last, err := archive.Count(t.Context(), sales, 1); count != 1 || last != 3 || err != nil {
		t.Errorf("counted %d through %d (%v), want 1 through 3", count, last, err)
	}
	if found, err := archive.At(t.Context(), []int64{1, 9, 3}); len(found) != 2 || found[0].Seq != 3 || err != nil {
		t.Errorf("found %v (%v), want 3 and 1", found, err)
	}
}
