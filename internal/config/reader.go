package config

// Devices holds the top-level keys about readers.
type Devices struct {
	// AutoProbe adopts new readers without being asked.
	AutoProbe bool `toml:"auto_probe"`
	// ProfilesDir holds the user's own profiles.
	ProfilesDir string `toml:"profiles_dir"`
}

func defaultDevices() Devices { return Devices{} }

func (d Devices) check() error { return nil }

// Broker is the [broker] table.
type Broker struct {
	// Listen is empty to turn the built-in broker off.
	Listen string `toml:"listen"`
}

func defaultBroker() Broker { return Broker{Listen: "127.0.0.1:1883"} }

func (b Broker) check() error {
	if b.Listen == "" {
		return nil
	}
	return checkListen("listen", b.Listen)
}

// Reader is a [[reader]] entry.
type Reader struct {
	Name    string `toml:"name" json:"name"`
	Profile string `toml:"profile" json:"profile"`
	URL     URL    `toml:"url,omitempty" json:"url,omitempty"`
	Topic   string `toml:"topic,omitempty" json:"topic,omitempty"`
	Region  string `toml:"region,omitempty" json:"region,omitempty"`
}

// Key is the reader's name.
func (r Reader) Key() string { return r.Name }

func (r Reader) check(Config) error {
	return first(needed("profile", r.Profile, `name the device's profile, such as "m100"`), checkRegion("region", r.Region))
}

func checkRegion(key, region string) error { return checkLabel(key, region) }
