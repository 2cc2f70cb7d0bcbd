package lookup

import (
	"context"
	"fmt"

	"github.com/prometheus/client_golang/prometheus"

	"shelfd/internal/fault"
	"shelfd/internal/httpapi"
	"shelfd/web"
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
	State   State        `json:"state" enum:"idle,up,down"`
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
	} else if s.answered {
		status.State = Up
	}
}

// Warnings tells of the sources that fail. The cause names hosts and users, so it is kept for administrators.
func (j *Joiner) Warnings(context.Context) (warnings []fault.Error) {
	for _, s := range j.Sources() {
		if s.State == Down {
			warnings = append(warnings, fault.Error{
				Code:    "source_down",
				Message: fmt.Sprintf("The source %s does not answer, so some products have no name.", s.Name),
				Fix:     "An administrator can test the source to see why.",
			})
		}
	}
	return warnings
}

type sourceList struct {
	Sources []Status `json:"sources"`
}

// Routes serves the sources' status.
func (j *Joiner) Routes() []httpapi.Route {
	list := func(context.Context, httpapi.None) (sourceList, error) { return sourceList{j.Sources()}, nil }
	return []httpapi.Route{httpapi.JSON("GET /api/v1/sources", web.RoleAdmin, "How each source's look-ups fare", list)}
}

// Metrics gives the look-ups' collector.
func (j *Joiner) Metrics() []prometheus.Collector {
	lookups := prometheus.NewDesc("shelfd_lookups_total", "Product look-ups in remote sources.",
		[]string{"source", "outcome"}, nil)
	late := prometheus.NewDesc("shelfd_lookups_late_total", "Answers that came after their deadline.",
		[]string{"source"}, nil)
	down := prometheus.NewDesc("shelfd_source_down", "Whether the source failed its last look-up.", []string{"source"}, nil)
	collector := prometheus.CollectorFunc(func(metrics chan<- prometheus.Metric) {
		for _, s := range j.Sources() {
			counts := s.Lookups
			isDown := 0.0
			for outcome, n := range map[string]int64{
				"found": counts.Found, "missed": counts.Missed, "failed": counts.Failed,
				"cached": counts.Cached, "skipped": counts.Skipped,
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
	return []prometheus.Collector{collector}
}
