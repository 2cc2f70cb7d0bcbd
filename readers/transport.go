package readers

import (
	"cmp"
	"fmt"

	profiles "shelfd/firmware-profiles"
	"shelfd/internal/fault"
	"shelfd/internal/tagid"
	"shelfd/readers/internal/device"
	"shelfd/readers/internal/keyboard"
)

// NewDecoder returns a fresh decoder for the profile's devices.
func NewDecoder(profile *profiles.Profile) (Decoder, error) {
	switch profile.Link {
	case profiles.LinkSerial:
		return serialDecoder(profile)
	case profiles.LinkInput:
		return keyboard.NewDecoder(profile), nil
	}
	return networkDecoder(profile)
}

// transport checks the spec, with no I/O on the device, and returns the way to reach it.
func (m *Manager) transport(spec Spec) (device.Transport, error) {
	if spec.Profile == nil {
		return nil, fmt.Errorf("reader %s has no profile", spec.Name)
	}
	defaults := spec.Profile.Message
	if err := CheckTopic(cmp.Or(spec.Topic, defaults.Topic)); err != nil {
		return nil, inField("topic", err)
	}
	if err := CheckTopic(cmp.Or(spec.StatusTopic, defaults.StatusTopic)); err != nil {
		return nil, inField("status_topic", err)
	}
	if err := checkSwitch(spec); err != nil {
		return nil, err
	}
	switch spec.Profile.Link {
	case profiles.LinkSerial:
		return m.serialTransport(spec)
	case profiles.LinkInput:
		return keyboard.Transport(spec)
	}
	return m.networkTransport(spec)
}

func checkSwitch(spec Spec) error {
	const noSwitch = "%s is for switches, and %s readers name their own tags: remove it"
	switch {
	case spec.Invert && !spec.Profile.IsSwitch():
		return fault.InvalidField("invert", noSwitch, "invert", spec.Profile.Name)
	case spec.Tag == "":
		return nil
	case !spec.Profile.IsSwitch():
		return fault.InvalidField("tag", noSwitch, "tag", spec.Profile.Name)
	case spec.Topic == "" && spec.Profile.Message.Topic != "":
		return fault.InvalidField("topic", "every sensor under %s would get the one tag: give that sensor's own topic",
			spec.Profile.Message.Topic).WithReason("tag_needs_topic", "")
	}
	if _, err := new(tagid.Parser).Parse("text", []byte(spec.Tag)); err != nil {
		return fault.InvalidField("tag", "tag %w", err)
	}
	return nil
}
