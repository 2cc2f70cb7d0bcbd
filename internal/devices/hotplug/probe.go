package hotplug

import (
	"context"
	"time"

	"shelfd/internal/config"
	"shelfd/internal/plumbing/wait"
	"shelfd/readers"
)

const (
	// turnWithin covers a failing reader's tries at every speed, after which it lets go of its port.
	turnWithin = 20 * time.Second
	turnEvery  = 50 * time.Millisecond
	// A new port may be held for a while by ModemManager, and a 125 kHz reader is
	// heard only once the installer puts a tag on it.
	newFor     = 2 * time.Minute
	againAfter = time.Second
)

// Probe finds the device on a port, given as a path or a serial:// URL. A reader that works is left in peace.
func (s *Service) Probe(ctx context.Context, path string) (Port, error) {
	result := Port{Port: s.describe(path)}
	status, running := s.status(result.Reader)
	if running && status.Fault == nil {
		return s.inUse(result.Port), nil
	}
	watched := s.takeOver(result.Port)
	known, _ := s.devices.Known()
	err := result.Settle(readers.Probe(ctx, result.Path, known))
	giveUp := time.Now().Add(turnWithin)
	for running && result.failed(readers.FaultPortBusy) && time.Now().Before(giveUp) && wait.For(ctx, turnEvery) {
		err = result.Settle(readers.Probe(ctx, result.Path, known))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	watched.known = result
	watched.probed = true
	return result, err
}

func (p *Port) failed(code string) bool { return p.Fault != nil && p.Fault.Code == code }

// takeOver ends any look at the port in the background, and keeps another from starting.
func (s *Service) takeOver(port readers.Port) *watchedPort {
	watched := &watchedPort{stop: func() {}}
	s.mu.Lock()
	for _, listed := range s.scan() {
		if listed.URL == port.URL || listed.Path == port.Path {
			watched = s.ports[listed.Path]
		}
	}
	watched.known.State = Checking
	watched.probed = false
	stop := watched.stop
	s.mu.Unlock()
	stop()
	return watched
}

// listen listens to a new port. Silence is no fault here: most readers speak only when asked.
func (s *Service) listen(ctx context.Context, port readers.Port, watched *watchedPort) {
	known, _ := s.devices.Known()
	result := Port{Port: port}
	if result.Settle(readers.Overhear(ctx, port.Path, known)) != nil {
		return
	}
	if result.failed("silent") {
		result.Fault = nil
	}
	s.remember(watched, result)
}

// adopt probes a new port once, so that a printer is not pestered, and then only listens for a while.
func (s *Service) adopt(ctx context.Context, port readers.Port, watched *watchedPort) {
	look := readers.Probe
	until := time.Now().Add(newFor)
	for s.describe(port.Path).Reader == "" {
		known, _ := s.devices.Known()
		result := Port{Port: port}
		if result.Settle(look(ctx, port.Path, known)) != nil {
			return
		}
		s.remember(watched, result)
		if result.State == Found {
			s.add(ctx, result)
			return
		}
		if !result.failed(readers.FaultPortBusy) && !result.failed(readers.FaultNoPermission) {
			look = readers.Overhear
		}
		if !s.present(port.Path, watched) || time.Now().After(until) || !wait.For(ctx, againAfter) {
			return
		}
	}
}

func (s *Service) present(path string, watched *watchedPort) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ports[path] == watched
}

func (s *Service) add(ctx context.Context, found Port) {
	s.adding.Lock()
	defer s.adding.Unlock()
	// udev adds the stable name a moment after the port, so it is looked up again.
	port := s.describe(found.Path)
	if port.Reader != "" {
		return
	}
	reader := config.Reader{Name: s.devices.FreeName(found.Profile), Profile: found.Profile, URL: config.URL(port.URL), Baud: found.Baud}
	if _, err := s.devices.Add(ctx, reader); err != nil {
		s.log.Warn("could not adopt a reader", "port", port.Path, "profile", found.Profile, "cause", err)
		s.refuse(found, err)
		return
	}
	s.log.Info("adopted a reader", "reader", reader.Name, "profile", reader.Profile, "port", port.Path)
}

// refuse shows on the list why a device that was found is not a reader.
func (s *Service) refuse(found Port, cause error) {
	found.Fault = &readers.Fault{Code: "not_adopted", Message: "The device cannot be added: " + cause.Error() + ".", Mend: "Correct the setting, then plug it in again."}
	s.mu.Lock()
	defer s.mu.Unlock()
	if watched := s.ports[found.Path]; watched != nil {
		watched.known = found
	}
}
