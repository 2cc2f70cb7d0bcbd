package lookup

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/redact"
)

const (
	// Window is how many calls to one source may be under way at once.
	Window = 16

	maxWaitingKeys  = 10_000
	defaultTimeout  = 150 * time.Millisecond
	defaultCacheFor = 15 * time.Minute
	// missFor is short, so that a product that was just entered soon has its name.
	missFor = 5 * time.Minute
	// leastCallTime lets a call outlive its event: a late answer serves the next one.
	leastCallTime = 5 * time.Second
)

// source spreads look-ups over a window of calls to one finder.
type source struct {
	settings config.Source
	digest   string
	finder   finder
	cache    *cache
	log      *slog.Logger
	now      func() time.Time

	ctx     context.Context
	cancel  context.CancelFunc
	callers sync.WaitGroup

	mutex   sync.Mutex
	flights map[events.ProductKey]*flight
	// An event waits for each urgent flight. Overdue ones only fill the cache, and give way.
	urgent, overdue []*flight
	calling         int
	breaker         breaker
	counts          Counts
}

// flight is the one call for a key that all who want it meanwhile share.
type flight struct {
	key               events.ProductKey
	deadline          time.Time
	isUrgent, started bool

	done chan struct{}
	// answer is set before done is closed, if the source gave one.
	answer *answer
}

// lead is what one source may yet tell about a key.
type lead struct {
	cached   *answer
	flight   *flight
	deadline time.Time
}

func (j *Joiner) newSource(settings config.Source) (*source, error) {
	finder, err := openFinder(settings)
	if err != nil {
		return nil, err
	}
	// Answers stay cached through a change of password or timeout, but not of what is asked.
	// The query counts whole: a parameter that looks like a secret, such as storecode, may choose the answer.
	digest := sha256.Sum256(fmt.Append(nil, redact.Password(string(settings.URL)), settings.Lookup, settings.Fields))
	s := &source{
		settings: settings, digest: fmt.Sprintf("%x", digest[:8]), finder: finder, cache: j.cache,
		log: j.log.With("source", settings.Name), now: j.now, flights: map[events.ProductKey]*flight{},
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	return s, nil
}

func (s *source) close() {
	s.mutex.Lock()
	s.cancel()
	s.mutex.Unlock()
	s.callers.Wait()
	s.finder.close()
}

func (s *source) timeout() time.Duration {
	return cmp.Or(s.settings.LookupTimeout.Duration, defaultTimeout)
}

// pursue starts a call for the key, unless the cache answers for it.
func (s *source) pursue(key events.ProductKey, cached *answer, arrived time.Time) lead {
	found := lead{cached: cached, deadline: arrived.Add(s.timeout())}
	if !canAsk(s.finder.parameters(), key) {
		return found
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	// A call may have ended since the cache was read.
	found.cached = cmp.Or(s.cache.recent(s.digest, key), cached)
	if s.fresh(found.cached) {
		s.counts.Cached++
	} else {
		found.flight = s.request(key, found.deadline)
	}
	return found
}

func (s *source) fresh(cached *answer) bool {
	if cached == nil {
		return false
	}
	life := cmp.Or(s.settings.CacheFor.Duration, defaultCacheFor)
	if cached.product == nil {
		life = min(life, missFor)
	}
	return s.now().Sub(cached.fetched).Abs() < life
}

// request gives the flight to wait for, or nil if waiting is of no use.
func (s *source) request(key events.ProductKey, deadline time.Time) *flight {
	f := s.flights[key]
	if f == nil {
		if s.ctx.Err() != nil || len(s.flights) >= maxWaitingKeys || s.breaker.refuses(s.now()) {
			s.counts.Skipped++
			return nil
		}
		f = &flight{key: key, done: make(chan struct{})}
		s.flights[key] = f
	}
	if deadline.After(f.deadline) {
		f.deadline = deadline
	}
	if !f.started && !f.isUrgent {
		f.isUrgent = true
		s.urgent = append(s.urgent, f)
		s.addCaller()
	}
	return f
}

func (s *source) addCaller() {
	if s.calling == Window || s.ctx.Err() != nil {
		return
	}
	s.calling++
	s.callers.Go(func() {
		for f := s.next(); f != nil; f = s.next() {
			s.call(f)
		}
	})
}

// next takes the flight to call. When there is none, the caller must end.
func (s *source) next() *flight {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for f := s.dequeue(); f != nil; f = s.dequeue() {
		f.started = true
		if s.ctx.Err() == nil && s.breaker.admit(s.now()) {
			return f
		}
		s.counts.Skipped++
		s.land(f)
	}
	s.calling--
	return nil
}

func (s *source) dequeue() *flight {
	for len(s.urgent) > 0 {
		f := s.urgent[0]
		s.urgent, f.isUrgent = s.urgent[1:], false
		if time.Now().Before(f.deadline) {
			return f
		}
		s.overdue = append(s.overdue, f)
	}
	for len(s.overdue) > 0 {
		f := s.overdue[0]
		s.overdue = s.overdue[1:]
		if !f.started {
			return f
		}
	}
	return nil
}

func (s *source) call(f *flight) {
	ctx, cancel := context.WithTimeout(s.ctx, max(leastCallTime, s.timeout()))
	defer cancel()
	product, failure := lookUp(ctx, s.finder, f.key)

	s.mutex.Lock()
	defer s.mutex.Unlock()
	defer s.land(f)
	switch {
	case s.ctx.Err() != nil:
	case failure != nil:
		s.counts.Failed++
		if s.breaker.fail(s.now(), failure) {
			s.log.Warn("a source is down; events go on without its products", "error", failure)
		}
	default:
		f.answer = &answer{product: product, fetched: s.now()}
		s.cache.put(s.digest, f.key, f.answer)
		s.counts.add(product != nil, time.Now().After(f.deadline))
		if s.breaker.succeed() {
			s.log.Info("a source is back")
		}
	}
}

func (s *source) land(f *flight) {
	delete(s.flights, f.key)
	close(f.done)
}

// certain reports whether later sources need not be asked.
func (l lead) certain() bool { return l.flight == nil && l.cached != nil && l.cached.product != nil }

// await gives the source's answer, or at the deadline its last one, however old.
func (l lead) await() *events.Product {
	if best := cmp.Or(l.flight.await(l.deadline), l.cached); best != nil {
		return best.product
	}
	return nil
}

func (f *flight) await(deadline time.Time) *answer {
	if f == nil {
		return nil
	}
	select {
	case <-f.done:
	case <-time.After(time.Until(deadline)):
	}
	// When both are ready, the answer wins.
	select {
	case <-f.done:
		return f.answer
	default:
		return nil
	}
}
