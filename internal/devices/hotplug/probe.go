package hotplug

import (
	"context"
	"fmt"
	"time"

	"shelfd/internal/config"
	"shelfd/internal/config/settings"
	"shelfd/internal/wait"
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
	stay := s.takeOver(result.Port)
	known, _ := s.devices.Profiles()
	err := result.Settle(readers.Probe(ctx, result.Path, known))
	for giveUp := time.Now().Add(turnWithin); running && result.failed(readers.FaultPortBusy) && time.Now().Before(giveUp) && wait.For(ctx, turnEvery); {
		err = result.Settle(readers.Probe(ctx, result.Path, known))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	stay.known, stay.probed = result, true
	return result, err
}

func (p *Port) failed(code string) bool { return p.Fault != nil && p.Fault.Code == code }

// takeOver ends any look at the port in the background, and keeps another from starting.
func (s *Service) takeOver(port readers.Port) *plugging {
	stay := &plugging{stop: func() {}}
	s.mu.Lock()
	for _, watched := range s.scan() {
		if watched.URL == port.URL || watched.Path == port.Path {
			stay = s.ports[watched.Path]
		}
	}
	stay.known.State, stay.probed = Checking, false
	stop := stay.stop
	s.mu.Unlock()
	stop()
	return stay
}

// overhear listens to a new port. Silence is no fault here: most readers speak only when asked.
func (s *Service) overhear(ctx context.Context, port readers.Port, stay *plugging) {
	known, _ := s.devices.Profiles()
	result := Port{Port: port}
	if result.Settle(readers.Overhear(ctx, port.Path, known)) != nil {
		return
	}
	if result.failed("silent") {
		result.Fault = nil
	}
	s.remember(stay, result)
}

// adopt probes a new port once, so that a printer is not pestered, and then only listens for a while.
func (s *Service) adopt(ctx context.Context, port readers.Port, stay *plugging) {
	look := readers.Probe
	for until := time.Now().Add(newFor); s.describe(port.Path).Reader == ""; {
		known, _ := s.devices.Profiles()
		result := Port{Port: port}
		if result.Settle(look(ctx, port.Path, known)) != nil {
			return
		}
		s.remember(stay, result)
		if result.State == Found {
			s.add(ctx, result)
			return
		}
		if !result.failed(readers.FaultPortBusy) && !result.failed(readers.FaultNoPermission) {
			look = readers.Overhear
		}
		if !s.present(port.Path, stay) || time.Now().After(until) || !wait.For(ctx, againAfter) {
			return
		}
	}
}

func (s *Service) present(path string, stay *plugging) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ports[path] == stay
}

func (s *Service) add(ctx context.Context, found Port) {
	s.adding.Lock()
	defer s.adding.Unlock()
	// udev adds the stable name a moment after the port, so it is looked up again.
	port := s.describe(found.Path)
	if port.Reader != "" {
		return
	}
	reader := config.Reader{Name: found.Profile, Profile: found.Profile, URL: config.URL(port.URL), Baud: found.Baud}
	for number := 2; ; number++ {
		if _, taken := settings.Find(s.settings, config.ReaderList, reader.Name); !taken {
			break
		}
		reader.Name = fmt.Sprint(found.Profile, "-", number)
	}
	if _, err := s.devices.Add(ctx, reader); err != nil {
		s.log.Warn("could not adopt a reader", "port", port.Path, "profile", found.Profile, "cause", err)
		s.refuse(found, err)
		return
	}
	s.log.Info("adopted a reader", "reader", reader.Name, "profile", reader.Profile, "port", port.Path)
}

// refuse shows on the list why a device that was found is not a reader.
func (s *Service) refuse(found Port, cause error) {
	found.Fault = &readers.Fault{Code: "not_adopted", Message: "The device cannot be added: " + cause.Error() + ".", Mend: "Mend the setting, then plug it in again."}
	s.mu.Lock()
	defer s.mu.Unlock()
	if stay := s.ports[found.Path]; stay != nil {
		stay.known = found
	}
}
