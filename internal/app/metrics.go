package app

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"shelfd/events"
	"shelfd/internal/plumbing/version"
)

func newRegistry() *prometheus.Registry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
	)
	return registry
}

// stateCollector gives what a heartbeat says of the version, the readers and the screens.
type stateCollector struct {
	app                     *App
	version, reader, screen *prometheus.Desc
}

func (s statusRoutes) Metrics() []prometheus.Collector {
	return []prometheus.Collector{stateCollector{
		app:     s.app,
		version: prometheus.NewDesc("shelfd_build_info", "Always 1; the label is the version.", []string{"version"}, nil),
		reader:  prometheus.NewDesc("shelfd_reader_state", "1 for the state that a reader is in.", []string{"reader", "state"}, nil),
		screen:  prometheus.NewDesc("shelfd_screen_connected", "1 while a paired screen shows the kiosk.", []string{"id", "screen"}, nil),
	}}
}

func (c stateCollector) Describe(out chan<- *prometheus.Desc) {
	out <- c.version
	out <- c.reader
	out <- c.screen
}

func (c stateCollector) Collect(out chan<- prometheus.Metric) {
	flag := func(desc *prometheus.Desc, set bool, labels ...string) {
		value := 0.0
		if set {
			value = 1
		}
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, labels...)
	}
	flag(c.version, true, version.String())
	for _, reader := range c.app.readerStates() {
		for _, state := range []string{events.StateUp, events.StateWaiting, events.StateDown} {
			flag(c.reader, reader.State == state, reader.Name, state)
		}
	}
	for _, screen := range c.app.screenStates() {
		flag(c.screen, screen.Connected, screen.ID, screen.Name)
	}
}
