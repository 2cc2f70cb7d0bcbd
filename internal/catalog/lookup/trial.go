package lookup

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/fault"
	"shelfd/internal/remotedb"
)

// outages are the failures that no choice of product can cause.
var outages = []string{remotedb.Unreachable, remotedb.TimedOut, remotedb.Untrusted, remotedb.BadLogin}

// Try asks a source for one product, past the cache and the breaker. With no key it makes one up.
// The product is nil if the source lacks it. The source's own failure is a fault.Remote.
// If the settings are those of a source in use, its status follows the outcome.
func (j *Joiner) Try(ctx context.Context, settings config.Source, key events.ProductKey) (*events.Product, error) {
	product, err := try(ctx, settings, key)
	if errors.Is(ctx.Err(), context.Canceled) {
		return product, err
	}
	for _, s := range j.setup.Load().sources {
		if reflect.DeepEqual(s.settings, settings) {
			s.noteTrial(fault.From(err))
		}
	}
	return product, err
}

func (s *source) noteTrial(failure *fault.Error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch {
	case failure == nil:
		s.succeed()
	case s.answered && slices.Contains(outages, failure.Code):
		s.breaker.failure = failure
	}
}
