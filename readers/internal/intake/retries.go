package intake

import (
	"math"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"shelfd/events"
	"shelfd/readers/internal/message"
)

const (
	rememberedRecords = 16384
	// counterLasts is short because a counter starts again when its device boots.
	counterLasts = 10 * time.Minute
)

// Retries recognises the stamped records that a device posts again. It goes
// by record, because a retry may share its batch with newer records.
type Retries struct {
	// When recent fills it becomes older, which bounds both.
	recent, older map[uint64]time.Time
}

// Repeats reports whether the record was taken before, and remembers it if not.
func (r *Retries) Repeats(now time.Time, mark message.Mark) bool {
	first, seen := r.recent[mark.Digest]
	if !seen {
		first, seen = r.older[mark.Digest]
	}
	if seen && (mark.Dated || now.Sub(first) < counterLasts) {
		return true
	}
	if r.recent == nil || len(r.recent) == rememberedRecords {
		r.older = r.recent
		r.recent = map[uint64]time.Time{}
	}
	r.recent[mark.Digest] = now
	return false
}

// dropRetried takes repeated records out of a posted body's reads. For a dated
// body it returns an identity, by which the archive knows it after a restart too.
func (in *Intake) dropRetried(body []byte) (identity events.Delivery) {
	reads := in.batch.Reads
	kept := reads[:0]
	from := 0
	dated := false
	for _, mark := range in.decoder.Marks {
		if in.continuous && !slices.ContainsFunc(reads[mark.First:mark.End], actsOnce) {
			continue
		}
		dated = dated || mark.Dated
		if in.retries.Repeats(in.arrived, mark) {
			kept = append(kept, reads[from:mark.First]...)
			from = mark.End
		}
	}
	kept = append(kept, reads[from:]...)
	in.batch.Reads = kept
	if !dated {
		return identity
	}
	digest := xxhash.Sum64(body)
	return events.Delivery{Digest: digest, PacketID: uint16(digest%math.MaxUint16) + 1, Again: true}
}

func actsOnce(read events.Read) bool {
	switch read.Kind {
	case events.ReadTap, events.ReadPresent, events.ReadAbsent, events.ReadWeight:
		return true
	default:
		return false
	}
}
