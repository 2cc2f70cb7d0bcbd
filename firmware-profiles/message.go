package profiles

// Message holds the settings of a device that publishes over MQTT or posts over HTTP.
type Message struct{}

func (m *Message) validate(*Profile) error { return nil }
