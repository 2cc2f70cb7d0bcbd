package lookup

import (
	"context"
	"fmt"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/fault"
)

// State says how a source's look-ups fare.
type State string

// The states of a source.
const (
	// Idle has not been called yet, or only offers tables.
	Idle State = "idle"
	Up   State = "up"
	// Down failed its last call.
	Down State = "down"
)

// Counts tallies a source's look-ups since it was set up.
type Counts struct {
	Found  int64 `json:"found"`
	Missed int64 `json:"missed"`
	Failed int64 `json:"failed"`
	// Late is the part of Found and Missed that came after the event had gone on.
	Late   int64 `json:"late"`
	Cached int64 `json:"cached"`
	// Skipped were not called, because the breaker was open or too many were waiting.
	Skipped int64 `json:"skipped"`
}

func (c *Counts) add(found, late bool) {
	if found {
		c.Found++
	} else {
		c.Missed++
	}
	if late {
		c.Late++
	}
}

// Status is a source as an installer sees it.
type Status struct {
	Name    string       `json:"name"`
	State   State        `json:"state"`
	Fault   *fault.Error `json:"fault,omitempty"`
	Lookups Counts       `json:"lookups"`
}

// Sources gives the status of every declared source.
func (j *Joiner) Sources() []Status {
	setup := j.setup.Load()
	all := make([]Status, len(setup.declared))
	for i, settings := range setup.declared {
		all[i] = Status{Name: settings.Name, State: Idle}
		for _, s := range setup.sources {
			if s.settings.Name == settings.Name {
				s.describe(&all[i])
			}
		}
	}
	return all
}

func (s *source) describe(status *Status) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	status.Fault = s.breaker.failure
	status.Lookups = s.counts
	if status.Fault != nil {
		status.State = Down
	} else if s.counts.Found+s.counts.Missed > 0 {
		status.State = Up
	}
}

// Trial is the outcome of one look-up made to test a source.
type Trial struct {
	// Product is nil if the source answered that it lacks the product, or failed.
	Product *events.Product `json:"product,omitempty"`
	Fault   *fault.Error    `json:"fault,omitempty"`
	TookMS  int64           `json:"took_ms"`
}

// Try asks a source for one product, past the cache and the breaker. With no key it makes one up.
func Try(ctx context.Context, settings config.Source, key events.ProductKey) (Trial, error) {
	finder, err := openFinder(settings)
	if err != nil {
		return Trial{}, err
	}
	defer finder.close()
	if key == "" {
		// This GTIN has every shorter form too.
		if key = "00000012345670"; !canAsk(finder.parameters(), key) {
			key = events.SKUKey("0")
		}
	}
	if !canAsk(finder.parameters(), key) {
		return Trial{}, fmt.Errorf("the look-up uses %v, and %s has no such form; try another product", finder.parameters(), key)
	}
	start := time.Now()
	product, failure := lookUp(ctx, finder, key)
	return Trial{Product: product, Fault: failure, TookMS: time.Since(start).Milliseconds()}, nil
}

// Metrics gives the look-ups' collector.
func (j *Joiner) Metrics() prometheus.Collector {
	lookups := prometheus.NewDesc("shelfd_lookups_total", "Product look-ups in remote sources.", []string{"source", "outcome"}, nil)
	late := prometheus.NewDesc("shelfd_lookups_late_total", "Answers that came after their deadline.", []string{"source"}, nil)
	down := prometheus.NewDesc("shelfd_source_down", "Whether the source failed its last look-up.", []string{"source"}, nil)
	return prometheus.CollectorFunc(func(metrics chan<- prometheus.Metric) {
		for _, s := range j.Sources() {
			counts, isDown := s.Lookups, 0.0
			for outcome, n := range map[string]int64{
				"found": counts.Found, "missed": counts.Missed, "failed": counts.Failed, "cached": counts.Cached, "skipped": counts.Skipped,
			} {
				metrics <- prometheus.MustNewConstMetric(lookups, prometheus.CounterValue, float64(n), s.Name, outcome)
			}
			if s.State == Down {
				isDown = 1
			}
			metrics <- prometheus.MustNewConstMetric(late, prometheus.CounterValue, float64(counts.Late), s.Name)
			metrics <- prometheus.MustNewConstMetric(down, prometheus.GaugeValue, isDown, s.Name)
		}
	})
}
