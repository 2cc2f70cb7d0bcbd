package pipeline

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

type metrics struct {
	reads, unstored  prometheus.Collector
	events           *prometheus.CounterVec
	failures, slowed prometheus.Counter
	commit, latency  prometheus.Histogram
}

func newMetrics(p *Pipeline) *metrics {
	buckets := prometheus.ExponentialBuckets(0.0005, 2, 14)
	return &metrics{
		reads: prometheus.NewCounterFunc(prometheus.CounterOpts{
			Name: "shelfd_reads_total", Help: "Decoded reads that have reached the detector.",
		}, func() float64 { return float64(p.Reads()) }),
		unstored: prometheus.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "shelfd_unstored_changes", Help: "Events and state changes that wait for a commit.",
		}, p.countUnstored),
		events: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "shelfd_events_total", Help: "Events that the detector made and the archive stored.",
		}, []string{"kind"}),
		failures: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "shelfd_commit_failures_total", Help: "Commits that the archive refused.",
		}),
		slowed: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "shelfd_input_slowed_seconds_total", Help: "Time that readers waited for the archive.",
		}),
		commit: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "shelfd_commit_seconds", Help: "Time that a commit took, flush included.", Buckets: buckets,
		}),
		latency: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "shelfd_verdict_to_disk_seconds", Help: "Time from a batch's first verdict to its commit.",
			Buckets: buckets,
		}),
	}
}

func (p *Pipeline) countUnstored() float64 {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return float64(p.unstored)
}

func (m *metrics) committed(group []*batch, began time.Time) {
	now := time.Now()
	m.commit.Observe(now.Sub(began).Seconds())
	for _, b := range group {
		if len(b.changes.Events) > 0 {
			m.latency.Observe(now.Sub(b.arrived).Seconds())
		}
		for i := range b.changes.Events {
			m.events.WithLabelValues(string(b.changes.Events[i].Kind)).Inc()
		}
	}
}

// Metrics gives the pipeline's metrics.
func (p *Pipeline) Metrics() []prometheus.Collector {
	m := p.metrics
	return []prometheus.Collector{m.reads, m.unstored, m.events, m.failures, m.slowed, m.commit, m.latency}
}
