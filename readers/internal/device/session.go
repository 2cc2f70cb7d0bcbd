package device

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"shelfd/events"
	profiles "shelfd/firmware-profiles"
	"shelfd/internal/tagid"
)

const (
	// deviceErrorShownFor keeps a passing complaint on the status long enough to be seen.
	deviceErrorShownFor = time.Minute
	// logAgainAfter parts two log lines about the same fault.
	logAgainAfter = time.Minute
)

// PortMayBeSpare is the Detail of a ReadAntennaDown from a device that lists
// every port, used or not. It raises a warning only for a port that has read tags.
const PortMayBeSpare = "No antenna is on this port."

// Session is a transport's view of one reader. It outlives connections and is safe for concurrent use.
type Session struct {
	Spec Spec
	Log  *slog.Logger

	sink func(events.Report)
	taps atomic.Pointer[[]*tap]

	besideOnce sync.Once
	beside     sync.WaitGroup

	mu        sync.Mutex
	status    Status
	sightings sightings
	warnings  warnings
	// loggedCode and loggedAt keep a connection that drops each second from filling the log.
	loggedCode string
	loggedAt   time.Time
}

// NewSession makes a session whose reports go to sink. The log may be nil.
func NewSession(spec Spec, sink func(events.Report), log *slog.Logger) *Session {
	if log == nil {
		log = slog.New(slog.DiscardHandler)
	}
	s := &Session{
		Spec:   spec,
		Log:    log.With("reader", spec.Name),
		sink:   sink,
		status: Status{Name: spec.Name, Profile: spec.Profile.Name},
	}
	s.warnIfUncontrolled()
	return s
}

// Beside starts work that outlasts connections, the first time that it is called.
func (s *Session) Beside(ctx context.Context, work func(context.Context, *Session)) {
	s.besideOnce.Do(func() { s.beside.Go(func() { work(ctx, s) }) })
}

// Wait returns when the work beside has ended.
func (s *Session) Wait() { s.beside.Wait() }

// Deliver counts what the batch holds, passes its reads on and resets it.
// It blocks while the archive is behind. A sign of life clears the fault.
func (s *Session) Deliver(batch *Batch) { s.DeliverThen(batch, events.Delivery{}, nil) }

// DeliverThen is Deliver for a message that must be acknowledged: see events.Report.
func (s *Session) DeliverThen(batch *Batch, delivery events.Delivery, done func()) {
	now := time.Now()
	s.overrideSwitch(batch.Reads)
	s.overrideReporting(batch.Reads)
	s.count(now, batch)
	if taps := s.taps.Load(); taps != nil && len(batch.Reads) > 0 {
		show(*taps, Traffic{Time: now, Reads: batch.Reads})
	}
	if len(batch.Reads) > 0 || done != nil {
		s.sink(events.Report{Reader: s.Spec.Name, Reads: batch.Reads, Delivery: delivery, Done: done})
	}
	batch.Reset()
}

// Say delivers reads that the transport itself makes, such as ReadAlive.
func (s *Session) Say(reads ...events.Read) { s.Deliver(&Batch{Reads: reads}) }

// Fail shows the fault and tells the detector that the reader cannot be heard.
func (s *Session) Fail(fault *Fault) {
	if s.setFault(fault) {
		s.Log.Warn("reader is down", "cause", fault.Message, "fix", fault.Mend)
	}
	s.sink(events.Report{Reader: s.Spec.Name, Reads: []events.Read{{Kind: events.ReadLost, Detail: fault.Message}}})
}

func (s *Session) setFault(fault *Fault) (worthLogging bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	shown := s.status.Fault != nil && s.status.Fault.Code == fault.Code
	justLogged := s.loggedCode == fault.Code && time.Since(s.loggedAt) < logAgainAfter
	s.status.Fault = fault
	s.status.Failures++
	if shown || justLogged {
		return false
	}
	s.loggedCode = fault.Code
	s.loggedAt = time.Now()
	return true
}

// ClearFault says that the connection works again, before the device has been heard through it.
func (s *Session) ClearFault() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status.Fault = nil
}

// Identify shows how the device names itself.
func (s *Session) Identify(device string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status.Device = device
}

// Status returns a copy of what is known now.
func (s *Session) Status() Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	status := s.status
	status.Warnings = slices.DeleteFunc(s.warnings.shown(time.Now()), func(warning Fault) bool {
		return status.Fault != nil && warning == *status.Fault
	})
	s.sightings.fill(&status)
	var loose []int
	for _, antenna := range status.Antennas {
		if antenna.Disconnected {
			loose = append(loose, antenna.Antenna)
		}
	}
	if len(loose) > 0 {
		status.Warnings = append(status.Warnings, AntennaFault(loose))
	}
	return status
}

// Watch returns each tag heard on each antenna lately, latest arrival first.
// The list grows while it is asked for at least every 30 seconds.
func (s *Session) Watch() []Sighting {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.sightings.watch(time.Now())
}

func (s *Session) overrideSwitch(reads []events.Read) {
	if s.Spec.Tag == "" && !s.Spec.Invert {
		return
	}
	for i := range reads {
		read := &reads[i]
		if read.Tag != "" && s.Spec.Tag != "" {
			read.Tag = tagid.Canonical(s.Spec.Tag)
		}
		switch {
		case s.Spec.Invert && read.Kind == events.ReadPresent:
			read.Kind = events.ReadAbsent
		case s.Spec.Invert && read.Kind == events.ReadAbsent:
			read.Kind = events.ReadPresent
		}
	}
}

func (s *Session) overrideReporting(reads []events.Read) {
	if s.Spec.Reports == "" {
		return
	}
	for i := range reads {
		kind := &reads[i].Kind
		switch {
		case s.Spec.Reports == profiles.Continuous && (*kind == events.ReadTap || *kind == events.ReadPresent):
			*kind = events.ReadSeen
		case s.Spec.Reports == profiles.Once && (*kind == events.ReadSeen || *kind == events.ReadPresent):
			*kind = events.ReadTap
		case s.Spec.Reports == profiles.Once && *kind == events.ReadAbsent:
			*kind = events.ReadOther
		case *kind == events.ReadListed:
			*kind = events.ReadOther // its tags are no longer ReadPresent
		}
	}
}

func (s *Session) count(now time.Time, batch *Batch) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status.SkippedBytes += uint64(batch.Skipped)
	if batch.Bad > 0 {
		s.status.BadMessages += uint64(batch.Bad)
		s.status.LastBadCause = batch.Cause
	}
	for i := range batch.Reads {
		s.note(now, &batch.Reads[i])
	}
}

func (s *Session) note(now time.Time, read *events.Read) {
	switch read.Kind {
	case events.ReadSeen, events.ReadPresent, events.ReadAbsent, events.ReadTap, events.ReadWeight:
		s.status.Reads++
		if read.Stale {
			s.status.StaleReads++
		} else if read.Kind != events.ReadAbsent {
			s.sightings.note(now, read)
		}
		s.status.Fault = nil
	case events.ReadAlive:
		s.status.Fault = nil
	case events.ReadLost:
		s.status.Fault = &Fault{
			Code:    CodeLinkLost,
			Message: read.Detail,
			Mend:    "Check the reader's power and network, and that it is set to read.",
		}
		return
	case events.ReadError:
		s.warnings.remove(CodeDeviceError)
		if read.Detail != "" {
			s.warnings.set(warning{Fault: deviceError(read.Detail), until: now.Add(deviceErrorShownFor)})
		}
	case events.ReadAntennaDown, events.ReadAntennaUp:
		antenna := s.sightings.antenna(read.Antenna)
		spare := read.Detail == PortMayBeSpare && antenna.reads == 0
		antenna.disconnected = read.Kind == events.ReadAntennaDown && !spare
	}
	s.status.LastHeard = now
}
