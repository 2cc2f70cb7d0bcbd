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
	"shelfd/internal/plumbing/redact"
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

	mutex sync.Mutex
	calls map[events.ProductKey]*call
	// An event waits for each urgent call. Overdue ones only fill the cache, and give way.
	urgent, overdue []*call
	calling         int
	breaker         breaker
	counts          Counts
	answered        bool
}

// call is the one request for a key that all who want it meanwhile share.
type call struct {
	key               events.ProductKey
	deadline          time.Time
	isUrgent, started bool

	done chan struct{}
	// answer is set before done is closed, if the source gave one.
	answer *answer
}

// candidate is what one source may yet tell about a key.
type candidate struct {
	cached   *answer
	call     *call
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
		log: j.log.With("source", settings.Name), now: j.now, calls: map[events.ProductKey]*call{},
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

// start starts a call for the key, unless the cache answers for it.
func (s *source) start(key events.ProductKey, cached *answer, arrived time.Time) candidate {
	found := candidate{cached: cached, deadline: arrived.Add(s.timeout())}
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
		found.call = s.request(key, found.deadline)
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

// request gives the call to wait for, or nil if waiting is of no use.
func (s *source) request(key events.ProductKey, deadline time.Time) *call {
	c := s.calls[key]
	if c == nil {
		if s.ctx.Err() != nil || len(s.calls) >= maxWaitingKeys || s.breaker.refuses(s.now()) {
			s.counts.Skipped++
			return nil
		}
		c = &call{key: key, done: make(chan struct{})}
		s.calls[key] = c
	}
	if deadline.After(c.deadline) {
		c.deadline = deadline
	}
	if !c.started && !c.isUrgent {
		c.isUrgent = true
		s.urgent = append(s.urgent, c)
		s.addCaller()
	}
	return c
}

func (s *source) addCaller() {
	if s.calling == Window || s.ctx.Err() != nil {
		return
	}
	s.calling++
	s.callers.Go(func() {
		for c := s.next(); c != nil; c = s.next() {
			s.perform(c)
		}
	})
}

// next takes the call to make. When there is none, the caller must end.
func (s *source) next() *call {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for c := s.dequeue(); c != nil; c = s.dequeue() {
		c.started = true
		if s.ctx.Err() == nil && s.breaker.admit(s.now()) {
			return c
		}
		s.counts.Skipped++
		s.finish(c)
	}
	s.calling--
	return nil
}

func (s *source) dequeue() *call {
	for len(s.urgent) > 0 {
		c := s.urgent[0]
		s.urgent = s.urgent[1:]
		c.isUrgent = false
		if time.Now().Before(c.deadline) {
			return c
		}
		s.overdue = append(s.overdue, c)
	}
	for len(s.overdue) > 0 {
		c := s.overdue[0]
		s.overdue = s.overdue[1:]
		if !c.started {
			return c
		}
	}
	return nil
}

func (s *source) perform(c *call) {
	ctx, cancel := context.WithTimeout(s.ctx, max(leastCallTime, s.timeout()))
	defer cancel()
	product, failure := lookUp(ctx, s.finder, c.key)

	s.mutex.Lock()
	defer s.mutex.Unlock()
	defer s.finish(c)
	switch {
	case s.ctx.Err() != nil:
	case failure != nil:
		s.counts.Failed++
		if s.breaker.fail(s.now(), failure) {
			s.log.Warn("a source is down; events go on without its products", "error", failure)
		}
	default:
		c.answer = &answer{product: product, fetched: s.now()}
		s.cache.put(s.digest, c.key, c.answer)
		s.counts.add(product != nil, time.Now().After(c.deadline))
		s.succeed()
	}
}

func (s *source) succeed() {
	s.answered = true
	if s.breaker.succeed() {
		s.log.Info("a source is back")
	}
}

func (s *source) finish(c *call) {
	delete(s.calls, c.key)
	close(c.done)
}

// certain reports whether later sources need not be asked.
func (l candidate) certain() bool { return l.call == nil && l.cached != nil && l.cached.product != nil }

// await gives the source's answer, or at the deadline its last one, however old.
func (l candidate) await() *events.Product {
	if best := cmp.Or(l.call.await(l.deadline), l.cached); best != nil {
		return best.product
	}
	return nil
}

func (c *call) await(deadline time.Time) *answer {
	if c == nil {
		return nil
	}
	select {
	case <-c.done:
	case <-time.After(time.Until(deadline)):
	}
	// When both are ready, the answer wins.
	select {
	case <-c.done:
		return c.answer
	default:
		return nil
	}
}
