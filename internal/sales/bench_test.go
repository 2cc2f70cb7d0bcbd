package sales

import (
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/e2e/testrig"
	"shelfd/internal/pipeline"
	"shelfd/store"
)

// shop is a Service on a real pipeline, in which every tag is a tea.
type shop struct {
	*Service
	pipe *pipeline.Pipeline
	now  events.Moment
}

func newShop(t testing.TB) *shop {
	archive := testrig.OpenStore(t)
	s := &shop{now: events.Moment{Wall: time.Now()}}
	var err error
	s.pipe, err = pipeline.Open(t.Context(), pipeline.Options{
		Store: archive, Joiner: s, Log: slog.New(slog.DiscardHandler),
		Clock: func() events.Moment { return s.now },
		Settings: events.Settings{
			MissingAfter: time.Minute, VisitGap: time.Minute,
			Readers: []events.Reader{{Name: "r", Life: events.LifeWill}},
			KeyOf:   func(string) events.ProductKey { return "sku:TEA" },
		},
	})
	require.NoError(t, err)
	t.Cleanup(func() { _ = s.pipe.Close() })
	s.Service = New(archive, s.pipe, nil)
	s.Apply(config.Config{Store: config.Store{TimeZone: "UTC"}})
	return s
}

func (*shop) Join(time.Time, []events.Event) func() { return func() {} }

func (s *shop) pass(span time.Duration) {
	for range span / pipeline.TickEvery {
		s.now = events.Moment{Elapsed: s.now.Elapsed + pipeline.TickEvery, Wall: s.now.Wall.Add(pipeline.TickEvery)}
		s.pipe.Tick()
	}
}

// see has the reader say the same of so many tags, and lets that settle.
func (s *shop) see(t testing.TB, kind events.ReadKind, tags int) {
	for i := range tags {
		s.pipe.Submit(events.Report{Reader: "r", Reads: []events.Read{{Kind: kind, Tag: fmt.Sprintf("E2%06d", i)}}})
	}
	s.pass(2 * time.Minute)
	require.NoError(t, s.pipe.Flush(t.Context()))
}

// story counts the events that name a tag.
func (s *shop) story(t testing.TB) map[events.Kind]int {
	counts := map[events.Kind]int{}
	for record, err := range s.archive.Records(t.Context(), store.Span{Through: s.archive.Head()}) {
		require.NoError(t, err)
		if record.Tag != "" {
			counts[record.Kind]++
		}
	}
	return counts
}

// teaReceipts is an export of so many receipts, each for one tea that was sold just now.
func (s *shop) teaReceipts(count int) Request {
	var file strings.Builder
	file.WriteString("Date,Receipt,SKU,Qty\n")
	for i := range count {
		fmt.Fprintf(&file, "%s,%d,TEA,1\n", s.now.Wall.UTC().Format(time.DateTime), i)
	}
	return requestFor(file.String(), false, Answers{})
}

// BenchmarkImport takes receipts of one product, each of which claims a missing item, and then undoes that.
func BenchmarkImport(b *testing.B) {
	for _, count := range []int{2000, 8000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			s := newShop(b)
			s.see(b, events.ReadPresent, count)
			s.see(b, events.ReadAbsent, count)
			var importing, undoing time.Duration
			for b.Loop() {
				start := time.Now()
				report, err := s.Import(b.Context(), s.teaReceipts(count))
				require.NoError(b, err)
				importing += time.Since(start)
				start = time.Now()
				_, err = s.Undo(b.Context(), report.Import)
				require.NoError(b, err)
				undoing += time.Since(start)
			}
			require.Equal(b, count*b.N, s.story(b)[events.Sold])
			b.ReportMetric(importing.Seconds()/float64(b.N), "s/import")
			b.ReportMetric(undoing.Seconds()/float64(b.N), "s/undo")
		})
	}
}
