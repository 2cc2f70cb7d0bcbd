package standing

import (
	"slices"
	"sync/atomic"

	"shelfd/internal/config"
)

// Service is the Engine as the appliance offers it, where a query may name shelves and barcodes as the screens do.
type Service struct {
	*Engine
	declared atomic.Pointer[config.Lists]
}

// NewService serves an Engine, which must then get its settings from the Service alone.
func NewService(engine *Engine) *Service {
	s := &Service{Engine: engine}
	s.declared.Store(&config.Lists{})
	return s
}

// Apply changes the queries. One starts afresh when a name in it comes to mean another shelf.
func (s *Service) Apply(c config.Config) {
	s.declared.Store(new(c.Lists))
	c.Queries = slices.Clone(c.Queries)
	for i, q := range c.Queries {
		var doubts []Doubt
		c.Queries[i].SQL, doubts = resolveNames(q.SQL, c.Shelves)
		for _, doubt := range doubts {
			s.log.Warn("a standing query may never alert", "query", q.Name, "cause", doubt.Message)
		}
	}
	s.Engine.Apply(c)
}
