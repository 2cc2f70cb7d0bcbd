package forward

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"shelfd/internal/forward/queue"
)

const scrapeTimeout = 5 * time.Second

type series struct {
	description *prometheus.Desc
	kind        prometheus.ValueType
	value       func(Status) int64
}

type collector struct {
	service *Service
	state   *prometheus.Desc
	series  []series
}

// Metrics gives each destination's state and counts.
func (s *Service) Metrics() []prometheus.Collector { return []prometheus.Collector{newCollector(s)} }

func newCollector(s *Service) collector {
	describe := func(name, help string, labels ...string) *prometheus.Desc {
		return prometheus.NewDesc("shelfd_destination_"+name, help, append([]string{"destination"}, labels...), nil)
	}
	gauge := func(name, help string, value func(Status) int64) series {
		return series{describe(name, help), prometheus.GaugeValue, value}
	}
	counter := func(name, help string, value func(Status) int64) series {
		return series{describe(name, help), prometheus.CounterValue, value}
	}
	return collector{
		service: s,
		state:   describe("state", "1 for the state that the destination is in.", "state"),
		series: []series{
			gauge("backlog_events", "Events not yet accepted.", func(s Status) int64 { return s.Backlog }),
			gauge("max_backlog_events", "The backlog past which the oldest events are dropped.",
				func(s Status) int64 { return s.MaxBacklog }),
			gauge("delivery", "The delivery number last accepted.", func(s Status) int64 { return s.Delivered }),
			counter("dropped_events_total", "Events replaced by a gap.", func(s Status) int64 { return s.Dropped }),
			counter("failures_total", "Tries that failed.", func(s Status) int64 { return s.failures }),
		},
	}
}

func (c collector) Describe(out chan<- *prometheus.Desc) {
	out <- c.state
	for _, each := range c.series {
		out <- each.description
	}
}

func (c collector) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	statuses, _ := c.service.Statuses(ctx) // a failing archive must not hide the other metrics
	for _, status := range statuses {
		for _, state := range []queue.State{queue.Online, queue.Offline, queue.Blocked} {
			var value float64
			if state == status.State {
				value = 1
			}
			out <- prometheus.MustNewConstMetric(c.state, prometheus.GaugeValue, value, status.Name, string(state))
		}
		for _, each := range c.series {
			out <- prometheus.MustNewConstMetric(each.description, each.kind, float64(each.value(status)), status.Name)
		}
	}
}
