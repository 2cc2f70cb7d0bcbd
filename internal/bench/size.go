package bench

import (
	"context"
	"fmt"
	"runtime"
	"strings"
)

const (
	// usableShare of the processor leaves the rest to a kiosk's browser and to busy moments.
	usableShare = 0.5
	// The detector's own limit is above mostTags, and nothing larger has been measured.
	mostTags = 100_000
	// A shopper takes an answer within instantMS for immediate.
	instantMS   = 100
	slowFlushMS = 10
)

// Sizing is what an installer needs to know of a box.
type Sizing struct {
	Cores int `json:"cores"`
	// TriedTags were read once a second. ShelvesCores and BrokerCores are how many cores that took
	// behind the broker, and in it with one read a message.
	TriedTags    int     `json:"tried_tags"`
	ShelvesCores float64 `json:"shelves_cores"`
	BrokerCores  float64 `json:"link_cores"`
	// KeptUp is false if the reads, the queries or the destination fell behind.
	KeptUp         bool    `json:"kept_up"`
	ToBrowserP99MS float64 `json:"to_browser_p99_ms"`
	FlushMS        float64 `json:"flush_ms"`
	RowsPerSecond  float64 `json:"bulk_rows_per_s"`
	// Tags is the advised most, read once a second.
	Tags    int    `json:"tags"`
	Verdict string `json:"verdict"`
}

// Size measures the archive, the shelves and the broker, and judges the box.
func (b *Bench) Size(ctx context.Context) (Sizing, error) {
	archive, err := b.archive(ctx)
	if err != nil {
		return Sizing{}, err
	}
	shelves, err := b.shelves(ctx, nil)
	if err != nil {
		return Sizing{}, err
	}
	microseconds, err := b.readCost(ctx, b.Plan.BrokerTags[0])
	if err != nil {
		return Sizing{}, err
	}
	shelf := func(column string) Figure { return shelves.figure(column, durable) }
	const tolerableLoss = 5
	return Sizing{
		Cores: runtime.GOMAXPROCS(0), TriedTags: b.Plan.Tags,
		ShelvesCores: shelf("cpu_%").Median / 100, BrokerCores: microseconds / 1e6 * float64(b.Plan.Tags),
		KeptUp: shelf("reads_per_s").Min > float64(b.Plan.Tags)*(100-tolerableLoss)/100 &&
			shelf("followers_behind").Max < caughtUp,
		ToBrowserP99MS: shelf("to_browser_p99_ms").Median,
		FlushMS:        archive.limits.figure("flush_ms", measured).Median,
		RowsPerSecond:  archive.limits.figure("bulk_rows_per_s", measured).Median,
	}.judged(), nil
}

// judged fills in Tags and Verdict, taking processor time to follow the number of tags.
func (s Sizing) judged() Sizing {
	used := (s.ShelvesCores + s.BrokerCores) / float64(s.Cores)
	tags := min(mostTags, float64(s.TriedTags)*usableShare/used)
	tried := fmt.Sprintf("With %s tags it used %.0f%% of its %d cores", number(float64(s.TriedTags)), 100*used, s.Cores)
	if !s.KeptUp {
		tags = min(tags, float64(s.TriedTags)/2)
		tried = tried + " and fell behind, so the number is only an estimate"
	}
	const step = 1000
	s.Tags = max(step, int(tags)/step*step)

	lines := []string{fmt.Sprintf("This box suits a store of up to %s tags, each read once a second. %s.",
		number(float64(s.Tags)), tried)}
	screens := fmt.Sprintf("99 of 100 pick-ups reach the screens within %.0f ms of being detected", s.ToBrowserP99MS)
	switch {
	case s.ToBrowserP99MS <= instantMS:
		lines = append(lines, screens+", which feels immediate.")
	case s.FlushMS >= slowFlushMS:
		lines = append(lines,
			screens+`, which people will notice. Use a faster disk, or set mode = "async" under [archive].`)
	default:
		lines = append(lines, screens+", which people will notice. Stop other programs, or use a faster box.")
	}
	lines = append(lines, fmt.Sprintf("The disk takes %s ms to make a change safe, and stores up to %s events a second.",
		number(s.FlushMS), number(s.RowsPerSecond)))
	s.Verdict = strings.Join(lines, "\n")
	return s
}
