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
	const gauge, counter = prometheus.GaugeValue, prometheus.CounterValue
	return collector{s, describe("state", "1 for the state that the destination is in.", "state"), []series{
		{describe("backlog_events", "Events not yet accepted."), gauge, func(s Status) int64 { return s.Backlog }},
		{describe("max_backlog_events", "The backlog past which the oldest events are dropped."), gauge, func(s Status) int64 { return s.MaxBacklog }},
		{describe("delivery", "The delivery number last accepted."), gauge, func(s Status) int64 { return s.Delivered }},
		{describe("dropped_events_total", "Events replaced by a gap."), counter, func(s Status) int64 { return s.Dropped }},
		{describe("failures_total", "Tries that failed."), counter, func(s Status) int64 { return s.failures }},
	}}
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
