// Package device is what every transport and decoder shares: a reader's
// settings, its faults, and the session through which its reads leave.
package device

import (
	"context"
	"strings"
	"time"

	"shelfd/events"
	profiles "shelfd/firmware-profiles"
)

// StreamPollEvery is how often a reader whose HTTP stream we follow is asked whether it still reads, and sends a keep-alive.
const StreamPollEvery = time.Second

// Spec is one reader's settings.
type Spec struct {
	Name    string
	Profile *profiles.Profile
	// URL is empty for a reader that comes to us, through the built-in broker or over HTTP.
	URL string
	// Topic is an MQTT filter, and StatusTopic a second one for a will that lies outside it.
	Topic, StatusTopic string
	// Webhook marks a reader that posts to us over HTTP.
	Webhook bool
	// Username and Password sign us in at URL. With no URL they sign the reader in here.
	Username, Password string
	// PasswordSHA256, in hex, stands for Password where a reader signs in here.
	PasswordSHA256 string
	// CAFile, CertFile and KeyFile are PEM files for TLS.
	CAFile, CertFile, KeyFile string
	// Fingerprint is the SHA-256 of a self-signed certificate to trust, in hex.
	Fingerprint string
	// ControlURL is the REST interface through which a reader that publishes is started.
	ControlURL string
	// Region is empty to keep the radio's own.
	Region string
	// PowerDBm is zero to keep the profile's or the radio's own.
	PowerDBm float64
	// Antennas lists the ports to read, or is empty for the device's own choice.
	Antennas []int
	// Baud is zero for the profile's speed.
	Baud int
	// Reports, if set, overrides whether a tag counts as resting or as a tap.
	Reports profiles.Reporting
	// Tag replaces the tag that a switch's profile supplies, and Invert swaps its present and absent.
	Tag    string
	Invert bool
}

// Scheme is the lower-case start of URL, or empty.
func (s Spec) Scheme() string {
	scheme, _, _ := strings.Cut(s.URL, "://")
	return strings.ToLower(scheme)
}

// Reporting is how this reader reports, after any override.
func (s Spec) Reporting() profiles.Reporting {
	if s.Reports != "" {
		return s.Reports
	}
	return s.Profile.Reports
}

// readKinds gives what each way of reporting tells of a shelf.
var readKinds = map[profiles.Reporting]events.ReadKind{
	profiles.Continuous: events.ReadSeen,
	profiles.OnChange:   events.ReadPresent,
	profiles.Once:       events.ReadTap,
	profiles.ByWeight:   events.ReadWeight,
}

// Describe is what the detector needs to know of this reader.
func (s Spec) Describe() events.Reader {
	reader := events.Reader{Name: s.Name, Life: events.LifeSign(s.Profile.Life), BeatEvery: s.Profile.BeatEvery.Duration}
	reader.Profile = s.Profile.Name
	reader.Reports = readKinds[s.Reporting()]
	beat := s.Profile.Message.WebhookBeatEvery.Duration
	switch {
	case strings.HasPrefix(s.Scheme(), "http"):
		reader.Life = events.LifeBeat
		reader.BeatEvery = StreamPollEvery
	case s.Webhook && beat > 0:
		reader.Life = events.LifeBeat
		reader.BeatEvery = beat
	case s.Webhook && reader.Life == events.LifeWill:
		reader.Life = events.LifeNone // HTTP has no will
	}
	return reader
}

// Transport makes one connection to a device and serves it until it breaks or
// ctx ends, when it stops the device and returns. Its error, best a *Fault, is
// shown on the reader's status. It is then called again after a back-off.
type Transport func(ctx context.Context, session *Session) error
