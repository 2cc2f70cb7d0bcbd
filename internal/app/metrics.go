package app

import (
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
)

const runtimeMetricsAge = time.Second

func newRegistry() *prometheus.Registry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		&cachedCollector{Collector: collectors.NewGoCollector()},
		&cachedCollector{Collector: collectors.NewProcessCollector(collectors.ProcessCollectorOpts{})},
	)
	return registry
}

// cachedCollector spares an eager scraper's box the cost of a collector that stops the world or reads /proc.
type cachedCollector struct {
	prometheus.Collector

	mutex     sync.Mutex
	collected time.Time
	metrics   []prometheus.Metric
}

func (c *cachedCollector) Collect(out chan<- prometheus.Metric) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if time.Since(c.collected) >= runtimeMetricsAge {
		fresh := make(chan prometheus.Metric)
		go func() {
			defer close(fresh)
			c.Collector.Collect(fresh)
		}()
		c.collected, c.metrics = time.Now(), nil
		for metric := range fresh {
			c.metrics = append(c.metrics, metric)
		}
	}
	for _, metric := range c.metrics {
		out <- metric
	}
}
