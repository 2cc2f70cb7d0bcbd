package readers

import (
	"context"
	"fmt"

	profiles "shelfd/firmware-profiles"
	"shelfd/internal/fault"
	"shelfd/readers/internal/device"
	"shelfd/readers/internal/dial"
	"shelfd/readers/internal/impinj"
	"shelfd/readers/internal/llrp"
	"shelfd/readers/internal/message"
	"shelfd/readers/internal/mqtt"
)

func networkDecoder(profile *profiles.Profile) (Decoder, error) {
	switch {
	case profile.Link == profiles.LinkMessage:
		return message.New(profile), nil
	case profile.Decoder == "llrp":
		return &llrp.Decoder{}, nil
	}
	return nil, fmt.Errorf("no network decoder is called %q", profile.Decoder)
}

func (m *Manager) networkTransport(spec Spec) (device.Transport, error) {
	if spec.Profile.Link == profiles.LinkLLRP {
		if spec.Scheme() != "llrp" {
			return nil, fault.InvalidField("url",
				`the profile %s needs the reader's address; write url = "llrp://HOST"`, spec.Profile.Name)
		}
		transport, err := llrp.Transport(spec)
		return transport, inField("url", err)
	}
	if spec.Fingerprint != "" {
		if _, err := dial.ParseFingerprint(spec.Fingerprint); err != nil {
			return nil, inField("fingerprint", err)
		}
	}
	transport, err := m.messageTransport(spec)
	if err != nil || spec.ControlURL == "" {
		return transport, inField("url", err)
	}
	control, err := controlAt(spec, spec.ControlURL)
	if err != nil {
		return nil, inField("control_url", err)
	}
	return func(ctx context.Context, session *device.Session) error {
		session.Beside(ctx, control.Supervise)
		return transport(ctx, session)
	}, nil
}

// inField names the setting that an error is about. Nil stays nil.
func inField(field string, err error) error {
	if err == nil {
		return nil
	}
	return fault.InvalidField(field, "%w", err)
}

func (m *Manager) messageTransport(spec Spec) (device.Transport, error) {
	switch spec.Scheme() {
	case "":
		return awaitInbound, nil
	case "mqtt", "mqtts":
		return mqtt.Transport(spec, m.options.Site)
	case "http", "https":
		control, err := controlAt(spec, spec.URL)
		if err != nil {
			return nil, err
		}
		return control.Stream, nil
	}
	return nil, fmt.Errorf("the profile %s is for MQTT or HTTP; "+
		"start url with mqtt:// or mqtts://, or leave it out for the built-in broker", spec.Profile.Name)
}

func controlAt(spec Spec, address string) (*impinj.Control, error) {
	if spec.Profile.Message.Control == "" {
		return nil, fmt.Errorf("shelfd cannot call a device of the profile %s; "+
			"for one that posts over HTTP, leave the address out and set webhook = true", spec.Profile.Name)
	}
	return impinj.New(spec, address)
}

// awaitInbound is the transport of a reader that comes to us: the hub serves it.
func awaitInbound(ctx context.Context, _ *device.Session) error {
	<-ctx.Done()
	return ctx.Err()
}
