package serialdrive

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"time"

	"shelfd/events"
	profiles "shelfd/firmware-profiles"
	"shelfd/readers/internal/device"
	"shelfd/readers/internal/serialport"
	"shelfd/readers/internal/serialproto"
)

// listener gives one line's bytes to each candidate's decoder.
type listener struct {
	port       serialport.Port
	candidates []*candidate
	winner     *candidate
	bytes      int
}

func (l *listener) askEach(ctx context.Context) error {
	var previous []byte
	for _, c := range l.candidates {
		if !answers(c.profile) {
			continue
		}
		body, _ := c.profile.Body(c.profile.Serial.Commands.Identify, 1) // checked when the profile was loaded
		frame := slices.Concat([]byte(c.profile.Serial.Commands.Wake), c.decoder.Protocol.Request(body).Frame)
		tries := 1
		if c.profile.SpeaksText() {
			tries = 2 // the first only ends the line of noise that other probes left
		} else if bytes.Equal(frame, previous) {
			continue
		}
		previous = frame
		for range tries {
			if _, err := l.port.Write(frame); err != nil {
				return err
			}
			if err := l.listen(ctx, probeWithin); err != nil || l.winner != nil {
				return err
			}
		}
	}
	return nil
}

func (l *listener) listen(ctx context.Context, span time.Duration) error {
	buffer := make([]byte, 1024)
	for end := time.Now().Add(span); time.Now().Before(end); {
		n, err := l.port.Read(buffer)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		l.bytes += n
		for _, c := range l.candidates {
			if c.fits(buffer[:n]) {
				l.winner = c
				return nil
			}
		}
	}
	return nil
}

type candidate struct {
	profile *profiles.Profile
	decoder *serialproto.Decoder
	device  string
	hints   int
}

// fits takes the next bytes, or none for a quiet spell. A name, a tag or a weight
// is proof. Shorter frames can come from noise, so it takes two.
func (c *candidate) fits(data []byte) bool {
	messages := c.decoder.Feed(data)
	if len(data) == 0 {
		messages = c.decoder.Idle()
	}
	for _, m := range messages {
		switch {
		case m.Identity != nil && !m.Identity.Sibling:
			c.device = m.Identity.String()
			return true
		case m.Has(events.ReadSeen, events.ReadAbsent, events.ReadWeight):
			return true
		case m.Broken():
			c.hints--
		case m.Has(events.ReadAlive), m.Fault != nil && m.Fault.Code != device.CodeDeviceError:
			c.hints++
		}
	}
	return c.hints >= 2
}
